package imap

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/emersion/go-sasl"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

func (b *Inbox) start(credentials auth.Credentials) error {
	if err := b.greet(); err != nil {
		return b.failed("connecting", err)
	}
	if err := b.signIn(credentials); err != nil {
		return err
	}
	if err := b.readCaps(); err != nil {
		return b.failed("signing in", err)
	}
	// go-imap writes folder names in UTF-8 once IMAP4rev2 is offered, but a server that also
	// speaks rev1 reads them so only after ENABLE (RFC 9051 appendix A).
	if b.caps.Has(imap.CapIMAP4rev2) && b.caps.Has(imap.CapIMAP4rev1) {
		b.client.Enable(imap.CapIMAP4rev2)
	}
	if err := b.selectInbox(); err != nil {
		return b.failed(fmt.Sprintf("opening %q", b.name), err)
	}
	b.openedAt = time.Now()
	// go-imap forgets the list from before the login only after it has reported the login.
	return b.failed("signing in", b.readCaps())
}

// greetingPatience lets a stage that stays up try a silent server every ten seconds.
const greetingPatience = 9 * time.Second

func (b *Inbox) greet() error {
	b.line.Expect(min(greetingPatience, b.options.Patience))
	defer b.line.Expect(b.options.Patience)
	conn := mended(b.line.Conn, "")
	if b.options.Account.TLS == auth.StartTLS {
		secure, err := startTLS(b.line)
		if err != nil {
			return fmt.Errorf("STARTTLS: %w", err)
		}
		conn = mended(secure, "* OK\r\n") // go-imap waits for a greeting, and the real one is past.
	}
	b.client = imapclient.New(conn, &imapclient.Options{
		UnilateralDataHandler: &imapclient.UnilateralDataHandler{Mailbox: b.noteNews},
	})
	if err := b.client.WaitGreeting(); err != nil {
		return err
	}
	return b.readCaps()
}

// readCaps takes a missing list for a broken connection, not for a server that can do nothing.
func (b *Inbox) readCaps() error {
	b.caps = b.client.Caps()
	if b.caps == nil {
		return cmp.Or(b.line.Err(), io.ErrUnexpectedEOF)
	}
	return nil
}

func (b *Inbox) signIn(c auth.Credentials) (err error) {
	switch {
	case b.client.State() == imap.ConnStateAuthenticated: // PREAUTH (RFC 3501 7.1.4)
		return nil
	case c.Username == "":
		return auth.Advise("a login is needed; set username, and a password or an oauth table")
	case c.IsToken():
		err = b.client.Authenticate(xoauth2(c.XOAUTH2()))
	case !b.caps.Has(imap.CapLoginDisabled):
		err = b.client.Login(c.Username, c.Secret).Wait()
	case b.caps.Has(imap.AuthCap(sasl.Plain)):
		err = b.client.Authenticate(sasl.NewPlainClient("", c.Username, c.Secret))
	default: // RFC 3501 6.2.3 forbids even trying
		return auth.Advise(`it takes no password on this connection; set tls to "starttls" or "implicit", or use an oauth table`)
	}
	if refused(err) {
		return c.Refused(err)
	}
	return b.failed("signing in", err)
}

// xoauth2 is the mechanism that Google and Microsoft use and go-sasl lacks.
type xoauth2 []byte

func (x xoauth2) Start() (string, []byte, error) { return "XOAUTH2", x, nil }

// Next ends the exchange: a challenge is the server's reason for refusing the token.
func (xoauth2) Next(challenge []byte) ([]byte, error) {
	return nil, &imap.Error{Type: imap.StatusResponseTypeNo, Text: string(challenge)}
}

func (b *Inbox) selectInbox() (err error) {
	options := &imap.SelectOptions{ReadOnly: b.options.ReadOnly}
	b.selected, err = b.client.Select(b.name, options).Wait()
	if refused(err) {
		if name, found, _ := b.findFolder(b.name); found && name != b.name {
			b.name = name
			b.selected, err = b.client.Select(name, options).Wait()
		}
	}
	switch {
	case refused(err):
		return auth.Advise("%w; check the inbox setting, and that this login may use the mailbox", err)
	case err == nil && b.selected.ReadOnly && !b.options.ReadOnly:
		return auth.Advise("it is read-only, so handled mail could not be moved; give this login full access")
	}
	return err
}
