// Package smtp hands finished mails to an SMTP server, over a connection that it reuses.
//
// Send returns nil only when the server has taken the mail. mail.KindOf says
// whose trouble an error is. If the connection breaks between a mail's last byte and the server's
// answer, the error is Unavailable though the mail may have gone (RFC 5321 6.1).
package smtp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/textproto"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/text/charset"
)

// patience is how long the server may stay silent.
type patience struct {
	reply time.Duration
	// verdict is for the answer to a whole mail. Giving up on that one sends the mail twice, so it
	// gets the ten minutes of RFC 5321 4.5.3.2.6.
	verdict time.Duration
}

// A Conn is a signed-in connection, and a [mail.Sender]. It serves one goroutine at a time.
type Conn struct {
	account  *auth.Account
	helo     string
	patience patience
	usable   bool
	session
}

// A session is what lasts as long as one network connection.
type session struct {
	line *auth.Line
	text *textproto.Conn
	out  *bufio.Writer

	pipelining, eightBit, utf8, sized bool
	maxSize                           int // zero if the server states none

	unfinished bool         // a refused mail's transaction is still open
	begun      mail.Message // the addresses of a mail whose commands have left, and whose answers are unread
}

// Dial connects and, if the account has a username, signs in. helo is the name to greet the server by, and may be empty.
func Dial(ctx context.Context, account *auth.Account, helo string) (*Conn, error) {
	return dial(ctx, account, helo, patience{reply: 45 * time.Second, verdict: 10 * time.Minute})
}

func dial(ctx context.Context, account *auth.Account, helo string, p patience) (*Conn, error) {
	c := &Conn{account: account, helo: helo, patience: p}
	if err := c.connect(ctx); err != nil {
		return nil, c.named(err)
	}
	c.usable = true
	return c, nil
}

// Usable reports whether another Send is worth trying on this Conn.
func (c *Conn) Usable() bool { return c.usable }

// Close says goodbye, and waits only a moment for the answer.
func (c *Conn) Close() error {
	c.usable = false
	if c.announced() { // QUIT would be taken for the mail's text
		c.line.Close()
	}
	_ = c.line.Do(context.Background(), 250*time.Millisecond, func() error {
		_, _ = c.out.WriteString("QUIT\r\n")
		return c.answer(221, "QUIT")
	})
	c.line.Close()
	return nil
}

func (c *Conn) named(err error) error {
	return fmt.Errorf("SMTP server %s: %w", c.account.Addr(), err)
}

func (c *Conn) connect(ctx context.Context) error {
	credentials, err := c.account.Credentials(ctx)
	if err != nil {
		return err
	}
	line, err := c.account.Dial(ctx)
	if err != nil {
		return err
	}
	err = line.Do(ctx, c.patience.reply, func() error {
		client, err := greet(ctx, c.account, cmp.Or(c.helo, ownName(line.Conn.LocalAddr())), line)
		if err != nil {
			return fmt.Errorf("connecting: %w", err)
		}
		if err := signIn(client, c.account.Host, credentials); err != nil {
			return err
		}
		c.session = newSession(line, client)
		return nil
	})
	if err != nil {
		line.Close() // go-mail leaves it open
	}
	return err
}

// ownName is this machine's full name or, if it has none, its address in brackets (RFC 5321 4.1.4). Servers may
// refuse a bare host name.
func ownName(local net.Addr) string {
	if name, _ := os.Hostname(); strings.Contains(name, ".") && charset.IsASCII(name) {
		return name
	}
	own, _ := netip.ParseAddrPort(local.String()) // every line is TCP
	address := own.Addr().Unmap().WithZone("")
	if address.Is6() {
		return "[IPv6:" + address.String() + "]"
	}
	return "[" + address.String() + "]"
}

// greet has go-mail do EHLO and STARTTLS on a line that is already dialled.
func greet(ctx context.Context, account *auth.Account, helo string, line *auth.Line) (*smtp.Client, error) {
	policy := gomail.NoTLS // implicit TLS is the line's own work
	if account.TLS == auth.StartTLS {
		policy = gomail.TLSMandatory
	}
	client, err := gomail.NewClient(account.Host, gomail.WithHELO(helo), gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(line.TLS),
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return line.Conn, nil }))
	if err != nil {
		return nil, err
	}
	return client.DialToSMTPClientWithContext(ctx)
}

func newSession(line *auth.Line, client *smtp.Client) session {
	// The buffer lets an ordinary notice leave in one write.
	s := session{line: line, text: client.Text, out: bufio.NewWriterSize(client.Text.W, 64<<10)}
	s.pipelining, _ = client.Extension("PIPELINING")
	s.eightBit, _ = client.Extension("8BITMIME")
	s.utf8, _ = client.Extension("SMTPUTF8")
	var size string
	s.sized, size = client.Extension("SIZE")
	s.maxSize, _ = strconv.Atoi(strings.TrimSpace(size))
	return s
}

func signIn(client *smtp.Client, host string, c auth.Credentials) error {
	if c.Username == "" {
		return nil
	}
	_, offered := client.Extension("AUTH")
	auth, err := chooseAuth(strings.Fields(strings.ToUpper(offered)), host, c)
	if err != nil {
		return err
	}
	err = client.Auth(auth)
	if errors.As(err, new(*textproto.Error)) {
		return &mail.Refusal{Kind: mail.Unavailable, Text: c.Refused(err).Error()}
	}
	if err != nil {
		return fmt.Errorf("signing in: %w", err)
	}
	return nil
}

func chooseAuth(offered []string, host string, c auth.Credentials) (smtp.Auth, error) {
	const vetted = true // Account.Credentials hands out no secret for a line that would expose it
	switch {
	case len(offered) == 0:
		return nil, auth.Advise("it offers no login on this connection; check port and tls, or remove username if it needs none")
	case c.IsToken() && slices.Contains(offered, "XOAUTH2"):
		return smtp.XOAuth2Auth(c.Username, c.Secret), nil
	case c.IsToken():
		return nil, auth.Advise("it does not offer XOAUTH2, only %s; use a password instead of oauth", strings.Join(offered, ", "))
	case slices.Contains(offered, "PLAIN"):
		return smtp.PlainAuth("", c.Username, c.Secret, host, vetted), nil
	case slices.Contains(offered, "LOGIN"):
		return smtp.LoginAuth(c.Username, c.Secret, host, vetted), nil
	case slices.Contains(offered, "CRAM-MD5"):
		return smtp.CRAMMD5Auth(c.Username, c.Secret), nil
	}
	return nil, auth.Advise("it takes no password by PLAIN, LOGIN or CRAM-MD5, only %s; use an oauth table, or ask its admin", strings.Join(offered, ", "))
}
