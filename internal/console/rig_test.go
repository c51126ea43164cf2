package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/worker"
)

const (
	token = "0123456789abcdef0123456789abcdef"
	aiko  = "aiko@example.com"

	config = `
address = "robot@example.com"
admins = ["ops@example.com"]
slots = 2
redis.url = "redis://%s"
senders = {allow = ["*@example.com"], verify = "none"}
%s

[[process]]
name = "pay"
step = [{name = "prepare", function = "pass"}, {name = "transfer", function = "fail"}]

[[process]]
name = "ask"
step = [{name = "boss", approvers = ["boss@example.com"]}]

[[process]]
name = "rows"
function = "pass"
per_row = true
column = [{name = "n", type = "integer", required = true}]
`
)

// rig is a console, and the queue that it shows.
type rig struct {
	testing.TB
	engine.Engine
	url, redis string
}

func newRig(t testing.TB, extra string) *rig {
	redis := testbed.Redis(t)
	r := &rig{TB: t, redis: redis.Addr}
	r.Settings = r.load(redis.Addr, extra)
	var err error
	r.Queue, err = r.Settings.Queue(t.Context())
	r.must(err)
	t.Cleanup(func() { r.Queue.Close() })
	return r
}

func started(t testing.TB) *rig {
	r := newRig(t, "")
	r.serve(r.Settings)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) load(redis, extra string) *settings.Settings {
	path := filepath.Join(r.TempDir(), "mailrun.toml")
	r.must(os.WriteFile(path, fmt.Appendf(nil, config, redis, extra), 0o600))
	s, err := settings.Load(path)
	r.must(err)
	return s
}

func (r *rig) serve(s *settings.Settings) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	r.url = "http://" + listener.Addr().String()
	ended := make(chan error)
	go func() { ended <- Serve(r.Context(), listener, Options{Settings: s, Token: token}) }()
	r.Cleanup(func() { r.must(<-ended) })
}

func (r *rig) entry(process, from, subject string, files ...engine.Attachment) queue.Entry {
	request := engine.Request{ID: engine.NewID(), From: from, Subject: subject, Text: subject, Process: r.Settings.Process(process), Files: files}
	var err error
	request.Checked, err = engine.Check(r.Settings, request.Process, nil, files)
	r.must(err)
	entry, err := r.Entry(r.Context(), request)
	r.must(err)
	return entry
}

func (r *rig) add(entries ...queue.Entry) {
	_, err := r.Queue.Add(r.Context(), "test", entries...)
	r.must(err)
}

// run submits a job, lets a worker take it as far as it goes, and returns its page's path.
func (r *rig) run(process, subject string, files ...engine.Attachment) string {
	entry := r.entry(process, aiko, subject, files...)
	r.add(entry)
	r.work()
	return "/jobs/" + entry.Job.ID
}

func (r *rig) work() {
	r.must(worker.Run(r.Context(), worker.Options{Config: r.Settings.Path, Steps: map[string]worker.Step{
		"pass": func(_ context.Context, job worker.Job) (string, error) {
			return "made <b>it</b>", os.WriteFile(filepath.Join(job.Output, "out.svg"), []byte("<svg/>"), 0o600)
		},
		"fail": func(_ context.Context, job worker.Job) (string, error) {
			fmt.Fprintln(job.Log, "dialled <bank>")
			return "", errors.New("the <bank> is closed")
		},
	}}))
}

func (r *rig) job(path string) *engine.Job {
	j, err := r.Job(r.Context(), strings.TrimPrefix(path, "/jobs/"))
	r.must(err)
	return j
}

func file(name, content string) engine.Attachment {
	return engine.Attachment{Name: name, Size: int64(len(content)), Open: func() (io.Reader, error) { return strings.NewReader(content), nil }}
}

type answer struct {
	testing.TB
	status int
	header http.Header
	body   string
}

// send makes one request with just these headers, given as names and values, and follows no redirect.
func (r *rig) send(method, path string, form url.Values, headers ...string) answer {
	r.Helper()
	request, err := http.NewRequestWithContext(r.Context(), method, r.url+path, strings.NewReader(form.Encode()))
	r.must(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	r.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	r.must(err)
	return answer{r.TB, response.StatusCode, response.Header, string(body)}
}

func (r *rig) get(path string) answer {
	r.Helper()
	return r.send(http.MethodGet, path, nil, "Authorization", "Bearer "+token)
}

func (r *rig) post(path string, version int) answer {
	r.Helper()
	return r.send(http.MethodPost, path, url.Values{"version": {strconv.Itoa(version)}}, "Authorization", "Bearer "+token)
}

func (a answer) is(status int, texts ...string) answer {
	a.Helper()
	if a.status != status {
		a.Fatalf("got %d, want %d:\n%s", a.status, status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.Fatalf("%q is not in:\n%s", text, a.body)
		}
	}
	return a
}

func (a answer) lacks(texts ...string) {
	a.Helper()
	for _, text := range texts {
		if strings.Contains(a.body, text) {
			a.Fatalf("%q is in:\n%s", text, a.body)
		}
	}
}
