package transport_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/mail/transport"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/render"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
)

const aiko = "aiko@example.com"

// A provider is one transport's servers, behind proxies that can fail. Every test here runs on each.
type provider struct {
	*testing.T
	s                *settings.Settings
	deliverAt        func(raw []byte, arrived time.Time)
	count            func(folder string) int
	sent             func() []embedded.Message
	reading, sending *testbed.FaultProxy
	// fetching and submitting are text by which a proxy knows those requests.
	fetching, submitting string
}

func onEach(t *testing.T, test func(p *provider)) {
	t.Parallel()
	t.Run("imap and smtp", func(t *testing.T) {
		t.Parallel()
		in, out := testbed.IMAP(t), testbed.SMTP(t)
		p := &provider{
			T: t, deliverAt: func(raw []byte, arrived time.Time) { in.DeliverAt(raw, arrived) }, count: in.Count, sent: out.Sent,
			reading: testbed.Proxy(t, in.Addr), sending: testbed.Proxy(t, out.Addr), fetching: "BODY.PEEK", submitting: "\r\n.\r\n",
		}
		p.load(fmt.Sprintf("imap = {host = '127.0.0.1', port = %d, tls = 'none', username = %q, password_file = %q}\n"+
			"smtp = {host = '127.0.0.1', port = %d, tls = 'none'}",
			p.reading.Reroute(in.Account).Port, testbed.Username, in.Account.PasswordFile, p.sending.Reroute(out.Account).Port))
		test(p)
	})
	t.Run("graph", func(t *testing.T) {
		t.Parallel()
		graph := testbed.Graph(t)
		line := testbed.Proxy(t, graph.Addr)
		p := &provider{
			T: t, deliverAt: graph.DeliverAt, count: graph.Count, sent: graph.Sent,
			reading: line, sending: line, fetching: "$value", submitting: "/sendMail",
		}
		p.load(graph.Table(line.Addr))
		test(p)
	})
}

func (p *provider) load(servers string) {
	path := filepath.Join(p.TempDir(), "mailrun.toml")
	p.must(os.WriteFile(path, []byte("address = 'robot@example.com'\nadmins = ['ops@example.com']\nsenders = {allow = ['*'], verify = 'none'}\n"+servers), 0o600))
	var err error
	p.s, err = settings.Load(path)
	p.must(err)
}

func (p *provider) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *provider) same(what string, got, want any) {
	p.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		p.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func header(n int) string { return fmt.Sprintf("From: %s\r\nSubject: mail %d\r\n\r\n", aiko, n) }

func request(n int) []byte { return []byte(header(n) + "Please.\r\n") }

func daysAgo(days int) time.Time { return time.Now().AddDate(0, 0, -days).Truncate(time.Second) }

func (p *provider) open(readOnly bool) mail.Mailbox {
	p.Helper()
	inbox, err := transport.Open(p.Context(), p.s.Mailboxes[0], readOnly)
	p.must(err)
	p.Cleanup(func() { _ = inbox.Close() })
	return inbox
}

func (p *provider) list(inbox mail.Mailbox, since time.Time) (ids []string) {
	p.Helper()
	listing, err := inbox.List(p.Context(), since, "")
	p.must(err)
	for _, entry := range listing.Entries {
		ids = append(ids, entry.ID)
	}
	return ids
}

// fetch returns the mails in the order of their ids, and leaves out those that were not given.
func (p *provider) fetch(inbox mail.Mailbox, ids []string, limit int64) (mails []string) {
	p.Helper()
	given := map[string]string{}
	p.must(inbox.Fetch(p.Context(), ids, limit, func(id string, raw []byte, whole bool) error {
		given[id] = fmt.Sprint(whole, " ", string(raw))
		return nil
	}))
	for _, id := range ids {
		if text, found := given[id]; found {
			mails = append(mails, text)
		}
	}
	return mails
}

func TestListingGoesByArrival(t *testing.T) {
	onEach(t, func(p *provider) {
		var want []string
		for n := range 20 {
			p.deliverAt(request(n), daysAgo(30-n))
			want = append(want, "true "+string(request(n)))
		}
		inbox := p.open(true)
		p.same("all", p.fetch(inbox, p.list(inbox, time.Time{}), 1000), want)
		p.same("the later", p.fetch(inbox, p.list(inbox, daysAgo(20).Add(-time.Hour)), 1000), want[10:])
		p.same("ids on another connection", p.list(p.open(true), time.Time{}), p.list(inbox, time.Time{}))
		old, err := inbox.Count(p.Context(), daysAgo(28).Add(-time.Hour), daysAgo(12).Add(-time.Hour))
		p.must(err)
		p.same("the count", old, 16)
	})
}

func TestACursorHidesNoLaterMail(t *testing.T) {
	onEach(t, func(p *provider) {
		p.deliverAt(request(0), daysAgo(1))
		inbox := p.open(true)
		first, err := inbox.List(p.Context(), daysAgo(7), "")
		p.must(err)
		arrived := daysAgo(3)
		p.deliverAt(request(1), arrived) // as when someone drags it out of the junk folder
		second, err := p.open(true).List(p.Context(), daysAgo(7), first.Cursor)
		p.must(err)
		p.same("listed", slices.ContainsFunc(second.Entries, func(e mail.Entry) bool { return e.Arrived.Equal(arrived) && e.Size > 0 }), true)
	})
}

func TestALargeMailIsNotHeld(t *testing.T) {
	onEach(t, func(p *provider) {
		large := append(request(0), bytes.Repeat([]byte("0123456789\r\n"), 50_000)...)
		p.deliverAt(large, daysAgo(1))
		inbox := p.open(true)
		ids := p.list(inbox, time.Time{})
		p.same("over the limit", p.fetch(inbox, ids, int64(len(large))-1), []string{"false " + header(0)})
		p.same("at the limit", p.fetch(inbox, ids, int64(len(large))), []string{"true " + string(large)})
		var got []byte
		p.must(inbox.Headers(p.Context(), ids, func(_ string, header []byte) error { got = header; return nil }))
		p.same("its header", string(got), header(0))
		p.must(inbox.Stream(p.Context(), ids[0], func(whole io.Reader) (err error) { got, err = io.ReadAll(whole); return err }))
		p.same("streamed whole", bytes.Equal(got, large), true)
	})
}

func TestAMailThatIsCutOffIsAnError(t *testing.T) {
	onEach(t, func(p *provider) {
		p.deliverAt(append(request(0), bytes.Repeat([]byte("0123456789\r\n"), 50_000)...), daysAgo(1))
		ignoreErrors := func(whole io.Reader) error { _, _ = io.ReadAll(whole); return nil }
		for name, read := range map[string]func(mail.Mailbox, []string) error{
			"Fetch": func(inbox mail.Mailbox, ids []string) error {
				return inbox.Fetch(p.Context(), ids, 1<<20, func(string, []byte, bool) error { return nil })
			},
			"Stream": func(inbox mail.Mailbox, ids []string) error { return inbox.Stream(p.Context(), ids[0], ignoreErrors) },
		} {
			inbox := p.open(true)
			ids := p.list(inbox, time.Time{})
			p.reading.Arm(testbed.Fault{Request: p.fetching, Reply: 1000})
			p.same(name+" fails", read(inbox, ids) != nil, true)
		}
	})
}

func TestMovingMakesFoldersAndMayBeRepeated(t *testing.T) {
	onEach(t, func(p *provider) {
		for n := range 12 {
			p.deliverAt(request(n), daysAgo(1))
		}
		inbox, other := p.open(false), p.open(false)
		ids := p.list(inbox, time.Time{})
		has := func(folder string) bool {
			found, err := inbox.HasFolder(p.Context(), folder)
			p.must(err)
			return found
		}
		p.same("there before", has("却下"), false)
		p.must(inbox.Move(p.Context(), ids[:9], "Archive"))
		p.must(inbox.Move(p.Context(), ids[9:11], "却下"))
		p.must(other.Move(p.Context(), ids[9:11], "却下"))
		p.same("there after", has("却下"), true)
		p.same("folders", []int{p.count("INBOX"), p.count("Archive"), p.count("却下")}, []int{1, 9, 2})
		p.same("what is left", p.list(inbox, time.Time{}), ids[11:])
	})
}

func TestAnUnknownMailIsPassedOver(t *testing.T) {
	onEach(t, func(p *provider) {
		p.deliverAt(request(0), daysAgo(1))
		inbox := p.open(false)
		ids := append([]string{"gone"}, p.list(inbox, time.Time{})...)
		p.same("fetched", p.fetch(inbox, ids, 1000), []string{"true " + string(request(0))})
		p.same("ErrGone", errors.Is(inbox.Stream(p.Context(), "gone", func(io.Reader) error { return nil }), mail.ErrGone), true)
		p.must(inbox.Move(p.Context(), ids, "Archive"))
		p.same("archived", p.count("Archive"), 1)
	})
}

func TestWaitingEndsWithNewMail(t *testing.T) {
	onEach(t, func(p *provider) {
		inbox := p.open(false)
		p.list(inbox, daysAgo(7))
		p.must(inbox.Wait(p.Context(), 10*time.Millisecond))
		p.deliverAt(request(0), time.Now())
		ctx, cancel := context.WithTimeout(p.Context(), time.Minute)
		defer cancel()
		p.must(inbox.Wait(ctx, time.Hour))
	})
}

func (p *provider) dial() mail.Sender {
	p.Helper()
	sender, err := transport.Dial(p.Context(), p.s.Mailboxes[0])
	p.must(err)
	p.Cleanup(func() { _ = sender.Close() })
	return sender
}

func (p *provider) notice(files ...render.Attachment) mail.Message {
	writer, err := render.New(p.s)
	p.must(err)
	var out bytes.Buffer
	n := queue.Notice{ID: "0123456789abcdef0123", Event: notice.Message, To: aiko}
	p.must(writer.Write(p.Context(), &out, n, notice.Content{Subject: "請求書", Text: "お送りします。", Thread: []string{"<parent@example.com>"}}, render.Files{Attached: files}))
	return mail.Message{From: testbed.Username, To: aiko, MIME: out.Bytes()}
}

func TestFilesOfAnySizeArriveWholeAndThreaded(t *testing.T) {
	onEach(t, func(p *provider) {
		sender := p.dial()
		p.must(sender.Probe(p.Context(), testbed.Username))
		for i, sizes := range [][]int{{}, {1000}, {2 << 20, 0, 10}, {3<<20 - 1}, {7 << 20}} {
			var files []render.Attachment
			for n, size := range sizes {
				data := make([]byte, size)
				_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data)
				files = append(files, render.Attachment{Name: fmt.Sprintf("明細 %d.csv", n), Data: data})
			}
			p.must(sender.Send(p.Context(), p.notice(files...)))
			p.same("mails", len(p.sent()), i+1)
			got, err := parse.Read(p.sent()[i].Raw, nil)
			p.must(err)
			p.same("the mail", []any{p.sent()[i].To, got.Subject, got.Thread, len(got.Files)}, []any{[]string{aiko}, "請求書", []string{"<parent@example.com>"}, len(files)})
			for n, file := range got.Files {
				data, err := io.ReadAll(file.Open())
				p.must(err)
				p.same(file.Name, file.Name == files[n].Name && bytes.Equal(data, files[n].Data), true)
			}
		}
	})
}

func TestASendWhoseAnswerIsLostIsNotRepeated(t *testing.T) {
	onEach(t, func(p *provider) {
		sender := p.dial()
		p.must(sender.Send(p.Context(), p.notice()))
		p.sending.Arm(testbed.Fault{Request: p.submitting})
		err := sender.Send(p.Context(), p.notice())
		if err == nil || mail.KindOf(err) != mail.Unavailable || mail.IsRefusal(err) || len(p.sent()) > 2 {
			p.Errorf("got %v, and %d mails", err, len(p.sent()))
		}
	})
}
