package render

import (
	netmail "net/mail"
	"strings"

	"github.com/wneessen/go-mail"
	"golang.org/x/net/idna"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

// address sets the headers, all from what is stored with the notice, so that a resent one is the same mail.
//
// They are preformatted, because go-mail folds a long value straight after the colon, which some programs read as
// a leading space. It does not check preformatted values, so none here may hold a line break from outside.
func (w *Writer) address(m *mail.Msg, n queue.Notice, c notice.Content) {
	set := m.SetGenHeaderPreformatted
	set("From", w.robot(n).String())
	set("To", (&netmail.Address{Address: oneLine(n.To)}).String())
	set(mail.HeaderSubject, w.subject(n, c).header())
	m.SetDateWithValue(n.Created.In(w.s.Zone))
	m.SetGenHeader(mail.HeaderMessageID) // keeps go-mail from making one up
	set(mail.HeaderMessageID, "<"+oneLine(ref(n, c).MessageID(idDomain(w.robot(n).Address)))+">")

	submitted := "auto-generated" // RFC 3834 5
	if thread := references(c.Thread); len(thread) > 0 {
		submitted = "auto-replied"
		set(mail.HeaderInReplyTo, thread[len(thread)-1]) // RFC 5322 3.6.4
		set(mail.HeaderReferences, strings.Join(thread, "\r\n "))
	}
	set("Auto-Submitted", submitted)
	set("X-Auto-Response-Suppress", "All")
	set("X-Mailrun-Event", n.Event)
	if n.Job != "" {
		set("X-Mailrun-Job", oneLine(n.Job))
	}
}

// robot is the address of the mailbox that sends a notice. The main one stands in for one that has been removed.
func (w *Writer) robot(n queue.Notice) *netmail.Address {
	if box := w.s.Mailbox(n.Mailbox); box != nil {
		return box.Robot
	}
	return w.s.Robot
}

// references leaves out an id that cannot stand in a header.
func references(thread []string) []string {
	ids := make([]string, 0, len(thread))
	for _, id := range thread {
		id = strings.TrimSuffix(strings.TrimPrefix(id, "<"), ">")
		odd := strings.ContainsFunc(id, func(r rune) bool { return r < ' ' || r > '~' || r == '<' || r == '>' })
		if id != "" && !odd && len(id) <= maxLine-len("In-Reply-To: <>") {
			ids = append(ids, "<"+id+">")
		}
	}
	return notice.ShortThread(ids)
}

func idDomain(address string) string {
	domain := address[strings.LastIndexByte(address, '@')+1:]
	if ascii, err := idna.ToASCII(domain); err == nil {
		return ascii
	}
	return domain
}
