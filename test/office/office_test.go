// Package office_test runs the three stages together, in this process, as an office would meet them.
package office_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-message/mail"
	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/mailer"
	"github.com/mailrun/mailrun/worker"
)

const (
	aiko = "aiko@example.com"
	ken  = "ken@example.com"
	boss = "boss@example.com"
	cfo  = "cfo@example.com"
	ops  = "ops@example.com"
)

type office struct {
	engine.Engine
	t     *testing.T
	ctx   context.Context
	dir   string
	imap  *testbed.IMAPServer
	smtp  *testbed.SMTPServer
	store *testbed.RedisServer
	redis *redis.Client
	steps map[string]worker.Step

	mu  sync.Mutex
	ran []string
	// broken names the steps that fail for now.
	broken map[string]bool
}

// open starts an office. Its settings end in the given text; text before a line of dashes goes at the top.
// The function "do" notes its step and the amount, and fails while the step is broken.
func open(t *testing.T, text string) *office {
	t.Parallel()
	o := &office{t: t, ctx: t.Context(), dir: t.TempDir(), imap: testbed.IMAP(t), smtp: testbed.SMTP(t), store: testbed.Redis(t), broken: map[string]bool{}}
	o.redis = redis.NewClient(&redis.Options{Addr: o.store.Addr})
	t.Cleanup(func() { _ = o.redis.Close() })
	o.steps = map[string]worker.Step{"do": func(_ context.Context, job worker.Job) (string, error) {
		line := strings.TrimSpace(job.Step + " " + job.Params["amount"] + job.Params["code"])
		if o.isBroken(job.Step) || o.isBroken(line) {
			_, _ = io.WriteString(job.Log, "stack trace\n")
			return "", fmt.Errorf("%s is broken", job.Step)
		}
		o.note(line)
		return "did " + line, nil
	}}
	o.configure(text)
	return o
}

func (o *office) configure(text string) {
	top, rest, split := strings.Cut(text, "---\n")
	if !split {
		top, rest = "", text
	}
	senders := "[senders]\nallow = [\"*@example.com\"]\nverify = \"none\"\n"
	if strings.Contains(rest, "[senders]") {
		senders = ""
	}
	imap, smtp := o.imap.Account, o.smtp.Account
	o.write("mailrun.toml", fmt.Sprintf(`address = "Robot <robot@example.com>"
admins = [%q]
%s
redis.url = %q
smtp = { host = %q, port = %d, tls = "none" }
imap = { host = %q, port = %d, tls = "none", username = %q, password_file = %q, poll = "50ms" }
%s%s`, ops, top, o.store.URL, smtp.Host, smtp.Port, imap.Host, imap.Port, imap.Username, imap.PasswordFile, senders, rest))
	var err error
	o.Settings, err = settings.Load(o.config())
	o.must(err)
	q, err := o.Settings.Queue(o.ctx)
	o.must(err)
	o.t.Cleanup(func() { _ = q.Close() })
	o.Queue = q
}

func (o *office) config() string { return filepath.Join(o.dir, "mailrun.toml") }

func (o *office) write(name, text string) {
	o.must(os.WriteFile(filepath.Join(o.dir, name), []byte(text), 0o700))
}

func (o *office) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(o.dir, name))
	return string(data)
}

// script writes a program for `command = ["/bin/sh", name]`.
func (o *office) script(name, body string) {
	if runtime.GOOS == "windows" {
		o.t.Skip("needs /bin/sh")
	}
	o.write(name, body+"\n")
}

func (o *office) must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

func (o *office) note(line string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ran = append(o.ran, line)
}

func (o *office) lines() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.ran)
}

func (o *office) isBroken(step string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.broken[step]
}

func (o *office) setBroken(step string, broken bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.broken[step] = broken
}

func (o *office) dispatch() error {
	return dispatcher.Run(o.ctx, dispatcher.Options{Config: o.config()})
}
func (o *office) work() error { return o.workOn() }
func (o *office) workOn(tags ...string) error {
	return worker.Run(o.ctx, worker.Options{Config: o.config(), Steps: o.steps, Tags: tags})
}
func (o *office) send() error { return mailer.Run(o.ctx, mailer.Options{Config: o.config()}) }

// tick is one minute of cron.
func (o *office) tick() {
	o.t.Helper()
	o.must(o.dispatch())
	o.must(o.work())
	o.must(o.send())
}

// background runs a stage until the returned function is called, which waits for it.
func (o *office) background(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(o.ctx)
	ended := make(chan error, 1)
	go func() { ended <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			o.t.Error(err)
		}
	})
	o.t.Cleanup(stop)
	return stop
}

func (o *office) follow(ctx context.Context) error {
	return worker.Run(ctx, worker.Options{Config: o.config(), Steps: o.steps, Follow: true})
}

func (o *office) waitFor(what string, holds func() bool) {
	o.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			o.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// backdate makes everything in one of the sets of deadlines due.
func (o *office) backdate(set string) {
	for _, id := range o.redis.ZRange(o.ctx, "{mailrun}:"+set, 0, -1).Val() {
		o.must(o.redis.ZAdd(o.ctx, "{mailrun}:"+set, redis.Z{Score: 1, Member: id}).Err())
	}
}

func (o *office) jobs(filter queue.Filter) (jobs []*engine.Job) {
	o.must(o.Queue.Each(o.ctx, filter, func(j *queue.Job) error { jobs = append(jobs, o.Wrap(j)); return nil }))
	return jobs
}

func (o *office) states() (states []string) {
	for _, j := range o.jobs(queue.Filter{}) {
		states = append(states, string(j.State))
	}
	return states
}

// job is the oldest job.
func (o *office) job() *engine.Job { return o.jobs(queue.Filter{})[0] }

func (o *office) order() engine.Order { return engine.Order{ID: o.job().ID, By: "tester"} }

func (o *office) steered(_ *engine.Job, err error) { o.t.Helper(); o.must(err) }

func (o *office) equal(got []string, want ...string) {
	o.t.Helper()
	if len(got)+len(want) > 0 && !slices.Equal(got, want) {
		o.t.Fatalf("-want +got:\n%s", cmp.Diff(want, got))
	}
}

func (o *office) contains(text string, parts ...string) {
	o.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			o.t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

func (o *office) refused(cause string) func(*engine.Job, error) {
	return func(_ *engine.Job, err error) {
		o.t.Helper()
		o.contains(fmt.Sprint(err), cause)
	}
}

// letter is a mail to the robot.
type letter struct {
	from, subject, text string
	headers             map[string]string
	files               map[string]string
}

func (l letter) bytes() []byte {
	var header mail.Header
	header.Set("From", l.from)
	header.SetSubject(l.subject)
	header.SetDate(time.Now())
	header.SetMessageID(queue.NewID() + "@example.com")
	for name, value := range l.headers {
		header.Set(name, value)
	}
	var raw bytes.Buffer
	parts, _ := mail.CreateWriter(&raw, header)
	var inline mail.InlineHeader
	inline.Set("Content-Type", "text/plain; charset=utf-8")
	part, _ := parts.CreateSingleInline(inline)
	_, _ = io.WriteString(part, l.text)
	_ = part.Close()
	for name, content := range l.files {
		var attachment mail.AttachmentHeader
		attachment.Set("Content-Type", "application/octet-stream")
		attachment.SetFilename(name)
		part, _ = parts.CreateAttachment(attachment)
		_, _ = io.WriteString(part, content)
		_ = part.Close()
	}
	_ = parts.Close()
	return raw.Bytes()
}

func (o *office) deliver(letters ...letter) {
	for _, l := range letters {
		o.imap.Deliver(l.bytes())
	}
}

// ask mails the robot as Aiko, and lets a minute pass.
func (o *office) ask(subject, text string, files ...string) {
	o.t.Helper()
	o.deliver(letter{from: aiko, subject: subject, text: text, files: named(files)})
	o.tick()
}

// named makes files of names and contents in turn.
func named(files []string) map[string]string {
	byName := map[string]string{}
	for pair := range slices.Chunk(files, 2) {
		byName[pair[0]] = pair[1]
	}
	return byName
}

// sent is a notice as its reader sees it.
type sent struct {
	to, event, job, id, subject, text string
	files                             map[string]string
}

func (o *office) notices(to string) (notices []sent) {
	for _, message := range o.smtp.Sent() {
		if message.To[0] != to {
			continue
		}
		reader, err := mail.CreateReader(bytes.NewReader(message.Raw))
		o.must(err)
		h := reader.Header
		n := sent{to: to, event: h.Get("X-Mailrun-Event"), job: h.Get("X-Mailrun-Job"), id: h.Get("Message-Id"), files: map[string]string{}}
		n.subject, _ = h.Subject()
		for part, err := reader.NextPart(); err == nil; part, err = reader.NextPart() {
			body, _ := io.ReadAll(part.Body)
			if attachment, ok := part.Header.(*mail.AttachmentHeader); ok {
				name, _ := attachment.Filename()
				n.files[name] = string(body)
			} else if n.text == "" {
				n.text = strings.ReplaceAll(string(body), "\r\n", "\n")
			}
		}
		notices = append(notices, n)
	}
	return notices
}

func (o *office) events(to string) (events []string) {
	for _, n := range o.notices(to) {
		events = append(events, n.event)
	}
	return events
}

func (o *office) last(to, event string) sent {
	o.t.Helper()
	for _, n := range slices.Backward(o.notices(to)) {
		if n.event == event {
			return n
		}
	}
	o.t.Fatalf("%s got no %s, only %v", to, event, o.events(to))
	return sent{}
}

// reply is what a mail program makes of an answer: threaded, with the notice quoted.
func (n sent) reply(text string, files ...string) letter {
	return letter{
		from: n.to, subject: "Re: " + n.subject, headers: map[string]string{"In-Reply-To": n.id, "References": n.id}, files: named(files),
		text: text + "\n\nOn Fri, 25 Dec 2026 at 09:00, Robot <robot@example.com> wrote:\n> " + strings.ReplaceAll(n.text, "\n", "\n> "),
	}
}

// answer replies to someone's last notice of an event, and lets a minute pass.
func (o *office) answer(who, event, text string, files ...string) {
	o.t.Helper()
	o.deliver(o.last(who, event).reply(text, files...))
	o.tick()
}
