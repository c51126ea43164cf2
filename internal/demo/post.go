package demo

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"io"
	"net/smtp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-message/mail"
	gomail "github.com/wneessen/go-mail"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/mail/parse"
)

type attachment struct {
	Name string
	Data []byte
}

// draft is a mail to the robot.
type draft struct {
	From, Subject, Text string
	Files               []attachment
	// Thread has the Message-IDs that it answers, the parent last.
	Thread []string
}

// message is a mail that the SMTP server carried, to the robot or from it.
type message struct {
	draft
	// Number is its place among all mails, and Root that of the first in its conversation.
	Number, Root int
	ID, To       string
	// Event and Job are set on the robot's mails.
	Event, Job string
	At         time.Time
}

// reply answers a mail as its recipient.
func (m message) reply(text string) draft {
	return draft{From: m.To, Subject: "Re: " + strings.TrimPrefix(m.Subject, "Re: "), Text: text, Thread: append(slices.Clone(m.Thread), m.ID)}
}

// post is the people's mail program.
type post struct {
	servers *embedded.Servers

	mu   sync.Mutex
	read []message
}

// send returns the new mail's Message-ID.
func (p *post) send(d draft) (string, error) {
	m := gomail.NewMsg()
	if err := cmp.Or(m.From(d.From), m.To(p.servers.Username)); err != nil {
		return "", err
	}
	m.SetMessageIDWithValue(rand.Text() + "@example.com")
	m.Subject(d.Subject)
	m.SetBodyString(gomail.TypeTextPlain, d.Text)
	if len(d.Thread) > 0 { // RFC 5322 3.6.4
		m.SetGenHeader(gomail.HeaderInReplyTo, d.Thread[len(d.Thread)-1])
		m.SetGenHeader(gomail.HeaderReferences, strings.Join(d.Thread, " "))
	}
	for _, file := range d.Files {
		m.AttachReadSeeker(file.Name, bytes.NewReader(file.Data), gomail.WithFileContentType(gomail.TypeAppOctetStream))
	}
	var raw bytes.Buffer
	if _, err := m.WriteTo(&raw); err != nil {
		return "", err
	}
	return m.GetMessageID(), smtp.SendMail(p.servers.SMTPAddr, nil, d.From, []string{p.servers.Username}, raw.Bytes())
}

// all returns every mail so far, oldest first, those from a real mail client included.
func (p *post) all() []message {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, carried := range p.servers.Sent()[len(p.read):] {
		m := readMessage(carried)
		m.Number, m.Root = len(p.read), len(p.read)
		related := func(earlier message) bool {
			return slices.Contains(m.Thread, earlier.ID) || m.Job != "" && m.Job == earlier.Job
		}
		if i := slices.IndexFunc(p.read, related); i >= 0 {
			m.Root = p.read[i].Root
		}
		p.read = append(p.read, m)
	}
	return slices.Clip(p.read)
}

func readMessage(carried embedded.Message) message {
	read, _ := parse.Read(carried.Raw, nil) // it holds all that could be read
	m := message{
		draft: draft{From: cmp.Or(read.From, carried.From), Subject: read.Subject, Text: read.Text, Thread: read.Thread},
		ID:    read.MessageID, To: strings.Join(carried.To, ", "), At: carried.At,
		Event: read.Header.Get("X-Mailrun-Event"), Job: read.Header.Get("X-Mailrun-Job"),
	}
	if m.Event != "" {
		m.Text = cmp.Or(wholeText(carried.Raw), m.Text)
	}
	for _, file := range read.Files {
		data, _ := io.ReadAll(file.Open()) // Read has decoded it once already
		m.Files = append(m.Files, attachment{file.Name, data})
	}
	return m
}

// wholeText is a notice's first part. mailread keeps only a sender's own words, and would drop the footer.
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
