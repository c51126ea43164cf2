package job_test

import (
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

func renamed(step, name string, was ...string) string {
	_, rest, _ := strings.Cut(step, ",")
	if len(was) > 0 {
		rest = ` was = ["` + was[0] + `"],` + rest
	}
	return `{ name = "` + name + `",` + rest
}

// Each job has paid and waits for its manager when the file changes. Whoever is then asked approves.
func TestChangingStepsUnderAWaitingJob(t *testing.T) {
	const file = `{ name = "file", function = "file" }`
	for name, c := range map[string]struct {
		steps    []string
		state    queue.State
		ran      []string
		disturbs bool
	}{
		"nothing":                  {[]string{pay, manager, ship}, queue.Completed, []string{"pay", "ship"}, false},
		"a rename with was":        {[]string{renamed(pay, "payment", "pay"), renamed(manager, "boss", "manager"), ship}, queue.Completed, []string{"pay", "ship"}, false},
		"a rename behind the job":  {[]string{renamed(pay, "payment"), manager, ship}, queue.Completed, []string{"pay", "ship"}, true},
		"a rename of everything":   {[]string{renamed(pay, "payment"), renamed(manager, "boss"), ship}, queue.Failed, []string{"pay"}, true},
		"a rename and a move":      {[]string{manager, renamed(pay, "payment"), ship}, queue.Failed, []string{"pay"}, true},
		"an owed step moved back":  {[]string{ship, pay, manager}, queue.Completed, []string{"pay", "ship"}, false},
		"the same, renamed":        {[]string{renamed(ship, "send"), pay, manager}, queue.Failed, []string{"pay"}, true},
		"a done step moved on":     {[]string{manager, ship, pay}, queue.Completed, []string{"pay", "ship"}, false},
		"a step added behind":      {[]string{file, pay, manager, ship}, queue.Completed, []string{"pay", "ship"}, true},
		"a step added ahead":       {[]string{pay, manager, file, ship}, queue.Completed, []string{"pay", "file", "ship"}, false},
		"a step removed":           {[]string{pay, manager}, queue.Completed, []string{"pay"}, true},
		"an approval added behind": {[]string{approvalBy(`approvers = ["fumi@example.com"]`), pay, manager, ship}, queue.Waiting, []string{"pay"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := started(t, process("", pay, manager, ship))
			r.configure(process("", c.steps...))
			if found := r.job().Disturbances(); len(found) > 0 != c.disturbs {
				t.Errorf("check would say %q", catalog.Join(found).EN)
			}
			r.answer(boss, "approve")
			r.is(c.state, c.ran...)
		})
	}
}

func TestSettlingADoubtAboutAStep(t *testing.T) {
	inDoubt := func(t *testing.T) *rig {
		r := started(t, process("", pay, manager))
		r.configure(process("", manager, renamed(pay, "payment")))
		r.answer(boss, "approve")
		r.contains(r.stored.Reason, `was = ["pay"]`)
		return r
	}
	for name, c := range map[string]struct {
		command job.Event
		state   queue.State
		ran     []string
	}{
		"a plain retry does not": {job.Retry{}, queue.Failed, []string{"pay"}},
		"skip":                   {job.Skip{}, queue.Completed, []string{"pay"}},
		"retry from the step":    {job.Retry{FromStep: "payment"}, queue.Completed, []string{"pay", "pay"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := inDoubt(t)
			r.do(c.command)
			r.work()
			r.is(c.state, c.ran...)
		})
	}
	t.Run("was", func(t *testing.T) {
		r := inDoubt(t)
		r.configure(process("", manager, renamed(pay, "payment", "pay")))
		r.do(job.Retry{})
		r.work()
		r.is(queue.Completed, "pay")
	})
}

func TestAStepThatRanUnderAnotherNameMeanwhileDoesNotRunAgain(t *testing.T) {
	r := started(t, process("", manager, pay, approvalBy(`approvers = ["fumi@example.com"]`)))
	r.configure(process("", manager, renamed(pay, "payment"), approvalBy(`approvers = ["fumi@example.com"]`)))
	r.answer(boss, "approve")
	r.configure(process("", manager, pay, approvalBy(`approvers = ["fumi@example.com"]`)))
	r.answer(fumi, "approve")
	r.is(queue.Failed, "pay")
}

func TestAStepThatIsNoLongerRepeatableIsNotTriedAgain(t *testing.T) {
	r := newRig(t, process("", `{ name = "pay", function = "pay", repeatable = true }`))
	r.outcomes["pay"] = crash
	r.request(aiko)
	r.work()
	r.configure(process("", pay))
	r.work()
	r.is(queue.Failed, "pay")
}

// Each job is queued with an amount of 9,000 when its parameter changes.
func TestChangingParametersUnderAQueuedJob(t *testing.T) {
	const above = `{ name = "manager", approvers = ["boss@example.com"], when = "total != nil && total > 1000" }`
	for name, c := range map[string]struct {
		params string
		state  queue.State
	}{
		"with an alias":        {`{ name = "total", type = "integer", aliases = ["amount"] }`, queue.Waiting},
		"without":              {`{ name = "total", type = "integer" }`, queue.Failed},
		"without, and default": {`{ name = "total", type = "integer", default = "1" }`, queue.Failed},
		"a required one added": {`{ name = "amount" }, { name = "total", type = "integer", required = true }`, queue.Failed},
		"a default added":      {`{ name = "amount" }, { name = "total", type = "integer", default = "2000" }`, queue.Waiting},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, process(amount, manager, pay))
			r.request(aiko, "amount=9000")
			r.configure(process("param = ["+c.params+"]", above, pay))
			r.work()
			r.is(c.state)
		})
	}
}

func TestAnApproverSeesANewDefault(t *testing.T) {
	r := started(t, process("", manager, pay))
	r.configure(process(`param = [{ name = "risk", default = "low" }]`, manager, pay))
	r.answer(boss, "approve")
	r.equal(r.events(boss), "approval", "help/stale", "approval/changed")
	r.answer(boss, "approve")
	r.is(queue.Completed, "pay")
}

func TestAChangedApproverIsAsked(t *testing.T) {
	r := started(t, process("", manager, pay))
	r.configure(process("", `{ name = "manager", approvers = ["fumi@example.com"] }`, pay))
	r.do(job.Review{})
	r.answer(boss, "approve")
	r.equal(r.events(boss), "approval", "withdrawn/reassigned", "help/late")
	r.answer(fumi, "approve")
	r.is(queue.Completed, "pay")
}

func TestAPassedApprovalIsJudgedAgainWhenItsConditionChanges(t *testing.T) {
	steps := func(limit string) string {
		return process(amount, approvalBy(`approvers = ["fumi@example.com"], when = "amount > `+limit+`"`), manager, pay)
	}
	r := started(t, steps("100"), "amount=50")
	r.configure(steps("10"))
	r.answer(boss, "approve")
	r.equal(r.job().Progress.Ask.Pending(), fumi)
}
