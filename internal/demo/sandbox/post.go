package sandbox

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/smtp"
	"slices"
	"strings"
	"sync"

	gomail "github.com/wneessen/go-mail"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/settings"
)

// Post is everyone's mail program.
type Post struct {
	servers  *embedded.Servers
	settings *settings.Settings

	// sending keeps two sendings of one draft apart.
	sending sync.Mutex
	mu      sync.Mutex
	read    []Mail
}

// Send mails a draft to the robot, unless a mail with its ID has gone already, and returns it as it was carried.
func (p *Post) Send(d Draft) (Mail, error) {
	p.sending.Lock()
	defer p.sending.Unlock()
	d.ID = cmp.Or(d.ID, NewMessageID())
	if sent, found := p.find(d.ID); found {
		return sent, nil
	}
	raw, err := p.compose(d)
	if err == nil {
		err = p.SendRaw(raw, d.Mailbox)
	}
	sent, _ := p.find(d.ID)
	return sent, err
}

// NewMessageID returns one for [Draft.ID].
func NewMessageID() string { return "<" + rand.Text() + "@example.com>" }

func (p *Post) find(id string) (Mail, bool) {
	for _, m := range p.All() {
		if m.ID == id {
			return m, true
		}
	}
	return Mail{}, false
}

func (p *Post) compose(d Draft) ([]byte, error) {
	box := p.settings.Mailbox(d.Mailbox)
	if box == nil {
		return nil, fmt.Errorf("there is no mailbox %q", d.Mailbox)
	}
	if len(d.To) == 0 {
		d.To = []string{box.Robot.Address}
	}
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(m.From(d.From), m.To(d.To...), m.Cc(d.Cc...)); err != nil {
		return nil, err
	}
	m.SetMessageIDWithValue(strings.Trim(d.ID, "<>"))
	m.SetDateWithValue(p.settings.Now().In(p.settings.Zone))
	m.Subject(d.Subject)
	m.SetBodyString(gomail.TypeTextPlain, d.Text)
	if len(d.Thread) > 0 { // RFC 5322 3.6.4
		m.SetGenHeader(gomail.HeaderInReplyTo, d.Thread[len(d.Thread)-1])
		m.SetGenHeader(gomail.HeaderReferences, strings.Join(d.Thread, " "))
	}
	for name, text := range d.Headers {
		m.SetGenHeader(gomail.Header(name), text)
	}
	for _, file := range d.Files {
		m.AttachReadSeeker(file.Name, bytes.NewReader(file.Data), gomail.WithFileContentType(gomail.TypeAppOctetStream))
	}
	var raw bytes.Buffer
	_, err := m.WriteTo(&raw)
	return raw.Bytes(), err
}

// SendRaw delivers a whole mail. mailbox is as in a Draft.
func (p *Post) SendRaw(raw []byte, mailbox string) error {
	return smtp.SendMail(p.servers.SMTPAddr, nil, "sender@example.com", p.accounts(raw, mailbox), raw)
}

// accounts returns the IMAP accounts that a mail reaches.
func (p *Post) accounts(raw []byte, mailbox string) (accounts []string) {
	if mailbox == "" {
		header, _ := parse.ReadHeader(raw, nil) // it holds all that could be read
		for _, m := range p.settings.Mailboxes {
			if slices.Contains(slices.Concat(header.To, header.Cc), m.IMAP.Username) {
				accounts = append(accounts, m.IMAP.Username)
			}
		}
	}
	if len(accounts) == 0 {
		return []string{p.settings.Mailbox(mailbox).IMAP.Username}
	}
	return accounts
}

// All returns every mail so far, oldest first, those from a real mail client included.
func (p *Post) All() []Mail {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, carried := range p.servers.Sent()[len(p.read):] {
		m := readMail(carried)
		m.Number = len(p.read)
		m.Root = m.Number
		related := func(earlier Mail) bool {
			return slices.Contains(m.Thread, earlier.ID) || m.Job != "" && m.Job == earlier.Job
		}
		if i := slices.IndexFunc(p.read, related); i >= 0 {
			m.Root = p.read[i].Root
		}
		p.read = append(p.read, m)
	}
	return slices.Clip(p.read)
}

// Latest returns the last notice of an event that went to an address.
func (p *Post) Latest(event, to string) (notice Mail, found bool) {
	for _, m := range slices.Backward(p.All()) {
		if m.Event == event && strings.EqualFold(m.To, to) {
			return m, true
		}
	}
	return Mail{}, false
}
