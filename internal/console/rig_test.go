package console

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/mailer"
	"github.com/mailrun/mailrun/worker"
)

const (
	token = "0123456789abcdef0123456789abcdef"
	aiko  = "aiko@example.com"
	boss  = "boss@example.com"

	withRecords = `records = { database = "sqlite:records.db", files = "records" }`
)

var (
	//go:embed testdata/office.toml
	officeSettings string
	//go:embed testdata/people.csv
	officePeople string
)

// tokenOf returns the token of an [[access]] block.
func tokenOf(name string) string { return name + "-" + token }

// rig is a console, and the office that it shows.
type rig struct {
	testing.TB
	engine.Engine
	url, redis, dir string
	smtp            *testbed.SMTPServer
	issuer          *embedded.Issuer

	// erpIsDown fails the function "post". It then crashes on a job or row with the value 13, whose outcome is unknown.
	erpIsDown atomic.Bool
}

// newRig makes an office with some more top-level settings. Nothing serves it yet.
func newRig(t testing.TB, extra string) *rig {
	r := &rig{TB: t, redis: testbed.Redis(t).Addr, dir: t.TempDir(), smtp: testbed.SMTP(t)}
	var err error
	r.issuer, err = embedded.StartIssuer(accounts()...)
	r.must(err)
	t.Cleanup(r.issuer.Close)
	r.write("client.secret", r.issuer.ClientSecret)
	r.write("people.csv", officePeople)
	for _, name := range []string{"erp", "shop", "viewer", "operator", "hr"} {
		r.write(name+".token", tokenOf(name)+"\n")
	}
	r.Settings = r.load("mailrun.toml", r.redis, extra)
	r.Queue, err = r.Settings.Queue(t.Context())
	r.must(err)
	t.Cleanup(func() { r.Queue.Close() })
	return r
}

func started(t testing.TB, extra ...string) *rig {
	r := newRig(t, strings.Join(extra, "\n"))
	r.serve(r.Settings)
	return r
}

// withAndWithoutRecords runs a test on both kinds of office.
func withAndWithoutRecords(t *testing.T, test func(*rig)) {
	t.Run("redis", func(t *testing.T) { test(started(t)) })
	t.Run("records", func(t *testing.T) { test(started(t, withRecords)) })
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(name, content string) {
	r.must(os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600))
}

// rewrite edits one of the office's files.
func (r *rig) rewrite(name, old, replacement string) {
	content, err := os.ReadFile(filepath.Join(r.dir, name))
	r.must(err)
	r.write(name, strings.Replace(string(content), old, replacement, 1))
}

func (r *rig) load(name, redis, extra string) *settings.Settings {
	const servers = `redis.url = "redis://%s"
smtp = { host = "127.0.0.1", port = %d, tls = "none" }
oidc = { issuer = %q, client_id = %q, client_secret_file = "client.secret" }
%s
`
	r.write(name, fmt.Sprintf(servers, redis, r.smtp.Account.Port, r.issuer.URL, r.issuer.ClientID, extra)+officeSettings)
	s, err := settings.Load(filepath.Join(r.dir, name))
	r.must(err)
	return s
}

// reload reads the settings again, after a rewrite.
func (r *rig) reload() {
	var err error
	r.Settings, err = settings.Load(r.Settings.Path)
	r.must(err)
}

func (r *rig) serve(s *settings.Settings) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	r.url = "http://" + listener.Addr().String()
	ended := make(chan error)
	go func() { ended <- Serve(r.Context(), listener, Options{Settings: s, Token: token}) }()
	r.Cleanup(func() { r.must(<-ended) })
}

// entry makes a request. Its subject may end in lines of values, as "amount: 5".
func (r *rig) entry(process, from, subject string, files ...engine.Attachment) queue.Entry {
	subject, text, _ := strings.Cut(subject, "\n")
	var given []value.Pair
	for line := range strings.Lines(text) {
		name, typed, _ := strings.Cut(strings.TrimSpace(line), ": ")
		given = append(given, value.Pair{Name: name, Value: typed})
	}
	request := engine.Request{ID: queue.NewID(), From: from, Subject: subject, Text: text, Process: r.Settings.Process(process), Files: files}
	var err error
	request.Checked, err = engine.Check(r.Context(), r.Settings, request.Process, given, files)
	r.must(err)
	entry, err := r.Entry(r.Context(), request)
	r.must(err)
	return entry
}

func (r *rig) add(entries ...queue.Entry) {
	_, err := r.Queue.Add(r.Context(), "test", entries...)
	r.must(err)
}

// submit queues a job of Aiko's, and returns its page's path.
func (r *rig) submit(process, subject string, files ...engine.Attachment) string {
	entry := r.entry(process, aiko, subject, files...)
	r.add(entry)
	return "/jobs/" + entry.Job.ID
}

// run submits a job, and lets a worker take it as far as it goes.
func (r *rig) run(process, subject string, files ...engine.Attachment) string {
	path := r.submit(process, subject, files...)
	r.work()
	return path
}

func (r *rig) work(tags ...string) {
	quiet := zerolog.New(io.Discard).WithContext(r.Context())
	r.must(worker.Run(quiet, worker.Options{Config: r.Settings.Path, Tags: tags, Steps: map[string]worker.Step{
		"pass": func(_ context.Context, job worker.Job) (string, error) {
			return "made <b>it</b>", os.WriteFile(filepath.Join(job.Output, "out.svg"), []byte("<svg/>"), 0o600)
		},
		"fail": func(_ context.Context, job worker.Job) (string, error) {
			fmt.Fprintln(job.Log, "dialled <bank>")
			return "", errors.New("the <bank> is closed")
		},
		"post": r.postToERP,
	}}))
}

func (r *rig) postToERP(_ context.Context, job worker.Job) (string, error) {
	if r.erpIsDown.Load() {
		if job.Params["n"] == "13" || job.Params["amount"] == "13" {
			runtime.Goexit()
		}
		fmt.Fprintln(job.Log, "the ERP is locked for maintenance")
		return "", errors.New("exit status 1")
	}
	if job.Process == "order" {
		return "Ordered.", job.Set("voucher", "V-1")
	}
	return "Posted.", nil
}

// deliver sends the outbox, and writes the records.
func (r *rig) deliver() { r.must(mailer.Run(r.Context(), mailer.Options{Config: r.Settings.Path})) }

// until runs the stages until something holds.
func (r *rig) until(what string, holds func() bool) {
	testbed.Await(r.TB, what, func() bool {
		r.work()
		r.deliver()
		return holds()
	})
}

// reply answers a job's latest notice, which may be a request for approval or a question.
func (r *rig) reply(path, from, text string) {
	j := r.job(path)
	ref := notice.Ref{Job: j.ID, Notice: "n"}
	if j.Progress.Ask != nil && from != j.From {
		ref.Token = j.Progress.Ask.Token
	} else if questions := j.Progress.Questions; len(questions) > 0 {
		ref.Token = questions[len(questions)-1].Token
	}
	reply := engine.Reply{ID: queue.NewID(), From: from, Text: text, Written: text, Ref: ref, Arrived: time.Now(), Allowed: true}
	_, err := r.HandleReply(r.Context(), reply)
	r.must(err)
}

func (r *rig) job(path string) *engine.Job {
	r.Helper()
	j, err := r.Job(r.Context(), strings.TrimPrefix(path, "/jobs/"))
	r.must(err)
	return j
}

func (r *rig) wantState(path string, want queue.State) {
	r.Helper()
	if j := r.job(path); j.State != want {
		r.Fatalf("%s is %s, not %s: %s", path, j.State, want, j.Reason)
	}
}

func (r *rig) notices(dead bool) []queue.Notice {
	notices, err := r.Queue.Notices(r.Context(), dead, 0)
	r.must(err)
	return notices
}

func file(name, content string) engine.Attachment {
	return engine.Attachment{Name: name, Size: int64(len(content)), Open: func() (io.Reader, error) { return strings.NewReader(content), nil }}
}
