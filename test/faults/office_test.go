//go:build linux

package faults

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-message/mail"
)

// The kinds of request, which are also the processes' names.
const (
	single   = "single"   // one step
	report   = "report"   // three steps that pass a file along; only the first is repeatable
	purchase = "purchase" // a step, an approval, a step
	batch    = "batch"    // a step for each row, and one after them
)

var kinds = []string{single, report, purchase, batch}

const processes = `
[[process]]
name = "single"
subjects = ["single"]
slots = 4
step = [{name = "book", command = ["sh", "step.sh"]}]

[[process]]
name = "report"
subjects = ["report"]
slots = 4
step = [
  {name = "copy", command = ["sh", "step.sh"], repeatable = true, attempts = 20, retry_delay = "10ms"},
  {name = "stamp", command = ["sh", "step.sh"]},
  {name = "book", command = ["sh", "step.sh"]},
]

[[process]]
name = "purchase"
subjects = ["purchase"]
slots = 4
step = [
  {name = "draft", command = ["sh", "step.sh"]},
  {name = "approve", approvers = ["boss@example.com"]},
  {name = "pay", command = ["sh", "step.sh"]},
]

[[process]]
name = "batch"
subjects = ["batch"]
slots = 4
column = [{name = "item", required = true}]
step = [
  {name = "row", command = ["sh", "step.sh"], per_row = true},
  {name = "total", command = ["sh", "step.sh"]},
]
`

const (
	repeatable = "copy"
	stamp      = "stamped"
	boss       = "boss@example.com"
	admin      = "ops@example.com"
)

// stepScript logs its start first of all. That log, not mailrun's own record, is what the verdict goes by.
const stepScript = `set -e
echo "$MAILRUN_JOB $MAILRUN_STEP" >> ran
%s
case $MAILRUN_STEP in
copy) cp "$MAILRUN_INPUT/scan.bin" "$MAILRUN_OUTPUT/" ;;
stamp) printf stamped >> "$MAILRUN_OUTPUT/scan.bin" ;;
esac
`

// gate is a hook that holds every step until the test opens it.
const gate = `until [ -e open ]; do sleep 0.02; done`

// office is the people's side: what they have mailed, and what they have got.
type office struct {
	requests []request
	letters  []letter
	// forgotten is how many of the letters the verdict leaves out.
	forgotten int
	// approved has the boss's answers, by job.
	approved map[string]bool
	mailed   int
}

type request struct {
	kind, from, subject string
	file                []byte
	rows                int
}

// A letter is a notice as it arrived.
type letter struct {
	to, id, job, event, subject, text string
	files                             map[string][]byte
}

// ask mails a request of each kind given.
func (r *rig) ask(kinds ...string) {
	for _, kind := range kinds {
		r.askSized(kind, map[string]int{report: 1 + r.dice.IntN(20<<10), batch: 2 + r.dice.IntN(4), robot: 3}[kind])
	}
}

// askAny mails n requests of the usual mix.
func (r *rig) askAny(n int) {
	mix := []string{single, single, single, single, report, report, purchase, purchase, batch}
	for range n {
		r.ask(mix[r.dice.IntN(len(mix))])
	}
}

// askSized mails a report of size bytes, or a batch of size rows.
func (r *rig) askSized(kind string, size int) {
	q := request{kind: kind, from: fmt.Sprintf("clerk%d@example.com", r.dice.IntN(10)), subject: fmt.Sprintf("%s #%d", kind, len(r.requests))}
	name := ""
	switch kind {
	case report:
		name, q.file = "scan.bin", make([]byte, size)
		for i := range q.file {
			q.file[i] = byte(r.dice.Uint32())
		}
	case batch, robot:
		name, q.rows, q.file = "items.csv", size, []byte("item\r\n")
		for row := range size {
			q.file = fmt.Appendf(q.file, "%s\r\n", q.item(row+2)) // below the header
		}
	}
	r.requests = append(r.requests, q)
	r.mail(map[string]string{"From": q.from, "Subject": q.subject}, "Please.", name, q.file)
}

func (q request) item(row int) string { return q.subject + "/" + strconv.Itoa(row) }

func (r *rig) mail(fields map[string]string, text, fileName string, file []byte) {
	var header mail.Header
	for name, value := range fields {
		header.SetText(name, value)
	}
	r.mailed++
	header.Set("To", "robot@example.com")
	header.SetDate(time.Now())
	header.SetMessageID(strconv.Itoa(r.mailed) + "@example.com")
	var raw bytes.Buffer
	writer, err := mail.CreateWriter(&raw, header)
	must(r, err)
	fill := func(part io.WriteCloser, err error, content []byte) {
		must(r, err)
		_, _ = part.Write(content) // to memory
		must(r, part.Close())
	}
	var plain mail.InlineHeader
	plain.Set("Content-Type", "text/plain; charset=utf-8")
	part, err := writer.CreateSingleInline(plain)
	fill(part, err, []byte(text))
	if fileName != "" {
		var attached mail.AttachmentHeader
		attached.Set("Content-Type", "application/octet-stream")
		attached.SetFilename(fileName)
		part, err = writer.CreateAttachment(attached)
		fill(part, err, file)
	}
	must(r, writer.Close())
	r.mailbox.Deliver(raw.Bytes())
}

// answer reads the new notices. The boss replies to each request for approval once, and turns down one in five.
func (r *rig) answer() {
	if r.approved == nil {
		r.approved = map[string]bool{}
	}
	for _, sent := range r.sent()[len(r.letters):] {
		l := r.read(sent.Raw)
		l.to = sent.To[0]
		// By Message-ID, not by job: a failover may forget a request that was mailed, and it is then made afresh.
		fresh := l.event == "approval" && !slices.ContainsFunc(r.letters, func(old letter) bool { return old.id == l.id })
		if r.letters = append(r.letters, l); fresh {
			_, number, _ := strings.Cut(l.subject, purchase+" #")
			r.approved[l.job] = dice(strings.Fields(number)[0]).IntN(5) > 0
			word := map[bool]string{true: "approve", false: "reject\r\nToo dear."}[r.approved[l.job]]
			r.mail(map[string]string{"From": boss, "Subject": "Re: " + l.subject, "In-Reply-To": l.id}, word, "", nil)
		}
	}
}

func (r *rig) read(raw []byte) letter {
	reader, err := mail.CreateReader(bytes.NewReader(raw))
	must(r, err)
	h := reader.Header
	l := letter{id: h.Get("Message-ID"), job: h.Get("X-Mailrun-Job"), event: h.Get("X-Mailrun-Event"), files: map[string][]byte{}}
	l.subject, _ = h.Subject()
	for part, err := reader.NextPart(); err != io.EOF; part, err = reader.NextPart() { //nolint:errorlint // a wrapped EOF is a mail cut short
		must(r, err)
		content, err := io.ReadAll(part.Body)
		must(r, err)
		if attached, ok := part.Header.(*mail.AttachmentHeader); ok {
			name, _ := attached.Filename()
			l.files[name] = content
		} else if l.text == "" {
			l.text = string(content)
		}
	}
	return l
}
