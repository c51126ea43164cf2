// Package lazy compiles regular expressions on first use, so that a run with no mail pays nothing for them.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern returns its compiled expression.
type Pattern func() *regexp.Regexp

// Regexp returns a pattern that is compiled when it is first called. It panics then if the expression is wrong.
func Regexp(expression string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
