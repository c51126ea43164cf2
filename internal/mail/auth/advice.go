package auth

import (
	"errors"
	"fmt"
)

// ErrNoToken is wrapped by errors of the token endpoint.
var ErrNoToken = errors.New("no OAuth token")

// advice is an error that ends in its fix.
type advice struct{ error }

func (a advice) Unwrap() error { return a.error }

// Advise is fmt.Errorf for a message that ends in its fix, so that `check` adds no general one.
func Advise(format string, args ...any) error { return advice{fmt.Errorf(format, args...)} }

// HasAdvice reports whether an error comes from Advise.
func HasAdvice(err error) bool {
	_, found := errors.AsType[advice](err)
	return found
}
