package embedded

import (
	"bytes"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// IMAPOptions set up an IMAP server that is started alone.
type IMAPOptions struct {
	Password string     // of every account
	Caps     []imap.Cap // offered beside IMAP4rev1; nil means MOVE, UIDPLUS and NAMESPACE
	Security
}

// IMAP is a server on which every name has an account.
type IMAP struct {
	Addr string

	options IMAPOptions
	changed signal
	moving  sync.Mutex // so that two clients cannot both move one mail

	mu       sync.Mutex
	users    map[string]*imapmemserver.User
	server   *imapserver.Server
	listener net.Listener
}

// StartIMAP starts the IMAP server alone.
func StartIMAP(options IMAPOptions) (*IMAP, error) {
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	if options.Caps == nil {
		options.Caps = []imap.Cap{imap.CapMove, imap.CapUIDPlus, imap.CapNamespace}
	}
	s := &IMAP{Addr: listener.Addr().String(), options: options, users: map[string]*imapmemserver.User{}}
	s.serve(listener)
	return s, nil
}

// Deliver puts a mail in an account's INBOX.
func (s *IMAP) Deliver(account string, raw []byte, arrived time.Time) error {
	defer s.changed.raise()
	_, err := s.user(account).Append("INBOX", bytes.NewReader(withReadableHeader(raw)), &imap.AppendOptions{Time: arrived})
	return err
}

var headerLine = lazy.Regexp(`^(?:[!-9;-~]+[ \t]*:|[ \t])`)

// withReadableHeader puts a name before each line of the header that has none. The server would otherwise list the
// mail, but hand out nothing of it.
func withReadableHeader(raw []byte) []byte {
	var header []byte
	rest := raw
	for line := range bytes.Lines(raw) {
		if len(bytes.TrimRight(line, "\r\n")) == 0 {
			break
		}
		continuesNothing := header == nil && (line[0] == ' ' || line[0] == '\t')
		if continuesNothing || !headerLine().Match(line) {
			header = append(header, "X-Unreadable: "...)
		}
		header = append(header, line...)
		rest = rest[len(line):]
	}
	return append(header, rest...)
}

// Restart drops every connection, and keeps the mail and the port.
func (s *IMAP) Restart() error {
	s.Close()
	listener, err := net.Listen("tcp", s.Addr)
	if err == nil {
		s.serve(listener)
	}
	return err
}

// Close stops the server.
func (s *IMAP) Close() {
	s.mu.Lock()
	server := s.server
	listener := s.listener
	s.mu.Unlock()
	_ = listener.Close() // the server knows of it only once Serve has begun
	_ = server.Close()
}

func (s *IMAP) serve(listener net.Listener) {
	caps := imap.CapSet{imap.CapIMAP4rev1: {}}
	for _, c := range s.options.Caps {
		caps[c] = struct{}{}
	}
	server := imapserver.New(&imapserver.Options{
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return &imapSession{server: s}, nil, nil
		},
		Caps:         caps,
		TLSConfig:    s.options.TLS,
		InsecureAuth: s.options.TLS == nil,
		Logger:       quiet{},
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.server = server
	s.listener = listener
	go func() { _ = server.Serve(s.options.wrap(listener)) }()
}

func (s *IMAP) user(name string) *imapmemserver.User {
	name = strings.ToLower(name)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users[name] == nil {
		s.users[name] = imapmemserver.NewUser(name, s.options.Password)
		_ = s.users[name].Create("INBOX", nil) // it fails only for a name that is taken
	}
	return s.users[name]
}
