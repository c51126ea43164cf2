package job_test

import (
	"errors"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

func TestWhatAnAttemptComesTo(t *testing.T) {
	const check = `{ name = "pay", function = "pay", repeatable = true, attempts = 2 }`
	notStarted := job.AttemptFailed{Failure: queue.NotStarted, Reason: errors.New("no such program")}
	for name, c := range map[string]struct {
		step    string
		outcome job.Event
		state   queue.State
		touched bool
	}{
		"success":                  {pay, nil, queue.Completed, true},
		"a crash":                  {pay, crash, queue.Failed, true},
		"a dead worker":            {pay, job.LeaseLost{}, queue.Failed, true},
		"a step that never ran":    {pay, notStarted, queue.Failed, false},
		"a refusal":                {pay, job.Refused{Reason: "no receipt"}, queue.Rejected, false},
		"a wish for later":         {pay, job.Postponed{}, queue.Delayed, false},
		"a repeatable one's crash": {check, crash, queue.Delayed, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, process("", c.step))
			r.outcomes["pay"] = c.outcome
			r.request(aiko)
			r.work()
			r.is(c.state, "pay")
			if r.stored.Touched != c.touched {
				t.Errorf("touched is %t", r.stored.Touched)
			}
		})
	}
}

func TestRetriesBackOffAndEnd(t *testing.T) {
	r := newRig(t, process("", `{ name = "pay", function = "pay", repeatable = true, retry_delay = "1m" }`))
	r.outcomes["pay"] = crash
	r.request(aiko)
	var pauses []string
	for r.work(); r.stored.State == queue.Delayed; r.work() {
		pauses = append(pauses, r.last.After.String())
	}
	r.equal(pauses, "1m0s", "2m0s")
	r.is(queue.Failed, "pay", "pay", "pay")
	r.equal(append(r.events(aiko), r.events(ops)...), "received", "started", "failed", "alert")
}

func TestAStepCannotPutItselfOffForEver(t *testing.T) {
	r := newRig(t, process("", pay))
	r.outcomes["pay"] = job.Postponed{}
	r.request(aiko)
	r.work()
	r.pass(24 * time.Hour)
	r.is(queue.Failed, "pay", "pay")
}

func TestAJobWithNoProgressStartsFromItsFirstStep(t *testing.T) {
	r := newRig(t, process("", pay, ship))
	r.stored = queue.Job{ID: "1", Process: "pay", State: queue.Queued, From: aiko, Progress: "{}"}
	r.work()
	r.is(queue.Completed, "pay", "ship")
}

func TestAJobIsQueuedForItsStepsMachineAndLicence(t *testing.T) {
	r := newRig(t, process("", pay, `{ name = "robot", function = "robot", on = "windows", uses = "robot" }`, ship))
	r.request(aiko)
	r.claim()
	r.do(job.Begin{})
	r.do(job.Finished{})
	r.do(job.Proceed{Runs: func(step *settings.Step) bool { return step.On == "" }})
	r.equal([]string{string(r.stored.State), r.stored.Tag, r.stored.Licence}, "queued", "windows", "robot")
	r.claim()
	r.do(job.Begin{})
	r.do(job.Finished{})
	r.do(job.Proceed{})
	r.equal([]string{r.stored.Step, r.stored.Licence}, "ship", "")
}

func TestGivenValues(t *testing.T) {
	steps := process(amount, read, `{ name = "manager", approvers = ["boss@example.com"], when = "total > 1000" }`, pay)
	t.Run("decide an approval", func(t *testing.T) {
		started(t, steps, "amount=600").is(queue.Waiting, "read")
	})
	t.Run("are given afresh after an edit", func(t *testing.T) {
		r := started(t, steps, "amount=600")
		r.refuses(job.Edit{Set: pairs("total=1")}, "total")
		r.do(job.Edit{Set: pairs("amount=400")})
		r.work()
		r.is(queue.Completed, "read", "read", "pay")
		r.equal(r.events(boss), "approval", "withdrawn/superseded")
	})
	t.Run("fail the job when wrong, and can be supplied", func(t *testing.T) {
		r := newRig(t, steps)
		r.outcomes["read"] = job.Finished{Values: map[string]string{"total": "lots"}}
		r.request(aiko)
		r.work()
		r.is(queue.Failed, "read")
		r.refuses(job.Skip{By: "op"}, "--set")
		r.do(job.Skip{By: "op", Set: pairs("total=5,000")})
		r.contains(r.last.What, `supplied total as "5000"`)
		r.work()
		r.is(queue.Waiting, "read")
	})
	t.Run("can be the business key", func(t *testing.T) {
		r := started(t, process(amount+"\nkey = \"total\"", read, manager), "amount=3")
		r.equal([]string{r.stored.Key}, "6")
	})
}
