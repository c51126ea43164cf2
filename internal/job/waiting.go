package job

import (
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// peopleRetry is how often a job looks again at a people file that cannot be read.
const peopleRetry = time.Minute

// waitFor makes the job wait.
func (j *Job) waitFor(what queue.Wait) {
	j.State = queue.Waiting
	j.WaitsFor = what
	j.Progress.Since = j.now
	j.Progress.Dropped = 0
}

// stopWaiting puts the job in a state in which it waits for nothing.
func (j *Job) stopWaiting(state queue.State) {
	j.State = state
	j.WaitsFor = ""
	j.Progress.Since = time.Time{}
	j.Progress.Until = time.Time{}
	j.Progress.Ask = nil
}

// WaitingSince returns when a waiting job began to wait.
func (j *Job) WaitingSince() time.Time {
	if j.Progress.Since.IsZero() { // a retry of its row or its child has taken it back from failed
		return j.Updated
	}
	return j.Progress.Since
}

// waitingStep returns the step at which the job waits, or nil if the settings no longer have it as that kind of step.
func (j *Job) waitingStep() *settings.Step {
	step := j.stepCalled(j.Step)
	if step == nil || j.kindOf(step) != waits[j.WaitsFor] {
		return nil
	}
	return step
}

func (j *Job) setAlarm() {
	if waitsAt, found := waits[j.WaitsFor]; found && !j.peopleBroken {
		kinds[waitsAt].setAlarm(j)
	} else {
		j.change.After = peopleRetry
	}
}

// ringAt has the waiting job checked at a time.
func (j *Job) ringAt(at time.Time) { j.change.After = max(at.Sub(j.now), time.Millisecond) }

// Due is the moment at which a waiting job's time has come, or what it waits for may have changed.
type Due struct {
	// ReadUpTo is the time before which every mail that reached the job's mailbox has been dealt with.
	ReadUpTo time.Time
	// Child is the job that it waits for, or nil if that has vanished.
	Child *Job
	// FailedRows are the first few of a batch's failed rows.
	FailedRows []*queue.Job
	// Resent has, by row number, the later request in which a rejected row has come again.
	Resent map[int]string
}

func (e Due) apply(j *Job) error {
	switch waitsAt, found := waits[j.WaitsFor]; {
	case !j.damage.IsZero():
		j.fail(queue.Unknown, j.damage)
	case found:
		kinds[waitsAt].check(j, j.waitingStep(), e)
	default:
		j.checkPeopleFile()
	}
	return nil
}

func (j *Job) checkPeopleFile() {
	if _, err := j.settings.People(); err == nil {
		j.stopWaiting(queue.Queued)
		j.note(catalog.PeopleReadable)
	}
}

// Review has a waiting job follow settings, or a people file, that have changed.
type Review struct{}

func (Review) apply(j *Job) error {
	switch {
	case !j.damage.IsZero():
	case j.Progress.Ask != nil:
		j.refreshAsk()
	case j.WaitsFor == queue.ForTime:
		wait{}.check(j, j.waitingStep(), Due{})
	case j.WaitsFor == queue.ForPeople:
		j.checkPeopleFile()
	}
	j.changed = j.changed || len(j.history) > 0
	return nil
}

// tellOfWait tells the requester whom or what the job has begun to wait for, unless they know already.
func (j *Job) tellOfWait() {
	p := &j.Progress
	if !p.Announced {
		j.announce()
		return
	}
	if !slices.Contains(p.Foretold, j.Step) {
		p.Foretold = append(p.Foretold, j.Step)
		j.tell(notice.Status, j.summary)
	}
}
