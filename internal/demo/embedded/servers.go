// Package embedded has the demo's IMAP, SMTP and Redis servers. They run inside the process, listen
// on loopback on ports that the system picks, and keep everything in memory.
package embedded

import (
	"errors"
	"fmt"
	"net"
	"time"
)

const (
	robot    = "robot@example.com"
	password = "demo" // no secret: the demo prints it
)

// Servers are the three together, making up a small mail system: what SMTP accepts lands in the
// IMAP account of its recipient. Every address has an account, and all have the same password.
type Servers struct {
	IMAPAddr, SMTPAddr, RedisAddr string
	Username, Password            string // the robot's IMAP login; SMTP needs none
	// Clock is the time by which mail arrives and Redis goes.
	Clock Clock

	imap  *IMAP
	smtp  *SMTP
	redis *Redis
}

// Start starts all three.
func Start() (*Servers, error) {
	s := &Servers{Username: robot, Password: password}
	var imapErr, smtpErr, redisErr error
	s.imap, imapErr = StartIMAP(IMAPOptions{Password: password})
	s.smtp, smtpErr = StartSMTP(SMTPOptions{Accept: s.post, Clock: &s.Clock})
	s.redis, redisErr = StartRedis()
	if err := errors.Join(imapErr, smtpErr, redisErr); err != nil {
		s.Close()
		return nil, fmt.Errorf("starting the embedded servers: %w", err)
	}
	s.IMAPAddr = s.imap.Addr
	s.SMTPAddr = s.smtp.Addr
	s.RedisAddr = s.redis.Addr
	s.redis.follow(&s.Clock)
	return s, nil
}

// SetClock moves the clock, and lets the keys expire that would have meanwhile.
func (s *Servers) SetClock(to time.Time) {
	passed := to.Sub(s.Clock.Now())
	s.Clock.ahead.Add(int64(passed))
	s.redis.server.FastForward(max(passed, 0))
}

// Deliver puts a mail in the robot's INBOX.
func (s *Servers) Deliver(raw []byte) error { return s.imap.Deliver(robot, raw, s.Clock.Now()) }

// Sent returns every mail that SMTP accepted, in order.
func (s *Servers) Sent() []Message { return s.smtp.Sent() }

// Changed is closed when SMTP next accepts a mail. Call it before Sent, so as to miss none.
func (s *Servers) Changed() <-chan struct{} { return s.smtp.Changed() }

// Close stops the servers. Their data is lost.
func (s *Servers) Close() {
	if s.smtp != nil {
		s.smtp.Close()
	}
	if s.imap != nil {
		s.imap.Close()
	}
	if s.redis != nil {
		s.redis.Close()
	}
}

func (s *Servers) post(m Message) error {
	for _, to := range m.To {
		if err := s.imap.Deliver(to, m.Raw, m.At); err != nil {
			return err
		}
	}
	return nil
}

func listen() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") }

// quiet keeps the servers' complaints about clients that hang up out of the demo's output.
type quiet struct{}

func (quiet) Printf(string, ...any) {}
func (quiet) Println(...any)        {}
