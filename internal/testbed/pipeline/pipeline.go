// Package pipeline takes mail through the three stages, for tests of steps and of the examples.
package pipeline

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/emersion/go-message/mail"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/mailer"
	"github.com/mailrun/mailrun/worker"
)

// Requester sends every mail.
const Requester = "aiko@example.com"

// A Robot is a folder with settings, and servers of its own.
type Robot struct {
	Dir, Config string

	t    testing.TB
	imap *testbed.IMAPServer
	smtp *testbed.SMTPServer
}

// A File is an attachment.
type File struct{ Name, Content string }

// New writes settings that end in text. The folder's name has a space and Japanese in it.
func New(t testing.TB, text string) *Robot {
	t.Helper()
	r := &Robot{Dir: filepath.Join(t.TempDir(), "経理 robot"), t: t, imap: testbed.IMAP(t), smtp: testbed.SMTP(t)}
	r.Config = filepath.Join(r.Dir, "mailrun.toml")
	r.Write("password", testbed.Password)
	r.Write("mailrun.toml", fmt.Sprintf(`address = "robot@example.com"
admins = ["ops@example.com"]
redis.url = %q
imap = { host = "127.0.0.1", port = %d, tls = "none", username = %q, password_file = "password" }
smtp = { host = "127.0.0.1", port = %d, tls = "none" }
senders = { allow = ["*@example.com"], verify = "none" }
%s`, testbed.Redis(t).URL, r.imap.Account.Port, testbed.Username, r.smtp.Account.Port, text))
	return r
}

func (r *Robot) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Write makes a file in the robot's folder, which may be run.
func (r *Robot) Write(name, content string) {
	r.t.Helper()
	path := filepath.Join(r.Dir, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, []byte(content), 0o700))
}

// Copy puts files of the project in the robot's folder.
func (r *Robot) Copy(paths ...string) {
	r.t.Helper()
	for _, path := range paths {
		content, err := os.ReadFile(path)
		r.must(err)
		r.Write(filepath.Base(path), string(content))
	}
}

// Read returns a file of the robot's folder with LF line ends and none at its end, or "" if there is none.
func (r *Robot) Read(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.Dir, name))
	return strings.TrimSpace(strings.ReplaceAll(string(content), "\r\n", "\n"))
}

// Mail sends the robot a request, and dispatches it.
func (r *Robot) Mail(subject, text string, files ...File) {
	r.t.Helper()
	raw := fmt.Appendf(nil, "From: Aiko Sato <%s>\r\nTo: robot@example.com\r\nSubject: %s\r\nContent-Type: multipart/mixed; boundary=b\r\n", Requester, subject)
	part := func(headers, content string) {
		raw = fmt.Appendf(raw, "\r\n--b\r\n%s\r\nContent-Transfer-Encoding: base64\r\n\r\n%s", headers, base64.StdEncoding.EncodeToString([]byte(content)))
	}
	part("Content-Type: text/plain; charset=utf-8", text)
	for _, file := range files {
		part(fmt.Sprintf("Content-Type: application/octet-stream\r\nContent-Disposition: attachment; filename=%q", file.Name), file.Content)
	}
	r.imap.Deliver(append(raw, "\r\n--b--\r\n"...))
	r.must(dispatcher.Run(r.t.Context(), dispatcher.Options{Config: r.Config}))
}

// Work runs a worker until it is idle.
func (r *Robot) Work(options worker.Options) {
	r.t.Helper()
	options.Config = r.Config
	r.must(worker.Run(r.t.Context(), options))
}

// Ask mails a request, works on it, and returns its job.
func (r *Robot) Ask(subject, text string, files ...File) *queue.Job {
	r.t.Helper()
	r.Mail(subject, text, files...)
	r.Work(worker.Options{})
	return r.Job()
}

// Jobs lists the jobs, oldest first, or with a parent its rows.
func (r *Robot) Jobs(parent string) (jobs []*queue.Job) {
	r.t.Helper()
	s, err := settings.Load(r.Config)
	r.must(err)
	q, err := s.Queue(r.t.Context())
	r.must(err)
	defer q.Close()
	r.must(q.Each(r.t.Context(), queue.Filter{Parent: parent}, func(job *queue.Job) error {
		jobs = append(jobs, job)
		return nil
	}))
	return jobs
}

// Job returns the latest job.
func (r *Robot) Job() *queue.Job {
	r.t.Helper()
	jobs := r.Jobs("")
	if len(jobs) == 0 {
		r.t.Fatal("there is no job")
	}
	return jobs[len(jobs)-1]
}

// Outcome puts a job's end on one line, such as "failed/error exit status 3".
func Outcome(job *queue.Job) string {
	return strings.TrimSpace(fmt.Sprintf("%s/%s %s", job.State, job.Failure, job.Reason))
}

// Notice sends the outbox, and returns the plain text and the files of a job's notice of that event.
func (r *Robot) Notice(job *queue.Job, event string) (text string, files map[string]string) {
	r.t.Helper()
	r.must(mailer.Run(r.t.Context(), mailer.Options{Config: r.Config}))
	for _, sent := range r.smtp.Sent() {
		notice, err := mail.CreateReader(bytes.NewReader(sent.Raw))
		r.must(err)
		if notice.Header.Get("X-Mailrun-Event") == event && notice.Header.Get("X-Mailrun-Job") == job.ID {
			return partsOf(notice)
		}
	}
	r.t.Fatalf("no %s notice; the job is %s\n%s", event, Outcome(job), job.Log)
	return "", nil
}

func partsOf(notice *mail.Reader) (text string, files map[string]string) {
	files = map[string]string{}
	for part, err := notice.NextPart(); err == nil; part, err = notice.NextPart() {
		content, _ := io.ReadAll(part.Body)
		if header, attached := part.Header.(*mail.AttachmentHeader); attached {
			name, _ := header.Filename()
			files[name] = string(content)
		} else if text == "" {
			text = string(content)
		}
	}
	return text, files
}

// Contains fails the test unless text has every one of wants.
func Contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}
