package main

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/emersion/go-message/mail"
	"github.com/google/go-cmp/cmp"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/mailer"
	"github.com/mailrun/mailrun/worker"
)

const monday = "visitor: Ken\ndate: 2027-03-01"

func TestAMailFillsInTheFormAndGetsAScreenshot(t *testing.T) {
	o := newOffice(t)
	o.ask("来客名：佐藤 健 <b>\n会社名：O'Neil\t& \"Sons\"\n来社日：2027年3月1日", o.form.URL)

	want := []visit{{"佐藤 健 <b>", "O'Neil\t& \"Sons\"", "aiko@example.com", "2027-03-01"}}
	if diff := cmp.Diff(want, o.visits()); diff != "" {
		t.Errorf("the site got (-want +got):\n%s", diff)
	}
	text, file := o.answer("completed")
	if !strings.Contains(text, "佐藤 健 <b> is registered. The pass number is V-0001.") {
		t.Errorf("the answer lacks the site's words:\n%s", text)
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil || picture.Bounds().Dx() < 400 {
		t.Fatalf("the attachment is no screenshot: %v", err)
	}
	must(t, os.WriteFile(filepath.Join(t.ArtifactDir(), "registration.png"), file, 0o600))
}

func TestWhatTheFormRefusesIsRejected(t *testing.T) {
	for date, want := range map[string]string{"2027-03-06": "Monday to Friday", "2019-03-01": "date: "} {
		t.Run(date, func(t *testing.T) {
			o := newOffice(t)
			o.ask("visitor: Ken\ndate: "+date, o.form.URL)
			if text, _ := o.answer("rejected"); !strings.Contains(text, want) || len(o.visits()) > 0 {
				t.Errorf("visits: %v; the answer should say %q:\n%s", o.visits(), want, text)
			}
		})
	}
}

func TestASiteThatIsDownDelaysTheJob(t *testing.T) {
	o := newOffice(t)
	o.form.Close()
	o.ask(monday, o.form.URL)
	if state := o.job().State; state != queue.Delayed {
		t.Errorf("the job is %s", state)
	}
}

func TestALostAnswerIsLeftToAPerson(t *testing.T) {
	o := newOffice(t)
	address, _ := url.Parse(o.form.URL)
	gateway := httputil.NewSingleHostReverseProxy(address)
	gateway.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method == http.MethodPost {
			r.StatusCode = http.StatusBadGateway
		}
		return nil
	}
	front := httptest.NewServer(gateway)
	defer front.Close()
	o.ask(monday, front.URL)
	if job := o.job(); job.State != queue.Failed || !strings.Contains(job.Reason, "look on the site") || len(o.visits()) != 1 {
		t.Errorf("the job is %s (%s), with visits %v", job.State, job.Reason, o.visits())
	}
}

type office struct {
	t               *testing.T
	config, browser string
	imap            *testbed.IMAPServer
	smtp            *testbed.SMTPServer
	form            *practice
}

func newOffice(t *testing.T) *office {
	o := &office{t: t, browser: testbed.Need(t, "chromium"), config: filepath.Join(t.TempDir(), "mailrun.toml")}
	o.imap, o.smtp, o.form = testbed.IMAP(t), testbed.SMTP(t), startPractice()
	t.Cleanup(o.form.Close)
	process, err := filepath.Abs("visitor.toml")
	must(t, err)
	must(t, os.WriteFile(o.config, fmt.Appendf(nil, `
address = "robot@example.com"
admins = ["ops@example.com"]
include = [%q]
redis.url = %q
imap = { host = "127.0.0.1", port = %d, tls = "none", username = %q, password_file = %q }
smtp = { host = "127.0.0.1", port = %d, tls = "none" }
senders = { allow = ["*@example.com"], verify = "none" }
`, process, testbed.Redis(t).URL, o.imap.Account.Port, testbed.Username, o.imap.Account.PasswordFile, o.smtp.Account.Port), 0o600))
	return o
}

// ask takes one mail through the three stages.
func (o *office) ask(body, form string) {
	o.imap.Deliver([]byte(strings.ReplaceAll("From: aiko@example.com\nSubject: register visitor\n\n"+body+"\n", "\n", "\r\n")))
	site := reception{form, o.browser, loopbackOnly}
	ctx := o.t.Context()
	must(o.t, dispatcher.Run(ctx, dispatcher.Options{Config: o.config}))
	must(o.t, work(ctx, site, worker.Options{Config: o.config}))
	must(o.t, mailer.Run(ctx, mailer.Options{Config: o.config}))
}

func (o *office) visits() []visit {
	o.form.mu.Lock()
	defer o.form.mu.Unlock()
	return o.form.visits
}

func (o *office) job() (job *queue.Job) {
	s, err := settings.Load(o.config)
	must(o.t, err)
	q, err := s.Queue(o.t.Context())
	must(o.t, err)
	defer q.Close()
	must(o.t, q.Each(o.t.Context(), queue.Filter{}, func(j *queue.Job) error { job = j; return nil }))
	return job
}

// answer returns the plain text and the attachment of an event's notice.
func (o *office) answer(event string) (text string, file []byte) {
	for _, sent := range o.smtp.Sent() {
		notice, err := mail.CreateReader(bytes.NewReader(sent.Raw))
		must(o.t, err)
		if notice.Header.Get("X-Mailrun-Event") != event {
			continue
		}
		for part, err := notice.NextPart(); err == nil; part, err = notice.NextPart() {
			content, _ := io.ReadAll(part.Body)
			if _, attached := part.Header.(*mail.AttachmentHeader); attached {
				file = content
			} else if text == "" {
				text = string(content)
			}
		}
		return text, file
	}
	o.t.Fatalf("no %s notice; the job is %s: %s", event, o.job().State, o.job().Reason)
	return "", nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
