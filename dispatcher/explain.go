package dispatcher

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/settings"
)

// Verdict is what dispatch would do with a mail, with all that could be read from it. It leaves out what only
// Redis knows: whether the mail came before, its key is taken, or it repeats a failed job.
type Verdict struct {
	// Action is "queue", "reject", "reply", "ignore" or, in a mailbox with unmatched = "leave", "leave".
	Action  string `json:"action"`
	Reason  string `json:"reason"`
	Process string `json:"process"`
	From    string `json:"from"`
	Subject string `json:"subject"`
	// Text is the body without quoted history and signature.
	Text        string            `json:"text"`
	Params      map[string]string `json:"params"`
	Attachments []Attachment      `json:"attachments"`
	// Sources says where each of Params came from. Notes are what the sender is told about how the mail was read.
	Sources    []Source     `json:"sources"`
	PassedOver []PassedOver `json:"passed_over"`
	Notes      []string     `json:"notes"`
	// Sheet says, a line each, where the rows came from, what was passed over, and which rows are wrong.
	Sheet []string `json:"sheet,omitempty"`
	// ForwardedFrom is who wrote the mail that this one forwards, as the forward states it.
	ForwardedFrom string `json:"forwarded_from"`
	// Verified says whether the mail is from its From address. Verification says why, and Header is the proof.
	Verified     bool   `json:"verified"`
	Verification string `json:"verification"`
	Header       string `json:"header"`
	// Mailbox is the one that the mail is in, and Rules has an account for each process.
	Mailbox string `json:"mailbox"`
	Rules   []Rule `json:"rules"`
}

// Attachment is a file of a mail, under the name that a step would see. A zip is listed as it came.
type Attachment struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// Explain decides on a saved mail by the settings at config, as [Options.Config]. It needs no server. The mail is
// taken to be in the first mailbox that it is addressed to, or else in the main one.
func Explain(config string, mail io.Reader) (Verdict, error) { return ExplainIn(config, "", mail) }

// ExplainIn is Explain for a mail in the mailbox of that name, if the name is not empty.
func ExplainIn(config, mailbox string, mail io.Reader) (Verdict, error) {
	s, err := settings.Load(config)
	if err != nil {
		return Verdict{}, err
	}
	if s.Mailbox(mailbox) == nil {
		return Verdict{}, s.Problem("mailbox", "there is none called %q", mailbox)
	}
	raw, err := io.ReadAll(io.LimitReader(mail, s.Limits.MailMB.MB()+1))
	if err != nil {
		return Verdict{}, err
	}
	m := fetched{mailbox: s.Mailbox(mailbox), raw: raw}
	if mailbox == "" {
		m.mailbox = addressed(s, raw)
	}
	if int64(len(raw)) > s.Limits.MailMB.MB() {
		m.stream = func(read func(io.Reader) error) error { return read(io.MultiReader(bytes.NewReader(raw), mail)) }
	}
	return explain(context.Background(), s, m)
}

// addressed returns the first mailbox on a mail's To or Cc, or else the main one.
func addressed(s *settings.Settings, raw []byte) *settings.Mailbox {
	mail, _ := parse.ReadHeader(raw, nil) // What could be read must do.
	for _, address := range slices.Concat(mail.To, mail.Cc) {
		for _, box := range s.Mailboxes {
			if strings.EqualFold(address, box.Robot.Address) {
				return box
			}
		}
	}
	return s.Mailbox(settings.MainMailbox)
}

func explain(ctx context.Context, s *settings.Settings, m fetched) (Verdict, error) {
	d, err := decide(ctx, s, m)
	if err != nil {
		return Verdict{}, err
	}
	if d.trust.Reason == "" { // an earlier rule decided
		_ = d.verify(m)
	}
	v := Verdict{
		Action: d.action, Reason: d.reason, From: d.mail.From, Subject: d.mail.Subject, Text: d.mail.Text,
		Params: map[string]string{}, Attachments: []Attachment{},
		Verified: d.trust.Verified, Verification: d.trust.Reason, Header: d.trust.Header,
		Mailbox: d.mailbox.Name, Rules: d.rules(s),
	}
	if d.process != nil {
		v.Process = d.process.Name
	}
	d.explainValues(&v, s.Language)
	d.explainSheet(&v, s.Language)
	for _, file := range d.mail.Files {
		v.Attachments = append(v.Attachments, Attachment{file.Name, file.Size, file.SHA256})
	}
	return v, nil
}
