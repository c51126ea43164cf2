package testbed

import (
	"cmp"
	"sync"
	"testing"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/mail/auth"
)

// SMTPServer records what it is sent. Addr, Sent and Changed are the embedded server's.
type SMTPServer struct {
	*embedded.SMTP
	Account auth.Account

	mu       sync.Mutex
	refusals map[string]string
}

// SMTP starts a server that asks for no login, unless it is given TLS.
func SMTP(t testing.TB, options ...Option) *SMTPServer {
	t.Helper()
	account, security := newSetup(options).secure(t)
	s := &SMTPServer{Account: account, refusals: map[string]string{}}
	settings := embedded.SMTPOptions{Refuse: s.refusal, Password: Password, Security: security}
	if security.TLS == nil {
		settings.Password = ""
		s.Account.Username = ""
		s.Account.PasswordFile = ""
	}
	var err error
	s.SMTP, err = embedded.StartSMTP(settings)
	must(t, err)
	t.Cleanup(s.Close)
	s.Account.Port = portOf(s.Addr)
	return s
}

// Refuse answers a recipient, or all of them ("*"), with a reply such as "451 4.3.0 later". An
// empty reply lifts the refusal.
func (s *SMTPServer) Refuse(address, reply string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusals[address] = reply
}

func (s *SMTPServer) refusal(address string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.refusals[address], s.refusals["*"])
}
