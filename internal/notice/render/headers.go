package render

import (
	"bytes"
	netmail "net/mail"
	"strings"
	"time"

	"golang.org/x/net/idna"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

// writeHeaders takes all from what is stored with the notice, so that a resent one is the same mail.
// No value may hold a line break from outside.
func (w *Writer) writeHeaders(out *bytes.Buffer, n queue.Notice, c notice.Content) {
	robot := w.robot(n)
	writeHeader(out, "Date", n.Created.In(w.s.Zone).Format(time.RFC1123Z))
	writeHeader(out, "From", robot.String())
	writeHeader(out, "To", (&netmail.Address{Address: oneLine(n.To)}).String())
	writeHeader(out, "Subject", w.subject(n, c).header())
	writeHeader(out, "Message-ID", "<"+oneLine(ref(n, c).MessageID(idDomain(robot.Address)))+">")

	submitted := "auto-generated" // RFC 3834 5
	if thread := references(c.Thread); len(thread) > 0 {
		submitted = "auto-replied"
		writeHeader(out, "In-Reply-To", thread[len(thread)-1]) // RFC 5322 3.6.4
		writeHeader(out, "References", strings.Join(thread, "\r\n "))
	}
	writeHeader(out, "Auto-Submitted", submitted)
	writeHeader(out, "X-Auto-Response-Suppress", "All")
	writeHeader(out, "X-Mailrun-Event", n.Event)
	if n.Job != "" {
		writeHeader(out, "X-Mailrun-Job", oneLine(n.Job))
	}
	writeHeader(out, "MIME-Version", "1.0")
}

func writeHeader(out *bytes.Buffer, name, value string) {
	for _, piece := range [...]string{name, ": ", value, "\r\n"} {
		out.WriteString(piece)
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
