package job_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
)

func approvalBy(keys string) string { return `{ name = "finance", ` + keys + ` }` }

func TestWhoMustApprove(t *testing.T) {
	for name, c := range map[string]struct {
		from, keys string
		approvals  []string // in turn; only the last completes the job
		counted    []string
	}{
		"one's own manager":      {aiko, `approvers = ["{requester.manager}"]`, []string{boss}, []string{boss}},
		"one of a group":         {aiko, `approvers = ["@finance"]`, []string{fumi}, []string{fumi}},
		"all of a group":         {aiko, `approvers = ["@finance"], need = "all"`, []string{fumi, fumi, goro}, []string{fumi, goro}},
		"all but the requester":  {fumi, `approvers = ["@finance"], need = "all"`, []string{goro}, []string{goro}},
		"a deputy":               {amy, `approvers = ["{requester.manager}"]`, []string{deputy}, []string{deputy + " for " + goro}},
		"not both of one place":  {aiko, `approvers = ["@finance"], need = 2`, []string{deputy, goro, fumi}, []string{deputy + " for " + goro, fumi}},
		"not one in both places": {aiko, `approvers = ["goro@example.com", "deputy@example.com"], need = 2`, []string{deputy, deputy, goro}, []string{deputy, goro}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, process("", approvalBy(c.keys), pay))
			r.request(c.from)
			r.work()
			for _, approver := range c.approvals {
				r.is(queue.Waiting)
				r.answer(approver, "approve")
			}
			r.is(queue.Completed, "pay")
			r.equal(r.approvers(), c.counted...)
		})
	}
}

func TestAListThatCannotApproveFailsTheJob(t *testing.T) {
	for name, c := range map[string]struct{ from, keys, reason string }{
		"no manager":          {ken, `approvers = ["{requester.manager}"]`, "ken@example.com has no manager"},
		"an empty group":      {aiko, `approvers = ["@legal"]`, `"legal"`},
		"only the requester":  {"boss+x@example.com", `approvers = ["boss@example.com"]`, "their own request"},
		"too few":             {fumi, `approvers = ["@finance"], need = 2`, "2 people must approve"},
		"all, with one short": {ken, `approvers = ["{requester.manager}", "@finance"], need = "all"`, "no manager"},
		"an outsider":         {aiko, `approvers = ["{buyer}"]`, "recipients.allow"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, process(`param = [{ name = "buyer", type = "email", default = "x@example.org" }]`, approvalBy(c.keys), pay))
			r.request(c.from)
			r.work()
			r.is(queue.Failed)
			r.contains(r.stored.Reason, c.reason)
			r.refuses(job.Skip{}, "cannot be skipped")
		})
	}
}

func TestDistinctLeavesOutEarlierApprovers(t *testing.T) {
	r := started(t, process("", manager, approvalBy(`approvers = ["boss@example.com", "fumi@example.com"], distinct = true`), pay))
	r.answer(boss, "approve")
	r.equal(r.job().Progress.Ask.Pending(), fumi)
	r.answer(fumi, "delegate boss@example.com")
	r.equal(r.events(fumi), "approval", "help/refused")
}

func TestWhoeverCorrectedARequestDoesNotApproveIt(t *testing.T) {
	r := started(t, process(amount, approvalBy(`approvers = ["@finance"]`), pay), "amount=1")
	r.do(job.Edit{By: fumi, Set: pairs("amount=2")})
	r.work()
	r.answer(fumi, "approve")
	r.is(queue.Waiting)
	r.equal(r.events(goro), "approval", "approval/changed")
	r.equal(r.events(fumi), "approval", "withdrawn/superseded", "help/late")
}

func TestOneRefusalRejectsAndTheOthersAreTold(t *testing.T) {
	r := started(t, process("", approvalBy(`approvers = ["@finance"], need = "all"`), pay))
	r.answer(fumi, "reject: too dear")
	r.is(queue.Rejected)
	r.equal([]string{r.stored.Reason, r.latest(goro, notice.Withdrawn).By}, "too dear", fumi)
}

func TestDelegation(t *testing.T) {
	r := started(t, process("", manager, pay))
	for _, barred := range []string{aiko, "aiko+x@example.com", "x@example.org", "robot@example.com", boss} {
		r.answer(boss, "delegate "+barred)
		r.equal([]string{r.latest(boss, notice.Help).Kind}, notice.Refused)
	}
	r.answer(boss, "delegate "+ken)
	r.answer(boss, "approve")
	r.is(queue.Waiting)
	r.answer(ken, "approve")
	r.equal(r.approvers(), ken+" for "+boss)
}

func TestRemindingEscalatingAndExpiring(t *testing.T) {
	r := started(t, process("", approvalBy(`approvers = ["boss@example.com"], expires = "3d", remind = "1d", escalate_after = "36h", escalate_to = ["{requester.manager.manager}"]`), pay))
	r.pass(0)
	r.equal([]string{r.last.After.String()}, "24h0m0s")
	r.pass(24 * time.Hour)
	r.pass(12 * time.Hour)
	r.equal(append(r.events(boss), r.events(fumi)...), "approval", "approval/reminder", "approval/escalated")
	r.pass(36 * time.Hour)
	r.is(queue.Rejected)
	r.equal(r.events(aiko), "received", "started", "rejected/expired")
}

func TestTheClockStartsWhenTheMailHasGone(t *testing.T) {
	r := newRig(t, process("", manager, pay))
	r.mailDown = true
	r.request(aiko)
	r.work()
	r.pass(30 * 24 * time.Hour)
	r.is(queue.Waiting)
	r.stored.Mailed = map[string]time.Time{r.last.AwaitMailed[0]: r.now}
	r.pass(6 * 24 * time.Hour)
	r.answer(boss, "approve")
	r.is(queue.Completed, "pay")
}

func TestAnAnswerCountsByWhenItArrived(t *testing.T) {
	r := started(t, process("", manager, pay))
	inTime := r.reply(r.latest(boss, notice.Approval), "approve")
	r.now = r.now.Add(8 * 24 * time.Hour)
	r.do(job.Due{ReadUpTo: inTime.Arrived})
	r.say(boss, "approve")
	r.is(queue.Waiting)
	r.equal(r.events(boss), "approval", "help/late")
	r.do(inTime)
	r.work()
	r.is(queue.Completed, "pay")
}

func TestUnclearWordsAreKeptAndAskedAbout(t *testing.T) {
	r := started(t, process("", manager, pay))
	r.answer(boss, "Approved.\nPay half only.")
	r.is(queue.Waiting)
	r.contains(r.last.What+r.latest(boss, notice.Help).Said, "Approved.\nPay half only.")
	r.do(r.reply(r.latest(boss, notice.Help), "approve\ncomment: in full, then"))
	r.work()
	r.equal([]string{r.latest(aiko, notice.Completed).Results[0].Comment}, "in full, then")
}

func TestAQuestionAndItsAnswer(t *testing.T) {
	r := started(t, process(amount, manager, pay), "amount=1")
	r.answer(boss, "ask: is there a second quote?")
	r.answer(aiko, "amount: 2\nHere it is.", "quote.pdf")
	answer := r.latest(boss, notice.Answer)
	r.equal([]string{answer.Question, answer.Files[0].Name, r.stored.Params["amount"]}, "is there a second quote?", "quote.pdf", "1")
	r.equal(r.files())
	r.do(r.reply(answer, "approve"))
	r.work()
	r.is(queue.Completed, "pay")
}

func TestTakingAnApprovalBack(t *testing.T) {
	t.Run("in time", func(t *testing.T) {
		r := started(t, process("", manager, pay))
		r.say(boss, "approve")
		r.answer(boss, "reject: wrong account")
		r.is(queue.Rejected)
		r.equal(r.approvers())
	})
	t.Run("once the payment has begun", func(t *testing.T) {
		r := started(t, process("", manager, pay))
		r.say(boss, "approve")
		r.claim()
		r.do(job.Begin{})
		r.say(boss, "reject: wrong account")
		r.is(queue.Running)
		r.equal(append(r.events(boss), r.events(ops)...), "approval", "help/too_late", "alert")
	})
}

func TestABrokenPeopleFileDecidesNothing(t *testing.T) {
	r := started(t, process("", manager, approvalBy(`approvers = ["@finance"]`), pay))
	broken := strings.Replace(staff, "ken@example.com", "not an address at all", 1)
	r.people(broken)
	if err := r.try(r.reply(r.latest(boss, notice.Approval), "approve")); !errors.Is(err, people.ErrBroken) {
		t.Fatalf("the reply gave %v", err)
	}
	r.pass(30 * 24 * time.Hour)
	r.is(queue.Waiting)
	r.now = r.now.Add(-30 * 24 * time.Hour)
	r.people(staff)
	r.say(boss, "approve")
	r.people(broken)
	r.work()
	r.equal([]string{string(r.stored.WaitsFor)}, "people")
	r.people(staff)
	r.pass(time.Minute)
	r.answer(fumi, "approve")
	r.is(queue.Completed, "pay")
}

func TestTheRequesterIsToldWhomTheJobWaitsFor(t *testing.T) {
	r := started(t, process(amount, read, manager, approvalBy(`approvers = ["fumi@example.com"], when = "total > 1"`)), "amount=1")
	r.equal(r.latest(aiko, notice.Started).Ahead[0].People, boss)
	r.answer(boss, "approve")
	r.equal(r.latest(aiko, notice.Status).Approvers, fumi)
	r.equal(r.events(aiko), "received", "started", "status")
}
