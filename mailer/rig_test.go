package mailer

import (
	"bytes"
	"context"
	"fmt"
	"net/mail"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/render"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
)

const (
	aiko = "aiko@example.com"
	ken  = "ken@example.com"
	ops  = "ops@example.com"
)

var threeEvents = []string{notice.Received, notice.Started, notice.Completed}

// A rig is a mailer's settings and servers. It reaches each server through a proxy that can fail.
type rig struct {
	t           testing.TB
	config      string
	q           *queue.Queue
	smtp        *embedded.SMTP
	line, redis *testbed.FaultProxy
	log         bytes.Buffer
}

// newRig adds top and smtp to those parts of the settings.
func newRig(t testing.TB, server *embedded.SMTP, top, smtp string) *rig {
	t.Helper()
	redis := testbed.Redis(t)
	r := &rig{
		t: t, config: filepath.Join(t.TempDir(), "mailrun.toml"), smtp: server,
		line: testbed.Proxy(t, server.Addr), redis: testbed.Proxy(t, redis.Addr),
	}
	_, port, _ := strings.Cut(r.line.Addr, ":")
	must(t, os.WriteFile(r.config, fmt.Appendf(nil, `
		address = "Robot <robot@example.com>"
		admins = [%q]
		redis.url = "redis://%s"
		senders = { allow = ["*@example.com"], verify = "none" }
		%s
		[smtp]
		host = "127.0.0.1"
		port = %s
		tls = "none"
		%s`, ops, r.redis.Addr, top, port, smtp), 0o600))
	s, err := settings.Load(r.config)
	must(t, err)
	s.Redis.URL = redis.URL
	r.q, err = s.Queue(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = r.q.Close() })
	return r
}

func startSMTP(t testing.TB, options embedded.SMTPOptions) *embedded.SMTP {
	t.Helper()
	server, err := embedded.StartSMTP(options)
	must(t, err)
	t.Cleanup(server.Close)
	return server
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func jobID(n int) string { return fmt.Sprintf("%020x", n) }

func (r *rig) post(notices ...queue.Notice) {
	r.t.Helper()
	_, err := r.q.Add(r.t.Context(), "test", queue.Entry{Notices: notices})
	must(r.t, err)
}

// tell posts one job's notices.
func (r *rig) tell(job int, to string, events ...string) {
	r.t.Helper()
	for _, event := range events {
		r.post(notice.Content{Subject: "pay"}.To(event, jobID(job), to)...)
	}
}

func (r *rig) store(name string, data []byte) queue.File {
	r.t.Helper()
	file, err := r.q.Store(r.t.Context(), name, int64(len(data)), bytes.NewReader(data))
	must(r.t, err)
	return file
}

func (r *rig) run() error {
	logger := zerolog.New(zerolog.SyncWriter(&r.log)).Level(zerolog.InfoLevel)
	return Run(logger.WithContext(r.t.Context()), Options{Config: r.config})
}

// follow runs a mailer that stays up. stop ends its context and returns its error.
func (r *rig) follow() (stop func() error) {
	ctx, cancel := context.WithCancel(r.t.Context())
	ended := make(chan error, 1)
	go func() { ended <- Run(ctx, Options{Config: r.config, Follow: true}) }()
	return func() error {
		cancel()
		return <-ended
	}
}

func (r *rig) outbox(dead bool) []queue.Notice {
	r.t.Helper()
	notices, err := r.q.Notices(r.t.Context(), dead, 0)
	must(r.t, err)
	return notices
}

// revive does what "mailrun outbox retry" does.
func (r *rig) revive() {
	r.t.Helper()
	for _, n := range append(r.outbox(false), r.outbox(true)...) {
		_, err := r.q.Revive(r.t.Context(), n.ID)
		must(r.t, err)
	}
}

func (r *rig) awaitMails(count int) {
	r.t.Helper()
	for changed := r.smtp.Changed(); len(r.smtp.Sent()) < count; changed = r.smtp.Changed() {
		select {
		case <-changed:
		case <-time.After(15 * time.Second):
			r.t.Fatalf("%d mails came, want %d", len(r.smtp.Sent()), count)
		}
	}
}

// awaitEmptyOutbox polls, since Redis gives no signal for it.
func (r *rig) awaitEmptyOutbox() {
	r.t.Helper()
	for began := time.Now(); len(r.outbox(false)) > 0; time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > 15*time.Second {
			r.t.Fatalf("still in the outbox: %+v", r.outbox(false))
		}
	}
}

// headers lists one header of each mail to a recipient, in order.
func (r *rig) headers(to, name string) (values []string) {
	r.t.Helper()
	for _, sent := range r.smtp.Sent() {
		if slices.Contains(sent.To, to) {
			parsed, err := mail.ReadMessage(bytes.NewReader(sent.Raw))
			must(r.t, err)
			values = append(values, parsed.Header.Get(name))
		}
	}
	return values
}

func (r *rig) events(to string) []string { return r.headers(to, "X-Mailrun-Event") }

func (r *rig) lastMail() *parse.Mail {
	r.t.Helper()
	r.awaitMails(1)
	sent := r.smtp.Sent()
	read, err := parse.Read(sent[len(sent)-1].Raw, unicode.UTF8)
	must(r.t, err)
	return read
}

// said counts a command in what the mailers have sent to the SMTP server since the last call.
func (r *rig) said(command string) int {
	return strings.Count(strings.Join(r.line.Requests(), ""), command)
}

// connection returns a connection that no pool runs.
func (r *rig) connection() *connection {
	r.t.Helper()
	s, err := settings.Load(r.config)
	must(r.t, err)
	writer, err := render.New(s)
	must(r.t, err)
	return newPool(newShift(&mailer{s: s, writer: writer}, r.q), s.Mailboxes[0]).newConnection()
}
