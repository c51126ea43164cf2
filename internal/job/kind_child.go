package job

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// child is a step that starts another process as a job of its own, and waits for it.
type child struct{}

// begin waits for a child that the step has started before. Otherwise the holder makes one: see [Job.ChildRequest].
func (child) begin(j *Job, step *settings.Step) {
	if id := j.Progress.Children[step.Name]; id != "" {
		j.waitForChild(id)
	}
}

func (child) check(j *Job, step *settings.Step, due Due) {
	c := due.Child
	switch {
	case c == nil:
		delete(j.Progress.Children, j.Step)
		j.fail(queue.Unknown, catalog.ChildVanished.With(j.Child))
	case c.State == queue.Completed:
		j.finishChild(step, c)
	case c.State == queue.Failed:
		j.Log = clip.Tail(j.Log+c.Log, logLimit)
		j.fail(c.Failure, catalog.ChildFailed.With(c.ID, c.Step, c.Why()))
	case c.State == queue.Rejected:
		j.letGoOfChild(c)
		j.note(catalog.ChildRejected.With(c.ID))
		j.reject(rejectionOf(c))
	case c.State == queue.Cancelled:
		j.letGoOfChild(c)
		delete(j.Progress.Children, j.Step)
		j.fail(failureIf(c.Touched), catalog.ChildCancelled.With(c.ID))
	}
}

func (child) setAlarm(*Job) {} // the child wakes it

// ChildRequest returns the request for the child of the step at which the job stands, and the values to give it.
// The id follows from the job's, so a worker that repeats this after a crash starts no second child.
func (j *Job) ChildRequest() (Request, []value.Pair) {
	process := j.settings.Process(j.stepCalled(j.Step).Process)
	origin := j.Progress.Origin
	return Request{
		ID: DeriveID(j.ID, "child", j.Progress.Spawned), Process: process, Owner: j,
		From: j.From, FromName: j.Name, Subject: j.Subject, Text: j.Text, Thread: j.Progress.Thread, Mailbox: j.Mailbox,
		To: origin.To, Cc: origin.Cc, ForwardedFrom: origin.ForwardedFrom, Arrived: origin.Arrived,
	}, j.valuesFor(process)
}

// ChildMade starts a child, in the same transaction in which the job begins to wait for it.
type ChildMade struct{ Entry queue.Entry }

func (e ChildMade) apply(j *Job) error {
	j.change.Spawn = &e.Entry
	j.change.Durable = true
	j.Progress.Spawned++
	set(&j.Progress.Children, j.Step, e.Entry.Job.ID)
	j.risk()
	j.waitForChild(e.Entry.Job.ID)
	return nil
}

func (j *Job) waitForChild(id string) {
	j.Child = id
	j.waitFor(queue.ForChild)
	j.withdrawOutdated()
	j.announce()
	j.note(catalog.WaitsForJob.With(id))
}

// OpenChild returns the id of the child that an unfinished step of the job has started, or "". There is at most one.
func (j *Job) OpenChild() string {
	for _, id := range j.Progress.Children {
		return id
	}
	return ""
}

// finishChild takes over a completed child's text, files and given values.
func (j *Job) finishChild(step *settings.Step, c *Job) {
	text, files := c.Progress.Output()
	_, own := j.Progress.Output()
	done := Done{Kind: settings.Child, How: RanChild, Once: true, Child: c.ID, Text: text, Files: withNamesakes(own, files), Values: map[string]string{}}
	done.ChildsApprovals = c.approvalsForOthers()
	for name, text := range c.Params {
		if c.Progress.wasGivenByStep(name) && (step == nil || slices.Contains(names(step.Gives), name)) {
			done.Values[name] = text
		}
	}
	j.keep(files)
	if step != nil {
		given := j.readGiven(step, done.Values, nil)
		done.Values = given.Values
		if len(given.Problems) > 0 {
			j.Progress.Left = &done
			j.fail(queue.Unknown, catalog.WrongValueGiven.With(catalog.JoinWith(given.Problems, catalog.Plain(" "))))
			return
		}
	}
	j.note(catalog.StepFinished.With(j.Step))
	j.finishStep(done)
	j.goOn()
}

// approvalsForOthers returns the job's approvals as its owner or its child keeps them, with the process in each step's name.
func (j *Job) approvalsForOthers() []Approval {
	approvals := j.Progress.Approvals()
	for i, approval := range approvals {
		if !strings.Contains(approval.Step, "/") {
			approvals[i].Step = j.Process + "/" + approval.Step
		}
	}
	return approvals
}

// letGoOfChild deals with a child that ended without completing. If it did nothing, the step may start another.
func (j *Job) letGoOfChild(c *Job) {
	if c.Touched {
		j.Progress.Final = true
		return
	}
	delete(j.Progress.Children, j.Step)
	j.unrisk(len(j.Progress.Risked) > 1)
}

func rejectionOf(c *Job) rejection {
	if refusal := c.Progress.Refusal; refusal != nil {
		return rejection{kind: notice.ByPerson, by: refusal.By, reason: catalog.Plain(refusal.Comment)}
	}
	return rejection{kind: notice.ByStep, reason: cmp.Or(c.Why(), catalog.ChildRejected.With(c.ID))}
}

// failureIf returns how far a step got, from whether it may have done something.
func failureIf(touched bool) queue.Failure {
	if touched {
		return queue.Unknown
	}
	return queue.NotStarted
}
