package testbed

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/mail/auth"
)

// IMAPServer is a test's own mail store, with an empty INBOX.
type IMAPServer struct {
	Account auth.Account
	Addr    string
	Real    bool

	t       testing.TB
	owner   auth.Account // Account as it was made, whatever the test does to that
	restart func()
	config  string // Dovecot's

	mu     sync.Mutex
	client *imapclient.Client
}

// IMAP starts Dovecot, or else the embedded server.
func IMAP(t testing.TB, options ...Option) *IMAPServer {
	t.Helper()
	setup := newSetup(options)
	account, security := setup.secure(t)
	s := &IMAPServer{t: t}
	if program := realServer(t, "dovecot"); program != "" && !setup.embedded {
		s.Real = true
		dovecot := startDovecot(t, program, setup, security.TLS, &s.Addr)
		s.restart = dovecot.restart
		s.config = filepath.Join(dovecot.dir, "dovecot.conf")
	} else {
		if setup.dovecot != "" {
			t.Skip("this needs the real Dovecot")
		}
		server, err := embedded.StartIMAP(embedded.IMAPOptions{Password: Password, Caps: setup.caps, Security: security})
		must(t, err)
		t.Cleanup(server.Close)
		s.Addr = server.Addr
		s.restart = func() { must(t, server.Restart()) }
	}
	account.Port = portOf(s.Addr)
	s.Account = account
	s.owner = account
	return s
}

// Deliver puts a mail in the INBOX.
func (s *IMAPServer) Deliver(raw []byte) {
	s.t.Helper()
	s.DeliverAt(raw, time.Time{})
}

// DeliverAt puts a mail in the INBOX as if it had come at that time.
func (s *IMAPServer) DeliverAt(raw []byte, arrived time.Time, flags ...imap.Flag) {
	s.t.Helper()
	s.use(func(c *imapclient.Client) error {
		command := c.Append("INBOX", int64(len(raw)), &imap.AppendOptions{Time: arrived, Flags: flags})
		_, written := command.Write(raw)
		closed := command.Close()
		_, err := command.Wait()
		return errors.Join(written, closed, err)
	})
}

// Count is the number of mails in a folder, those flagged \Deleted included; 0 if it is missing.
func (s *IMAPServer) Count(folder string) (n int) {
	s.t.Helper()
	s.use(func(c *imapclient.Client) error {
		status, err := c.Status(folder, &imap.StatusOptions{NumMessages: true}).Wait()
		if errors.As(err, new(*imap.Error)) {
			return nil
		}
		if err == nil {
			n = int(*status.NumMessages)
		}
		return err
	})
	return n
}

// Restart kills the server and starts it again, with the same port and mail.
func (s *IMAPServer) Restart() {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.restart()
	s.client = nil
}

// SetValidity changes a folder's UIDVALIDITY under the sessions that have it open. It needs the real Dovecot.
func (s *IMAPServer) SetValidity(folder string, validity int) {
	s.t.Helper()
	output, err := exec.Command(NeedReal(s.t, "doveadm"), "-c", s.config,
		"mailbox", "update", "-u", Username, "--uid-validity", strconv.Itoa(validity), folder).CombinedOutput()
	if err != nil {
		s.t.Fatalf("doveadm: %v\n%s", err, output)
	}
}

// Client returns a new signed-in connection, for a test to play another mail client.
func (s *IMAPServer) Client() *imapclient.Client {
	s.t.Helper()
	line, err := s.owner.Dial(context.Background())
	must(s.t, err)
	s.t.Cleanup(line.Close)
	var c *imapclient.Client
	if s.owner.TLS == auth.StartTLS {
		c, err = imapclient.NewStartTLS(line.Conn, &imapclient.Options{TLSConfig: line.TLS})
		must(s.t, err)
	} else {
		c = imapclient.New(line.Conn, nil)
	}
	must(s.t, c.WaitGreeting())
	must(s.t, c.Login(Username, Password).Wait())
	return c
}

func (s *IMAPServer) use(f func(*imapclient.Client) error) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client == nil {
		s.client = s.Client()
	}
	must(s.t, f(s.client))
}
