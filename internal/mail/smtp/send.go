package smtp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"strconv"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/auth"
)

// The steps of a transaction, as errors name them.
const (
	stepReset     = "RSET"
	stepSender    = "the sender"
	stepRecipient = "the recipient"
	stepMail      = "the mail"
)

// Send submits a mail. With PIPELINING, the commands for m.Next go with this mail's text, which halves the round
// trips (RFC 2920 3.1). SMTP cannot take them back, so a change of mind costs the connection.
func (c *Conn) Send(ctx context.Context, m mail.Message) error {
	if !c.usable {
		return c.named(net.ErrClosed)
	}
	if c.announced() && (c.begun.From != m.From || c.begun.To != m.To) {
		c.line.Close()
	}
	wasDown := c.line.Err() != nil
	uploaded, err := c.attempt(ctx, m)
	// Servers hang up on a connection that has been idle, has carried enough mails or has outlived
	// its token. That is no outage, and while none of the mail has left, a second try is safe.
	if err != nil && !uploaded && (wasDown || c.hungUp()) && ctx.Err() == nil && mail.KindOf(err) == mail.Unavailable {
		if err = c.connect(ctx); err == nil {
			_, err = c.attempt(ctx, m)
		}
	}
	if err == nil {
		return nil
	}
	if refused, ok := errors.AsType[*refusal](err); ok && refused.inDoubt() {
		c.settleDoubt(ctx, m.From, refused)
	}
	c.usable = c.line.Err() == nil || mail.KindOf(err) != mail.Unavailable
	return c.named(err)
}

// Rest hangs up if the server is waiting for a mail that was announced. The next Send then connects again.
func (c *Conn) Rest() {
	if c.announced() {
		c.line.Close()
	}
}

// announced reports whether the server waits for the mail that the last one announced.
func (s *session) announced() bool { return s.begun.To != "" }

// hungUp is false for a server that fell silent, which has had all the time it gets.
func (s *session) hungUp() bool {
	return s.line.Err() != nil && !errors.Is(s.line.Err(), auth.ErrSilent)
}

func (c *Conn) attempt(ctx context.Context, m mail.Message) (uploaded bool, err error) {
	e, err := c.envelope(m.From, m.To, len(m.MIME))
	if err != nil {
		return false, err
	}
	err = c.line.Do(ctx, c.patience.reply, func() error {
		if err := c.begin(e); err != nil {
			return err
		}
		uploaded = true
		c.writeMessage(m.MIME)
		c.announce(m.From, m.Next)
		if err := c.flush(); err != nil {
			return err
		}
		c.line.Expect(c.patience.verdict)
		return c.answer(250, stepMail)
	})
	return uploaded, err
}

// announce writes the commands of the next mail, whose size is not yet known.
func (s *session) announce(from, to string) {
	if !s.pipelining || to == "" {
		return
	}
	if e, err := s.envelope(from, to, 0); err == nil {
		s.writeCommands(e)
		s.begun = mail.Message{From: from, To: to}
	}
}

// begin takes a transaction as far as the server's "go ahead".
func (s *session) begin(e envelope) error {
	if s.pipelining {
		return s.beginAtOnce(e)
	}
	if err := s.offer(e); err != nil {
		return err
	}
	s.write("DATA\r\n")
	err := s.answer(354, stepMail)
	s.unfinished = err != nil
	return err
}

// offer names the sender and the recipient, one at a time.
func (s *session) offer(e envelope) error {
	if s.unfinished {
		s.write("RSET\r\n")
		if err := s.answer(250, stepReset); err != nil {
			return err
		}
	}
	s.unfinished = true
	s.writeSender(e)
	if err := s.answer(250, stepSender); err != nil {
		return err
	}
	s.write("RCPT TO:<", e.to, ">\r\n")
	return s.answer(25, stepRecipient)
}

// beginAtOnce sends the commands together and reads every answer (RFC 2920 3.1). The first
// refusal is the cause, and the others follow from it.
func (s *session) beginAtOnce(e envelope) error {
	if s.unfinished {
		s.write("RSET\r\n")
	}
	if !s.announced() {
		s.writeCommands(e)
	}
	s.begun = mail.Message{}
	if s.unfinished {
		if err := s.answer(250, stepReset); err != nil {
			return err
		}
	}
	refused := cmp.Or(s.answer(250, stepSender), s.answer(25, stepRecipient))
	noData := s.answer(354, stepMail)
	if refused != nil && noData == nil {
		// It waits for a mail to nobody. Rather than give it an empty one, leave the next Send to reconnect.
		s.line.Close()
	}
	err := cmp.Or(refused, noData)
	s.unfinished = err != nil
	return err
}

func (s *session) writeCommands(e envelope) {
	s.writeSender(e)
	s.write("RCPT TO:<", e.to, ">\r\nDATA\r\n")
}

func (s *session) writeSender(e envelope) {
	s.write("MAIL FROM:<", e.from, ">")
	if s.sized && e.size > 0 { // RFC 1870 6
		s.write(" SIZE=")
		_, _ = s.out.Write(strconv.AppendInt(s.out.AvailableBuffer(), int64(e.size), 10))
	}
	if s.eightBit { // RFC 6152 3
		s.write(" BODY=8BITMIME")
	}
	if e.utf8 { // RFC 6531 3.4
		s.write(" SMTPUTF8")
	}
	s.write("\r\n")
}

// writeMessage doubles leading dots (RFC 5321 4.5.2) and ends every line in CRLF (2.3.8), so that
// no text can end the mail early. textproto's DotWriter does the same a byte at a time.
func (s *session) writeMessage(message []byte) {
	for line := range bytes.Lines(message) {
		if line[0] == '.' {
			s.write(".")
		}
		_, _ = s.out.Write(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")))
		s.write("\r\n")
	}
	s.write(".\r\n")
}

// write leaves errors to flush, which a bufio.Writer keeps them for.
func (s *session) write(parts ...string) {
	for _, part := range parts {
		_, _ = s.out.WriteString(part)
	}
}

func (s *session) flush() error {
	err := cmp.Or(s.out.Flush(), s.text.W.Flush())
	if err != nil {
		s.line.Close()
	}
	return err
}

// answer sends what is written and reads one reply, whose code must start with want. It hangs up
// unless the two sides are still in step.
func (s *session) answer(want int, step string) error {
	err := s.flush()
	if err == nil {
		_, _, err = s.text.ReadResponse(want)
	}
	if err == nil {
		return nil
	}
	var reply *textproto.Error
	if !errors.As(err, &reply) || reply.Code < 400 || step == stepReset {
		s.line.Close()
		return fmt.Errorf("sending %s: %w", step, err)
	}
	if endsSession(reply.Code) {
		s.line.Close()
	}
	return newRefusal(step, reply)
}
