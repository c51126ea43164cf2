package testbed

import (
	"testing"

	"github.com/emersion/go-imap/v2"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/mail/auth"
)

// The login that the mail servers expect.
const (
	Username = "robot@example.com"
	Password = "testbed-s3cret"
)

// An Option changes an IMAP or SMTP server.
type Option func(*setup)

type setup struct {
	tls      string
	tokens   *TokenServer
	caps     []imap.Cap
	dovecot  string
	embedded bool
}

// TLS turns on login.ImplicitTLS or login.StartTLS, under a private CA that Account names. An SMTP
// server then asks for a login too.
func TLS(mode string) Option { return func(s *setup) { s.tls = mode } }

// XOAUTH2 makes the server accept the tokens of that endpoint.
func XOAUTH2(tokens *TokenServer) Option { return func(s *setup) { s.tokens = tokens } }

// Capabilities are all that the IMAP server offers beside IMAP4rev1. The embedded one always has IDLE.
func Capabilities(caps ...imap.Cap) Option {
	return func(s *setup) { s.caps = append([]imap.Cap{}, caps...) }
}

// Dovecot adds to its configuration. The test is skipped without the real server.
func Dovecot(config string) Option { return func(s *setup) { s.dovecot += config + "\n" } }

// Embedded picks the demo's IMAP server even where Dovecot is installed.
func Embedded() Option { return func(s *setup) { s.embedded = true } }

func newSetup(options []Option) setup {
	s := setup{tls: auth.NoTLS}
	for _, option := range options {
		option(&s)
	}
	return s
}

// secure returns the two sides of the setup: the client's, which lacks only its port, and the server's.
func (s setup) secure(t testing.TB) (auth.Account, embedded.Security) {
	t.Helper()
	account := auth.Account{
		Host: "127.0.0.1", TLS: s.tls,
		Username: Username, PasswordFile: writeFile(t, "password", []byte(Password+"\n")),
	}
	security := embedded.Security{Implicit: s.tls == auth.ImplicitTLS}
	if s.tls != auth.NoTLS {
		security.TLS, account.CAFile = privateCA(t)
	}
	if s.tokens != nil {
		security.Token = s.tokens.valid
	}
	return account, security
}
