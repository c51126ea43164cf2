package settings

import (
	"cmp"
	"fmt"
	"net/mail"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/request/route"
)

// MainMailbox is the name of the mailbox that the top level of the settings describes.
const MainMailbox = "main"

// Mailbox is a [[mailbox]] block, or the top level's own mailbox, with what it inherits filled in.
type Mailbox struct {
	Name    string `toml:"name"`
	Address string `toml:"address"`
	IMAP    IMAP   `toml:"imap"`
	SMTP    SMTP   `toml:"smtp"`
	// Graph, if set, stands in for IMAP and SMTP.
	Graph   *Graph      `toml:"graph"`
	OAuth   *auth.OAuth `toml:"oauth"`
	Senders Senders     `toml:"senders"`
	// Recipients are those whom this mailbox may write to beside the top level's. Ask [Settings.MayWrite].
	Recipients Recipients `toml:"recipients"`
	// Unmatched is "reject" or "leave".
	Unmatched string `toml:"unmatched"`

	Robot *mail.Address `toml:"-"`
	// Reading and Sending come from Graph, or else from IMAP and SMTP.
	Reading Reading `toml:"-"`
	Sending Sending `toml:"-"`
	// Processes are those that take mail from this mailbox, in file order. Router knows their phrases.
	Processes []*Process    `toml:"-"`
	Router    *route.Router `toml:"-"`
}

// Mailbox returns the mailbox called name, or nil. The empty name is the main one's too.
func (s *Settings) Mailbox(name string) *Mailbox {
	name = cmp.Or(name, MainMailbox)
	for _, m := range s.Mailboxes {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// IsRobot reports whether a bare address is that of one of the robot's mailboxes.
func (s *Settings) IsRobot(address string) bool {
	return slices.ContainsFunc(s.Mailboxes, func(m *Mailbox) bool {
		// Exchange may send as the mailbox's own address, whichever of its aliases a mail names.
		return strings.EqualFold(address, m.Robot.Address) || m.Graph != nil && strings.EqualFold(address, m.Graph.User)
	})
}

// MayWrite reports whether the mailbox called name may send mail to a bare address. Its error is as for Admits.
func (s *Settings) MayWrite(name, address string) (bool, error) {
	allowed := s.Recipients.Allow
	if m := s.Mailbox(name); m != nil {
		allowed = slices.Concat(allowed, m.Recipients.Allow)
	}
	return s.Admits(allowed, address)
}

// NeedReading refuses settings in which a mailbox has no server to be read from.
func (s *Settings) NeedReading() error {
	return s.needServer("imap", func(m *Mailbox) string { return m.IMAP.Host })
}

// NeedSending refuses settings in which a mailbox has no server to send through.
func (s *Settings) NeedSending() error {
	return s.needServer("smtp", func(m *Mailbox) string { return m.SMTP.Host })
}

func (s *Settings) needServer(table string, host func(*Mailbox) string) error {
	for _, m := range s.Mailboxes {
		if m.Graph != nil || host(m) != "" {
			continue
		}
		key := table + ".host"
		if !m.IsMain() {
			key = fmt.Sprintf("mailbox %q: %s", m.Name, key)
		}
		return s.Problem(key, "is missing: give the server's name under [%s]", table)
	}
	return nil
}

// IsMicrosoft reports whether the mailbox is known to be at Microsoft 365.
func (m *Mailbox) IsMicrosoft() bool {
	return m.HasMicrosoftServer() || m.Senders.Verify == "microsoft365"
}

// HasMicrosoftServer reports whether the mailbox is read straight from one of Microsoft's clouds.
func (m *Mailbox) HasMicrosoftServer() bool {
	return m.Graph != nil || InDomain(m.IMAP.Host, "office365.com", "office.com", "outlook.com", "office365.us", "outlook.cn")
}

// IsMain reports whether this is the top level's mailbox.
func (m *Mailbox) IsMain() bool { return m.Name == MainMailbox }

// Key is the mailbox's name as jobs and notices store it, which is empty for the main one.
func (m *Mailbox) Key() string {
	if m.IsMain() {
		return ""
	}
	return m.Name
}

// Leaves reports whether mail that no process takes stays in the inbox, unanswered.
func (m *Mailbox) Leaves() bool { return m.Unmatched == "leave" }

// Source identifies the folder that the mailbox reads. It is empty if the settings name no server to read from.
func (m *Mailbox) Source() string {
	switch {
	case m.Graph != nil:
		return m.Graph.User + "@" + m.Graph.URL + "/" + m.Reading.Inbox
	case m.IMAP.Host != "":
		return m.IMAP.Username + "@" + m.IMAP.Addr() + "/" + m.Reading.Inbox
	}
	return ""
}

func (m *Mailbox) readingAndSending() (*Reading, *Sending) {
	if m.Graph != nil {
		return &m.Graph.Reading, &m.Graph.Sending
	}
	return &m.IMAP.Reading, &m.SMTP.Sending
}

func (s *Settings) prepareMailboxes(c checker) {
	main := &Mailbox{
		Name: MainMailbox, Address: s.Address, Robot: s.Robot, Unmatched: s.Unmatched,
		IMAP: s.IMAP, SMTP: s.SMTP, Graph: s.Graph, OAuth: s.OAuth, Senders: s.Senders,
	}
	others := s.Mailboxes
	for _, m := range others {
		m.inherit(main)
	}
	s.Mailboxes = append([]*Mailbox{main}, others...)

	before := len(*c.problems)
	main.prepare(c, s.Dir)
	s.IMAP = main.IMAP
	s.SMTP = main.SMTP
	if len(*c.problems) > before {
		return // Each other mailbox would repeat what it has inherited.
	}
	for _, m := range others {
		s.prepareOtherMailbox(c.in("mailbox %q: ", m.Name), m)
	}
}

func (s *Settings) prepareOtherMailbox(c checker, m *Mailbox) {
	c.need(isName(m.Name), "name", nameFix)
	c.need(m.Name == "" || s.Mailbox(m.Name) == m, "name", `another mailbox has it (the top level's is "main"): rename this one`)
	var err error
	m.Robot, err = mail.ParseAddress(m.Address)
	c.need(err == nil, "address", `give the mailbox's own address, as in "Invoices <invoices@example.com>"`)
	c.in("recipients.allow: ").add(m.Recipients.Allow.tidy(false))
	m.prepare(c, s.Dir)
	for _, earlier := range s.Mailboxes[:slices.Index(s.Mailboxes, m)] {
		if m.Source() != "" && strings.EqualFold(m.Source(), earlier.Source()) {
			c.need(false, m.readingTable(), "it would read the same inbox as mailbox %q: give it a login or an inbox of its own", earlier.Name)
		}
	}
}

func (m *Mailbox) readingTable() string {
	if m.Graph != nil {
		return "graph"
	}
	return "imap"
}

func (m *Mailbox) prepare(c checker, dir string) {
	if m.Graph == nil {
		m.IMAP.prepare(c.in("imap."), dir, m.OAuth)
		m.SMTP.prepare(c.in("smtp."), dir, m.OAuth)
	} else {
		c.need(m.IMAP == IMAP{} && m.SMTP == SMTP{}, "graph", "it stands in for [imap] and [smtp]: remove those, and move their folder and pacing keys here")
		if m.Graph.User == "" && m.Robot != nil {
			m.Graph.User = m.Robot.Address
		}
		m.Graph.prepare(c.in("graph."), dir, m.OAuth)
		m.IMAP.Reading = m.Graph.Reading
		m.SMTP.Sending = m.Graph.Sending
	}
	m.Reading = m.IMAP.Reading
	m.Sending = m.SMTP.Sending
	m.Unmatched = cmp.Or(m.Unmatched, "reject")
	c.need(m.Unmatched == "reject" || m.Leaves(), "unmatched", `write "leave", or "reject", which is the default`)
	m.Senders.prepare(c.in("senders."))
}

func (s *Senders) prepare(c checker) {
	c.need(len(s.Allow) > 0, "allow", `list who may start work, as in ["*@example.com"]`)
	c.in("allow: ").add(s.Allow.tidy(false))
	c.need(slices.Contains([]string{"dmarc", "microsoft365", "dkim", "none"}, s.Verify),
		"verify", `write "dmarc", "microsoft365", "dkim" or "none"`)
	c.need(s.Verify != "dmarc" || s.AuthservID != "",
		"authserv_id", `"dmarc" needs it: give the first word of your mail server's Authentication-Results header`)
}

// prepareRecipients fills in the default of recipients.allow. Each mailbox may then also answer its own senders,
// so one that is open to everyone widens nothing for the others.
func (s *Settings) prepareRecipients(c checker) {
	c.in("recipients.allow: ").add(s.Recipients.Allow.tidy(false))
	if s.Recipients.Allow != nil {
		return
	}
	s.Recipients.Allow = slices.Concat(s.Senders.Allow, s.ownPeople())
	if len(s.Mailboxes) > 1 {
		s.Recipients.Allow = slices.DeleteFunc(s.Recipients.Allow, func(entry string) bool { return entry == "*" })
	}
	for _, m := range s.Mailboxes {
		if m.Recipients.Allow == nil {
			m.Recipients.Allow = m.Senders.Allow
		}
	}
}
