package embedded

import (
	"cmp"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// A Message is a mail that the SMTP server accepted.
type Message struct {
	From string
	To   []string
	Raw  []byte
	At   time.Time
}

// SMTPOptions set up an SMTP server that is started alone.
type SMTPOptions struct {
	// Refuse, if set, may answer a recipient with a reply such as "550 5.1.1 no such user".
	Refuse func(to string) (reply string)
	// Accept, if set, is given each mail before the client hears that it was taken.
	Accept func(Message) error
	// Password, like Token, makes a login necessary. Otherwise any login will do, or none.
	Password string
	MaxSize  int64  // default: 100 MB
	Clock    *Clock // default: the machine's
	Security
}

// SMTP is a server that keeps what it is sent and passes nothing on.
type SMTP struct {
	Addr string

	options  SMTPOptions
	server   *smtp.Server
	listener net.Listener
	changed  signal

	mu   sync.Mutex
	sent []Message
}

// StartSMTP starts the SMTP server alone.
func StartSMTP(options SMTPOptions) (*SMTP, error) {
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	s := &SMTP{Addr: listener.Addr().String(), options: options, listener: listener}
	s.server = smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) {
		return &smtpSession{server: s, admitted: options.Password == "" && options.Token == nil}, nil
	}))
	s.server.Domain = "localhost"
	s.server.MaxMessageBytes = cmp.Or(options.MaxSize, 100<<20)
	s.server.MaxLineLength = 12288 // what AUTH may need (RFC 4954 4)
	s.server.EnableSMTPUTF8 = true
	s.server.TLSConfig = options.TLS
	s.server.AllowInsecureAuth = options.TLS == nil
	s.server.ErrorLog = quiet{}
	go func() { _ = s.server.Serve(options.wrap(listener)) }()
	return s, nil
}

// Sent returns every mail accepted so far, in order.
func (s *SMTP) Sent() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sent)
}

// Changed is closed when the next mail is accepted. Call it before Sent, so as to miss none.
func (s *SMTP) Changed() <-chan struct{} { return s.changed.next() }

// Close stops the server.
func (s *SMTP) Close() {
	_ = s.server.Close()
	_ = s.listener.Close() // the server knows of it only once Serve has begun
}

func (s *SMTP) accept(m Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	m.At = cmp.Or(s.options.Clock, &Clock{}).Now()
	if s.options.Accept != nil {
		if err := s.options.Accept(m); err != nil {
			return err
		}
	}
	s.sent = append(s.sent, m)
	s.changed.raise()
	return nil
}

type smtpSession struct {
	server   *SMTP
	admitted bool
	mail     Message
}

func (s *smtpSession) AuthMechanisms() []string {
	return s.server.options.mechanisms(sasl.Plain, sasl.Login)
}

func (s *smtpSession) Auth(mechanism string) (sasl.Server, error) {
	switch mechanism {
	case sasl.Plain:
		return sasl.NewPlainServer(func(_, user, password string) error { return s.login(user, password) }), nil
	case sasl.Login:
		return saslLogin(s.login), nil
	case "XOAUTH2":
		return s.server.options.xoauth2(func(string) { s.admitted = true }, smtp.ErrAuthFailed), nil
	}
	return nil, smtp.ErrAuthUnknownMechanism
}

func (s *smtpSession) login(_, password string) error {
	if !s.admitted && (password == "" || password != s.server.options.Password) {
		return smtp.ErrAuthFailed
	}
	s.admitted = true
	return nil
}

func (s *smtpSession) Mail(from string, _ *smtp.MailOptions) error {
	if !s.admitted {
		return smtp.ErrAuthRequired
	}
	s.mail = Message{From: from}
	return nil
}

func (s *smtpSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	if refuse := s.server.options.Refuse; refuse != nil {
		if reply := refuse(to); reply != "" {
			digits, text, _ := strings.Cut(reply, " ")
			code, _ := strconv.Atoi(digits)
			return &smtp.SMTPError{Code: code, EnhancedCode: smtp.NoEnhancedCode, Message: text}
		}
	}
	s.mail.To = append(s.mail.To, to)
	return nil
}

func (s *smtpSession) Data(r io.Reader) (err error) {
	if s.mail.Raw, err = io.ReadAll(r); err != nil {
		return err
	}
	return s.server.accept(s.mail)
}

func (s *smtpSession) Reset()        { s.mail = Message{} }
func (s *smtpSession) Logout() error { return nil }
