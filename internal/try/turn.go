package try

import (
	"net/mail"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/settings"
)

// turn is a [[mail]] block: the clock may move, and then someone mails, runs a command or calls the API.
type turn struct {
	After string         `toml:"after"`
	Stub  map[string]any `toml:"stub"`

	From    string            `toml:"from"`
	To      any               `toml:"to"`
	Cc      any               `toml:"cc"`
	Mailbox string            `toml:"mailbox"`
	Subject string            `toml:"subject"`
	Text    string            `toml:"text"`
	Files   []string          `toml:"files"`
	Headers map[string]string `toml:"headers"`
	Reply   string            `toml:"reply"`
	Saved   string            `toml:"saved"`

	Run []string `toml:"run"`
	API string   `toml:"api"`

	Expect *expectation `toml:"expect"`

	at     place
	after  settings.Duration
	stubs  map[string]stub
	sender string // From's bare address
	files  []sandbox.File
	saved  []byte
}

// anyone, as a sender, is someone whom the settings allow. A scenario with it needs no edit when the domain changes.
const anyone = "{anyone}"

// commands are those that a scenario may run: all that look at jobs or change them.
var commands = []string{
	"submit", "retry", "skip", "cancel", "edit", "reassign", "pause", "resume",
	"status", "jobs", "job", "mails", "report", "outbox", "ignored", "forget",
}

// events are those of the notices that can be answered or expected.
var events = []string{
	notice.Received, notice.Started, notice.Completed, notice.Rejected, notice.Failed, notice.Cancelled, notice.Status,
	notice.Approval, notice.Task, notice.Question, notice.Answer, notice.Withdrawn, notice.Help, notice.Alert, notice.Message,
}

func (t *turn) isMail() bool { return t.From != "" || t.Saved != "" }

func (t *turn) prepare(at place, s *settings.Settings) {
	t.at = at
	if t.After != "" {
		err := t.after.UnmarshalText([]byte(t.After))
		at.need(err == nil, "after", "%v", err)
	}
	t.stubs = readStubs(at, s, t.Stub)
	at.need(s.Mailbox(t.Mailbox) != nil, "mailbox", "the settings have none called %q", t.Mailbox)
	if t.Expect != nil {
		t.Expect.prepare(at, s)
	}

	hasEnvelope := t.From != "" || t.To != nil || t.Cc != nil || t.Subject != "" || t.Files != nil || t.Reply != ""
	hasContent := t.Text != "" || t.Headers != nil
	switch {
	case t.Run != nil:
		at.need(!hasEnvelope && !hasContent && t.Saved+t.API == "", "run", "it stands in for a mail: give it a [[mail]] of its own")
		at.need(len(t.Run) > 0 && slices.Contains(commands, t.Run[0]), "run", "begin with one of %s", strings.Join(commands, ", "))
	case t.API != "":
		at.need(!hasEnvelope && t.Saved == "", "api", "it goes with text, which is the JSON to post, and headers")
		hasToken := func(a *settings.Access) bool { return a.Name == t.API && a.HasToken() }
		at.need(slices.ContainsFunc(s.Access, hasToken), "api", "no [[access]] block with a token is called %q", t.API)
	case t.Saved != "":
		at.need(!hasEnvelope && !hasContent, "saved", "it is a whole mail: remove from, subject, text and the like")
		t.saved = at.files("saved", t.Saved)[0].Data
	case hasEnvelope || hasContent || t.After == "":
		t.prepareMail(at, s)
	}
}

func (t *turn) prepareMail(at place, s *settings.Settings) {
	if t.From == anyone {
		t.From = someone(s)
	}
	from, err := mail.ParseAddress(t.From)
	at.need(err == nil, "from", `give the sender, as in from = "aiko@example.com"`)
	if err == nil {
		t.sender = strings.ToLower(from.Address)
	}
	for key, addresses := range map[string]any{"to": t.To, "cc": t.Cc} {
		for _, address := range list(addresses) {
			_, err := mail.ParseAddress(address)
			at.need(err == nil, key, "%q is not an address", address)
		}
	}
	at.need(t.Reply == "" || slices.Contains(events, t.Reply), "reply", "%q is not a notice: choose among %s", t.Reply, strings.Join(events, ", "))
	t.files = at.files("files", t.Files...)
}

// draft is the turn's mail. answered is the notice that it replies to, if it does.
func (t *turn) draft(answered sandbox.Mail) sandbox.Draft {
	var d sandbox.Draft
	if t.Reply != "" {
		d = answered.Reply("")
	}
	d.From = t.From
	d.Cc = list(t.Cc)
	d.Mailbox = t.Mailbox
	d.Text = t.Text
	d.Files = t.files
	d.Headers = t.Headers
	if t.To != nil {
		d.To = list(t.To)
	}
	if t.Subject != "" {
		d.Subject = t.Subject
	}
	return d
}
