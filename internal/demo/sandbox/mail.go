package sandbox

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-message/mail"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/mail/parse"
)

// A File is an attachment.
type File struct {
	Name string
	Data []byte
}

// A Draft is a mail that someone is about to send.
type Draft struct {
	// ID is its Message-ID, with <>. Default: a new one.
	ID string
	// From may have a name. To is by default the address of Mailbox.
	From   string
	To, Cc []string
	// Mailbox takes the mail whoever it is addressed to. Default: those on To and Cc, or else the main one.
	Mailbox       string
	Subject, Text string
	Files         []File
	Headers       map[string]string
	// Thread has the Message-IDs that it answers, the parent last.
	Thread []string
}

// A Mail is one that the SMTP server carried, to the robot or from it.
type Mail struct {
	// Number is its place among all mails, and Root that of the first in its conversation.
	Number, Root int
	ID           string
	Thread       []string
	// From and To are bare addresses. To is the envelope's.
	From, To      string
	Subject, Text string
	Files         []File
	// Event and Job are set on the robot's mails.
	Event, Job string
	At         time.Time
	Raw        []byte
}

// Reply answers a mail as its recipient.
func (m Mail) Reply(text string) Draft {
	return Draft{
		From: m.To, To: []string{m.From}, Subject: "Re: " + strings.TrimPrefix(m.Subject, "Re: "), Text: text,
		Thread: append(slices.Clone(m.Thread), m.ID),
	}
}

func readMail(carried embedded.Message) Mail {
	read, _ := parse.Read(carried.Raw, nil) // it holds all that could be read
	m := Mail{
		ID: read.MessageID, Thread: read.Thread, From: cmp.Or(read.From, carried.From), To: strings.Join(carried.To, ", "),
		Subject: read.Subject, Text: read.Written, At: carried.At, Raw: carried.Raw,
		Event: read.Header.Get("X-Mailrun-Event"), Job: read.Header.Get("X-Mailrun-Job"),
	}
	if m.Event != "" {
		m.Text = cmp.Or(wholeText(carried.Raw), m.Text)
	}
	for _, file := range read.Files {
		data, _ := io.ReadAll(file.Open()) // Read has decoded it once already
		m.Files = append(m.Files, File{file.Name, data})
	}
	return m
}

// wholeText is a notice's first part. Package parse keeps only a sender's own words, and would drop what it quotes.
func wholeText(raw []byte) string {
	reader, err := mail.CreateReader(bytes.NewReader(raw))
	if err != nil {
		return ""
	}
	part, err := reader.NextPart()
	if err != nil {
		return ""
	}
	text, _ := io.ReadAll(part.Body) // what could be read
	return strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))
}
