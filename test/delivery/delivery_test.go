// Package delivery takes mail through the three stages on Graph, where notices bounce and lose their headers.
package delivery

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/mailer"
	"github.com/mailrun/mailrun/worker"
)

const (
	aiko = "aiko@example.com"
	boss = "boss@example.com"
	ops  = "ops@example.com"
)

type rig struct {
	*testing.T
	graph  *testbed.GraphServer
	config string
	q      *queue.Queue
	mailed int
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, graph: testbed.Graph(t), config: filepath.Join(t.TempDir(), "mailrun.toml")}
	r.must(os.WriteFile(r.config, fmt.Appendf(nil, `
		address = "robot@example.com"
		admins = [%q]
		redis.url = %q
		senders = { allow = ["*@example.com"], verify = "none" }
		%s
		[[process]]
		name = "buy"
		subjects = ["buy"]
		step = [{ name = "ask", approvers = [%q] }, { name = "pay", function = "pay" }]`,
		ops, testbed.Redis(t).URL, r.graph.Table(r.graph.Addr), boss), 0o600))
	s, err := settings.Load(r.config)
	r.must(err)
	r.q, err = s.Queue(t.Context())
	r.must(err)
	t.Cleanup(func() { _ = r.q.Close() })
	return r
}

// withAndWithoutHeaders also runs a test on a tenant that replaces the Message-ID and drops the robot's own headers.
func withAndWithoutHeaders(t *testing.T, test func(r *rig)) {
	t.Parallel()
	t.Run("headers kept", func(t *testing.T) { test(newRig(t)) })
	t.Run("headers lost", func(t *testing.T) {
		r := newRig(t)
		r.graph.Mangle()
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) same(what string, got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) tick() {
	r.Helper()
	pay := func(context.Context, worker.Job) (string, error) { return "Paid.", nil }
	r.must(dispatcher.Run(r.Context(), dispatcher.Options{Config: r.config}))
	r.must(worker.Run(r.Context(), worker.Options{Config: r.config, Steps: map[string]worker.Step{"pay": pay}}))
	r.must(mailer.Run(r.Context(), mailer.Options{Config: r.config}))
}

// compose takes the rest of the mail: any further headers, an empty line and the text.
func (r *rig) compose(from, subject, rest string) []byte {
	r.mailed++
	return fmt.Appendf(nil, "From: %s\r\nTo: robot@example.com\r\nSubject: %s\r\nMessage-ID: <%d@example.com>\r\n%s\r\n", from, subject, r.mailed, rest)
}

const withAQuote = "Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nPlease.\r\n--b\r\n" +
	"Content-Disposition: attachment; filename=quote.txt\r\n\r\n100 yen\r\n--b--"

func (r *rig) request(rest string) {
	r.graph.Deliver(r.compose(aiko, "buy", rest))
	r.tick()
}

func (r *rig) reply(from string, notice []byte, text string) {
	parent := r.read(notice)
	r.graph.Deliver(r.compose(from, "Re: "+parent.Subject, "In-Reply-To: "+parent.MessageID+"\r\n\r\n"+text))
	r.tick()
}

func (r *rig) read(raw []byte) *parse.Mail {
	read, err := parse.Read(raw, nil)
	r.must(err)
	return read
}

func (r *rig) mailsTo(to string) (mails [][]byte) {
	for _, sent := range r.graph.Sent() {
		if sent.To[0] == to {
			mails = append(mails, sent.Raw)
		}
	}
	return mails
}

func (r *rig) dead() (notices []string) {
	dead, err := r.q.Notices(r.Context(), true, 0)
	r.must(err)
	for _, n := range dead {
		notices = append(notices, n.Event+" "+n.To)
	}
	return notices
}

func (r *rig) states() (states []queue.State) {
	r.must(r.q.Each(r.Context(), queue.Filter{}, func(job *queue.Job) error {
		states = append(states, job.State)
		return nil
	}))
	return states
}

func TestABouncedApprovalIsDeadUntilItIsSentAgain(t *testing.T) {
	withAndWithoutHeaders(t, func(r *rig) {
		r.graph.Bounce(boss)
		r.request("\r\nPlease.")
		r.tick()
		r.same("dead", r.dead(), []string{"approval " + boss})
		r.same("alerts", len(r.mailsTo(ops)), 1)
		r.same("the alert has the cause", strings.Contains(r.read(r.mailsTo(ops)[0]).Text, "5.1.10"), true)

		r.graph.Bounce()
		dead, err := r.q.Notices(r.Context(), true, 0)
		r.must(err)
		_, err = r.q.Revive(r.Context(), dead[0].ID)
		r.must(err)
		r.tick()
		r.reply(boss, r.mailsTo(boss)[0], "approve")
		r.same("the job", r.states(), []queue.State{queue.Completed})
		r.same("dead and alerts", []int{len(r.dead()), len(r.mailsTo(ops))}, []int{0, 1})
	})
}

func TestABouncedAlertStartsNoLoop(t *testing.T) {
	withAndWithoutHeaders(t, func(r *rig) {
		r.graph.Bounce(boss, ops)
		r.request("\r\nPlease.")
		for range 4 {
			r.tick()
		}
		r.same("dead", r.dead(), []string{"approval " + boss, "alert " + ops})
		r.same("bounces", r.graph.Count("Rejected"), 2)
	})
}

func TestAForgedOrUnmatchedBounceChangesNothing(t *testing.T) {
	withAndWithoutHeaders(t, func(r *rig) {
		r.request("\r\nPlease.")
		approval, receipt := r.mailsTo(boss)[0], r.mailsTo(aiko)[0]
		genuine := testbed.BounceOf(approval, boss, "5.1.10")
		for _, raw := range [][]byte{
			testbed.BounceOf(receipt, boss, "5.1.10"),                 // The requester knows only their own notice.
			testbed.BounceOf(approval, "other@example.com", "5.1.10"), // One member of a list has failed.
			testbed.BounceOf(r.compose("robot@example.com", "buy", "\r\nPlease."), boss, "5.1.10"),
			bytes.Replace(genuine, []byte("Action: failed"), []byte("Action: delayed"), 1),
			append([]byte("Return-Path: <someone@example.net>\r\n"), genuine...),
		} {
			r.graph.Deliver(raw)
		}
		r.tick()
		r.same("dead and alerts", []int{len(r.dead()), len(r.mailsTo(ops))}, []int{0, 0})
		r.graph.Deliver(genuine)
		r.graph.Deliver(genuine)
		r.tick()
		r.same("dead and alerts", []int{len(r.dead()), len(r.mailsTo(ops))}, []int{1, 1})
	})
}

func TestANoticeThatBouncesForItsFilesGoesOnceWithoutThem(t *testing.T) {
	withAndWithoutHeaders(t, func(r *rig) {
		r.request(withAQuote)
		r.graph.Deliver(testbed.BounceOf(r.mailsTo(boss)[0], boss, "5.7.0"))
		r.tick()
		r.same("mails, dead and alerts", []int{len(r.mailsTo(boss)), len(r.dead()), len(r.mailsTo(ops))}, []int{2, 0, 0})
		again := r.read(r.mailsTo(boss)[1])
		r.same("it names its file, and has none", []any{strings.Contains(again.Text, "without them: quote.txt"), len(again.Files)}, []any{true, 0})

		r.graph.Deliver(testbed.BounceOf(r.mailsTo(boss)[1], boss, "5.7.0"))
		r.tick()
		r.same("mails, dead and alerts", []int{len(r.mailsTo(boss)), len(r.dead()), len(r.mailsTo(ops))}, []int{2, 1, 1})
	})
}

func TestAMachineThatAnswersEveryMailIsGivenUpOn(t *testing.T) {
	r := newRig(t)
	r.graph.Mangle()
	r.request("\r\nPlease.")
	for answered := 0; answered < len(r.mailsTo(aiko)); answered++ {
		if answered > 50 {
			t.Fatal("the loop goes on")
		}
		r.reply(aiko, r.mailsTo(aiko)[answered], "Your ticket has been received.")
	}
	r.graph.Deliver(r.mailsTo(boss)[0]) // A rule has sent the approver's mail back to the robot.
	r.tick()
	r.same("the job", r.states(), []queue.State{queue.Waiting})
}

func TestAMailWaitsWhileItsFilesAreScanned(t *testing.T) {
	r := newRig(t)
	scanned := r.graph.DeliverUnscanned(r.compose(aiko, "buy", "\r\nPlease."), r.compose(aiko, "buy", withAQuote))
	r.tick()
	r.same("jobs, and mails in the inbox", []int{len(r.states()), r.graph.Count("INBOX")}, []int{0, 1})
	scanned()
	r.tick()
	r.same("the approver's files", len(r.read(r.mailsTo(boss)[0]).Files), 1)
}

func TestALongPauseBindsTheNextRunsToo(t *testing.T) {
	r := newRig(t)
	r.graph.Deliver(r.compose(aiko, "buy", "\r\nPlease."))
	r.graph.Deliver(r.compose(aiko, "buy", "\r\nOne more."))
	r.must(dispatcher.Run(r.Context(), dispatcher.Options{Config: r.config}))
	r.graph.Fail(testbed.GraphFailure{Status: 429, RetryAfter: "300"})
	before := len(r.graph.Calls())
	for range 3 {
		r.same("send fails", mailer.Run(r.Context(), mailer.Options{Config: r.config}) != nil, true)
		r.same("dispatch fails", dispatcher.Run(r.Context(), dispatcher.Options{Config: r.config}) != nil, true)
	}
	r.same("calls, and dead notices", []int{len(r.graph.Calls()) - before, len(r.dead())}, []int{2, 0})
}
