package embedded

import (
	"crypto/tls"
	"net"
	"strings"

	"github.com/emersion/go-sasl"
)

// Security lets tests ask more of a client than the demo does.
type Security struct {
	TLS      *tls.Config // offers STARTTLS, and allows no login before it
	Implicit bool        // TLS from the first byte instead
	// Token, if set, offers XOAUTH2 and judges its access tokens.
	Token func(user, token string) bool
}

func (s Security) wrap(listener net.Listener) net.Listener {
	if s.Implicit {
		return tls.NewListener(listener, s.TLS)
	}
	return listener
}

// mechanisms adds XOAUTH2, if it is on offer, to those for passwords.
func (s Security) mechanisms(forPasswords ...string) []string {
	if s.Token != nil {
		return append(forPasswords, "XOAUTH2")
	}
	return forPasswords
}

// saslFunc is the server's side of a mechanism that go-sasl lacks.
type saslFunc func(response []byte) (challenge []byte, done bool, err error)

func (f saslFunc) Next(response []byte) ([]byte, bool, error) { return f(response) }

// xoauth2 refuses a token as Gmail does: first a challenge that holds the reason, then the refusal.
func (s Security) xoauth2(admit func(user string), refusal error) sasl.Server {
	challenged := false
	return saslFunc(func(response []byte) ([]byte, bool, error) {
		switch {
		case challenged || s.Token == nil:
			return nil, true, refusal
		case response == nil:
			return nil, false, nil
		}
		user, token, _ := strings.Cut(strings.TrimPrefix(string(response), "user="), "\x01auth=Bearer ")
		if token, ended := strings.CutSuffix(token, "\x01\x01"); ended && s.Token(user, token) {
			admit(user)
			return nil, true, nil
		}
		challenged = true
		return []byte(`{"status":"401","schemes":"bearer"}`), false, nil
	})
}

// saslLogin is the LOGIN mechanism, the only one for passwords that Outlook speaks.
func saslLogin(check func(user, password string) error) sasl.Server {
	var user []byte
	return saslFunc(func(response []byte) ([]byte, bool, error) {
		switch {
		case user != nil:
			return nil, true, check(string(user), string(response))
		case response == nil:
			return []byte("Username:"), false, nil
		}
		user = response
		return []byte("Password:"), false, nil
	})
}
