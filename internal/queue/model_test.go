package queue_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"pgregory.net/rapid"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
)

const (
	aiko = "aiko@example.com"
	boss = "boss@example.com"
)

// Both processes end in a payment that must be approved first, and never be made twice by surprise.
const payments = `
address = "robot@example.com"
admins = ["ops@example.com"]
lease = "1h"
senders = { allow = ["*@example.com"], verify = "none" }

[[process]]
name = "a"
slots = 2
key = "amount"
param = [{ name = "amount", type = "integer", required = true }]
step = [
  { name = "prepare", function = "f", repeatable = true, attempts = 2, retry_delay = "1h" },
  { name = "manager", approvers = ["boss@example.com"], when = "amount > 2" },
  { name = "pay", function = "f", retry_delay = "1h" },
]

[[process]]
name = "b"
priority = 1
pause_after = 2
param = [{ name = "amount", type = "integer", required = true }]
step = [{ name = "manager", approvers = ["boss@example.com"], when = "amount > 2" }, { name = "pay", function = "f", retry_delay = "1h" }]
`

func load(t testing.TB, text string) *settings.Settings {
	path := filepath.Join(t.TempDir(), "mailrun.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := settings.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// belief is what the model knows of a job, from the operations that succeeded.
type belief struct {
	amount   string
	approved bool // at its present values
	mayPay   bool // no payment has been tried since a person last said so
	tokens   []string
	heard    []string
}

type model struct {
	engine.Engine
	ctx     context.Context
	prefix  string
	ids     []string
	beliefs map[string]*belief
	// held has every claim that a worker has not finished with, those it has lost included.
	held    []*engine.Job
	courier *queue.Courier
	sent    map[string]bool
}

// TestModel makes random calls, some of them twice, and checks after each that no job is lost, no slot is
// exceeded, no approval is passed and no payment is repeated. -rapid.seed picks other sequences.
func TestModel(t *testing.T) {
	t.Parallel()
	server, s := testbed.Redis(t), load(t, payments)
	defaults := map[string]string{"rapid.seed": "7", "rapid.steps": "120", "rapid.checks": "20", "rapid.nofailfile": "true"}
	if !server.Real {
		defaults["rapid.checks"] = "3"
	}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, setting := range defaults {
		_ = flag.Set(name, setting)
	}
	paid := 0
	rapid.Check(t, func(t *rapid.T) {
		namespace := queue.NewID()
		q, err := queue.Open(context.Background(), queue.Options{URL: server.URL, Namespace: namespace, Lease: time.Hour})
		must(t, err)
		defer q.Close()
		twice := rapid.Uint64().Draw(t, "stutters")
		q.Stutter(func() bool { twice = twice<<1 | twice>>63; return twice&1 == 1 })
		m := &model{
			Engine: engine.Engine{Settings: s, Queue: q}, ctx: context.Background(), prefix: "{" + namespace + "}:",
			beliefs: map[string]*belief{}, courier: q.MailCourier(0), sent: map[string]bool{},
		}
		t.Repeat(map[string]func(*rapid.T){
			"": m.check, "request": m.request, "claim": m.claim, "claim again": m.claim, "work": m.work, "work more": m.work,
			"work on": m.work, "time passes": m.timePasses, "answer": m.answer, "operate": m.operate, "send": m.send,
		})
		m.checkNotices(t)
		for _, b := range m.beliefs {
			if slices.Contains(b.heard, notice.Completed) && b.approved {
				paid++
			}
		}
	})
	if paid == 0 && server.Real {
		t.Error("no sequence reached an approved payment, so the model checks too little")
	}
}

func must(t interface {
	Helper()
	Fatal(...any)
}, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *model) pick(t *rapid.T) (*engine.Job, *belief) {
	if len(m.ids) == 0 {
		t.Skip()
	}
	id := m.ids[max(len(m.ids)-1-rapid.IntRange(0, 3).Draw(t, "job"), 0)]
	j, err := m.Job(m.ctx, id)
	must(t, err)
	return j, m.beliefs[id]
}

func amount(t *rapid.T) []value.Pair {
	return []value.Pair{{Name: "amount", Value: fmt.Sprint(rapid.IntRange(1, 9).Draw(t, "amount"))}}
}

func (m *model) request(t *rapid.T) {
	p, given := rapid.SampledFrom(m.Settings.Processes).Draw(t, "process"), amount(t)
	checked, err := engine.Check(context.Background(), m.Settings, p, given, nil)
	must(t, err)
	entry, err := m.Entry(m.ctx, engine.Request{ID: queue.NewID(), From: aiko, Process: p, Checked: checked})
	must(t, err)
	_, err = m.Add(m.ctx, "model", entry)
	must(t, err)
	_, err = m.Job(m.ctx, entry.Job.ID) // even a repeat is kept
	must(t, err)
	m.ids = append(m.ids, entry.Job.ID)
	m.beliefs[entry.Job.ID] = &belief{amount: given[0].Value, mayPay: true}
}

func (m *model) list(t *rapid.T, state queue.State) (jobs []*queue.Job) {
	must(t, m.Queue.Each(m.ctx, queue.Filter{State: state, Limit: 3}, func(j *queue.Job) error { jobs = append(jobs, j); return nil }))
	return jobs
}

func anyWorker(t *rapid.T) *queue.Worker {
	return &queue.Worker{
		Name: "model", Host: rapid.SampledFrom([]string{"h1", "h2", "h3"}).Draw(t, "host"), Slots: 2, HostSlots: 1,
		Serves: []queue.Served{{Process: "a", Slots: 2}, {Process: "b", Priority: 1, Slots: 1}},
	}
}

func (m *model) claim(t *rapid.T) {
	claimed, err := m.Queue.Claim(m.ctx, *anyWorker(t))
	if must(t, err); claimed != nil {
		m.held = append(m.held, m.Wrap(claimed))
	}
}

// work takes one claim one move further, whether or not its holder still has the lease.
func (m *model) work(t *rapid.T) {
	if len(m.held) == 0 {
		t.Skip()
	}
	i := rapid.IntRange(0, len(m.held)-1).Draw(t, "claim")
	j, b := m.held[i], m.beliefs[m.held[i].ID]
	stillHeld := m.Queue.Renew(m.ctx, j.Job) == nil
	paying, nothingDone := m.move(t, j)
	change := j.Change("model")
	if j.State != queue.Running && rapid.Bool().Draw(t, "and claim") {
		change.Next = anyWorker(t)
	}
	updated, err := m.Queue.Update(m.ctx, j.Job, change)
	if updated.Next != nil {
		m.held = append(m.held, m.Wrap(updated.Next))
	}
	if stillHeld != (err == nil) || err != nil && !errors.Is(err, queue.ErrConflict) {
		t.Fatalf("the lease was held: %t, but the update gave %v", stillHeld, err)
	}
	if err != nil || j.State != queue.Running {
		must(t, m.Queue.Release(m.ctx, j.Job))
		m.held = slices.Delete(m.held, i, i+1)
	}
	if err == nil && paying && (!b.mayPay || j.Params["amount"] != b.amount || b.amount > "2" && !b.approved) {
		t.Fatalf("paying %s, though the model has %+v", j.Params["amount"], b)
	}
	if err == nil && (paying || nothingDone) {
		b.mayPay = nothingDone
	}
	if err == nil && j.Progress.Ask != nil {
		b.tokens = append(b.tokens, j.Progress.Ask.Token)
	}
}

func (m *model) move(t *rapid.T, j *engine.Job) (paying, nothingPaid bool) {
	if j.Progress.Begun == nil {
		must(t, m.Apply(j, job.Proceed{}))
		_, step := j.Todo()
		if step != nil {
			must(t, m.Apply(j, job.Begin{}))
		}
		return step != nil && step.Name == "pay", false
	}
	atPay := j.Step == "pay"
	switch rapid.SampledFrom([]int{0, 0, 0, 0, 1, 65, 75}).Draw(t, "exit") {
	case 0:
		must(t, m.Apply(j, job.Finished{Text: "done"}))
	case 65:
		must(t, m.Apply(j, job.Refused{Reason: "wrong"}))
		return false, atPay
	case 75:
		must(t, m.Apply(j, job.Postponed{}))
		return false, atPay
	default:
		must(t, m.Apply(j, job.AttemptFailed{Failure: queue.Errored, Reason: errors.New("broken")}))
	}
	return false, false
}

func (m *model) timePasses(t *rapid.T) {
	j, _ := m.pick(t)
	if j.State == queue.Running || j.State == queue.Delayed || j.State == queue.Waiting {
		must(t, m.Queue.Client().ZAdd(m.ctx, m.prefix+string(j.State), redis.Z{Score: 1, Member: j.ID}).Err())
	}
	must(t, m.Upkeep(m.ctx))
}

func (m *model) answer(t *rapid.T) {
	waiting := m.list(t, queue.Waiting)
	j, b := m.pick(t)
	if len(waiting) > 0 && rapid.IntRange(0, 3).Draw(t, "any job") < 3 {
		j, b = m.Wrap(waiting[0]), m.beliefs[waiting[0].ID]
	}
	tokens := append([]string{""}, b.tokens...)
	token := tokens[max(len(tokens)-1-rapid.SampledFrom([]int{0, 0, 0, 1}).Draw(t, "token"), 0)]
	r := engine.Reply{
		ID: queue.NewID(), From: rapid.SampledFrom([]string{boss, boss, aiko, "ken@example.com"}).Draw(t, "from"), Allowed: true,
		Text: rapid.SampledFrom([]string{"approve", "approve", "reject", "amount: 7"}).Draw(t, "text"), Ref: notice.Ref{Job: j.ID, Token: token},
	}
	for range 2 { // the mail may be delivered twice
		_, err := m.HandleReply(m.ctx, r)
		must(t, err)
	}
	if r.From == boss && r.Text == "approve" && j.State == queue.Waiting && token == tokens[len(tokens)-1] {
		b.approved = true
	}
	if after, _ := m.Job(m.ctx, j.ID); len(after.Progress.Approvals()) == 0 {
		b.approved = false // it was not given, or has been taken back
	}
	if after, _ := m.Job(m.ctx, j.ID); after.Revision != j.Revision {
		if r.From != aiko || j.State != queue.Rejected || after.Revision != j.Revision+1 {
			t.Fatalf("%s corrected a %s job, from revision %d to %d", r.From, j.State, j.Revision, after.Revision)
		}
		b.amount, b.approved = "7", false
	}
}

func (m *model) operate(t *rapid.T) {
	j, b := m.pick(t)
	stale := rapid.SampledFrom([]int{0, 0, 0, 1}).Draw(t, "stale")
	order, given := engine.Order{ID: j.ID, By: "model", Version: j.Version + stale}, amount(t)
	var err error
	verb := rapid.SampledFrom([]string{"retry", "retry", "rewind", "skip", "edit", "edit", "cancel", "resume"}).Draw(t, "verb")
	switch verb {
	case "retry":
		_, err = m.Retry(m.ctx, order, "")
	case "rewind":
		_, err = m.Retry(m.ctx, order, "manager")
	case "skip":
		_, err = m.Skip(m.ctx, order)
	case "edit":
		_, err = m.Edit(m.ctx, order, given)
	case "cancel":
		_, err = m.Cancel(m.ctx, order)
	default:
		must(t, m.Queue.Pause(m.ctx, "b", "model", false))
		return
	}
	if after, _ := m.Job(m.ctx, j.ID); err != nil && after.Version != j.Version || err == nil && (stale == 1 || after.Version > j.Version+1) {
		t.Fatalf("%s at version %d gave %v, and took version %d to %d", verb, order.Version, err, j.Version, after.Version)
	}
	if err == nil {
		b.mayPay = b.mayPay || verb == "retry" || verb == "rewind"
		if verb == "rewind" || verb == "edit" && b.amount != given[0].Value {
			b.approved = false
		}
		if verb == "edit" {
			b.amount = given[0].Value
		}
	}
}

func (m *model) send(t *rapid.T) { m.sendSome(t) }

func (m *model) sendSome(t *rapid.T) int {
	notices, _, err := m.courier.Take(m.ctx, 5)
	must(t, err)
	for _, n := range notices {
		if m.sent[n.ID] {
			t.Fatalf("%s was taken again after it was sent", n.Event)
		}
		m.sent[n.ID] = true
		if m.courier.Sent(n); n.To == aiko && m.beliefs[n.Job] != nil && n.Event != notice.Help {
			m.beliefs[n.Job].heard = append(m.beliefs[n.Job].heard, n.Event)
		}
	}
	return len(notices)
}

func (m *model) check(t *rapid.T) {
	client := m.Queue.Client()
	members := func(key string) []string { return client.ZRange(m.ctx, m.prefix+key, 0, -1).Val() }
	sets := map[string][]string{"queued": append(members("queue:a"), members("queue:b")...)}
	for _, name := range []string{"running", "delayed", "waiting", "failed", "ended"} {
		sets[name] = members(name)
	}
	var listed []string
	keys := map[string]bool{}
	for _, j := range m.list(t, "") {
		for name, ids := range sets {
			if want := name == string(j.State) || name == "ended" && j.State.Ended(); slices.Contains(ids, j.ID) != want {
				t.Fatalf("a %s job is in %s: %t", j.State, name, !want)
			}
		}
		if listed = append(listed, j.ID); j.Process == "a" && j.State != queue.Rejected && j.State != queue.Cancelled {
			if keys[j.Params["amount"]] {
				t.Fatalf("two live jobs have the key %s", j.Params["amount"])
			}
			keys[j.Params["amount"]] = true
		}
	}
	if !slices.Equal(listed, m.ids) {
		t.Fatalf("listed %v, want %v", listed, m.ids)
	}
	slots := strings.Join(client.HVals(m.ctx, m.prefix+"slots").Val(), "\n") + "\n"
	used := strings.Count(slots, " h")
	if used > 2 || used != len(sets["running"])+len(members("stopping")) || strings.Count("\n"+slots, "\nb ") > 1 ||
		strings.Count(slots, " h1\n") > 1 || strings.Count(slots, " h2\n") > 1 || strings.Count(slots, " h3\n") > 1 {
		t.Fatalf("slots in use:\n%s", slots)
	}
}

// checkNotices empties the outbox: every requester has heard where their job stands, and `started` once at most.
func (m *model) checkNotices(t *rapid.T) {
	for m.sendSome(t) > 0 {
		continue
	}
	for _, j := range m.list(t, "") {
		heard := m.beliefs[j.ID].heard
		history, _, err := m.Queue.History(m.ctx, j.ID)
		must(t, err)
		over := j.State.Ended() || j.State == queue.Failed
		if len(heard) == 0 || over && heard[len(heard)-1] != string(j.State) || strings.Count(fmt.Sprint(heard), notice.Started) > 1 || len(history) > j.Version {
			t.Fatalf("a %s job at version %d has %d history lines, and its requester heard %v", j.State, j.Version, len(history), heard)
		}
	}
}
