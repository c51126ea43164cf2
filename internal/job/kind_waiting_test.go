package job_test

import (
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
)

const laptop = `{ name = "laptop", assignees = ["ken@example.com"], gives = [{ name = "asset", type = "integer", required = true }] }`

func TestATaskStaysOpenUntilItHasItsValues(t *testing.T) {
	r := started(t, process("", laptop, pay))
	r.answer(ken, "done", "receipt.pdf")
	r.answer(ken, "asset: many")
	r.is(queue.Waiting)
	r.answer(ken, "asset: 42")
	r.is(queue.Completed, "pay")
	r.equal(r.events(ken), "task", "help/assignee", "help/assignee")
	r.equal([]string{r.stored.Params["asset"], r.job().Progress.Done[0].Files[0].Name}, "42", "receipt.pdf")
}

func TestValuesAloneDoNotFinishATask(t *testing.T) {
	r := started(t, process("", laptop, pay))
	r.answer(ken, "asset: 42")
	r.is(queue.Waiting)
	r.answer(ken, "完了")
	r.is(queue.Completed, "pay")
}

func TestAnExpiredTaskFailsAndCanBeGivenToAnother(t *testing.T) {
	r := started(t, process("", laptop, pay))
	r.pass(8 * 24 * time.Hour)
	r.is(queue.Failed)
	r.equal(r.events(ken), "task", "withdrawn")
	r.do(job.Reassign{People: []string{aiko}})
	r.work()
	r.answer(aiko, "done\nasset: 7")
	r.is(queue.Completed, "pay")
}

func TestAWaitIsNotStartedAfreshByAnEdit(t *testing.T) {
	r := started(t, process(amount, `{ name = "rest", wait = "3d" }`, pay))
	r.pass(48 * time.Hour)
	r.do(job.Edit{Set: pairs("amount=2")})
	r.pass(23 * time.Hour)
	r.is(queue.Waiting)
	r.pass(time.Hour)
	r.is(queue.Completed, "pay")
}

func TestAWaitForADateEndsAtItsFirstWorkingMoment(t *testing.T) {
	const keys = `hours = "Mon-Fri 09:00-17:00"` + "\n" + `param = [{ name = "start", type = "date" }]`
	r := started(t, process(keys, `{ name = "rest", until = "start" }`, pay), "start=2030-01-12")
	r.equal([]string{r.job().Progress.Until.Format(time.DateTime)}, "2030-01-14 09:00:00")
	r.do(job.Edit{Set: pairs("start=")})
	r.work()
	r.is(queue.Failed)
	r.do(job.Edit{Set: pairs("start=2030-01-01")})
	r.do(job.Retry{})
	r.work()
	r.is(queue.Completed, "pay")
}

// family returns a job that waits for its child, and the child.
func family(t *testing.T) (parent, child *rig) {
	badge := "[[process]]\nname = \"badge\"\n" + amount + "\nstep = [" + read + ", " + ship + "]\n"
	parent = started(t, process(amount, `{ name = "badge", process = "badge" }`, pay)+badge, "amount=4")
	request, given := parent.job().ChildRequest()
	request.Result = value.Resolve(request.Process.Params, nil, given, request.Process.Locale)
	entry, err := job.New(request, nil, parent.s, parent.now)
	parent.must(err)
	parent.do(job.ChildMade{Entry: entry})
	child = rigIn(t, parent.dir)
	child.s = parent.s
	child.stored = *entry.Job
	child.post(entry.Notices)
	return parent, child
}

func TestAJobEndsAsItsChildDoes(t *testing.T) {
	for name, c := range map[string]struct {
		outcome job.Event
		state   queue.State
		ran     []string
		alerts  []string
	}{
		"completed": {nil, queue.Completed, []string{"pay"}, nil},
		"failed":    {crash, queue.Failed, nil, []string{"alert"}},
		"rejected":  {job.Refused{Reason: "no photo"}, queue.Rejected, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			parent, child := family(t)
			child.outcomes["ship"] = c.outcome
			child.work()
			parent.do(job.Due{Child: child.job()})
			parent.work()
			parent.is(c.state, c.ran...)
			parent.equal(parent.events(ops), c.alerts...)
			child.equal(append(child.events(aiko), child.events(ops)...))
			if c.state == queue.Completed {
				parent.equal([]string{parent.stored.Params["total"], parent.job().Progress.Results()["badge"]}, "8", "did ship")
			}
			if c.state == queue.Rejected && !parent.latest(aiko, notice.Rejected).Correctable {
				t.Error("a child that did nothing keeps the request from being corrected")
			}
		})
	}
}

func TestARetryWaitsForTheSameChild(t *testing.T) {
	parent, child := family(t)
	child.outcomes["ship"] = crash
	child.work()
	parent.do(job.Due{Child: child.job()})
	parent.refuses(job.Edit{Set: pairs("amount=5")}, "is not finished")
	parent.do(job.Retry{})
	parent.work()
	parent.equal([]string{string(parent.stored.WaitsFor), parent.stored.Child}, "child", child.stored.ID)
}
