package job

import (
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

// After Redis was restored or lost, a job is not decided but put back. These changes need no settings, and tell nobody.

// FailAsUnknown stops a job that may have done more than it shows. Its business key can then never be freed.
func FailAsUnknown(stored *queue.Job, why catalog.Text) {
	putBackAs(stored, queue.Failed, queue.Unknown, why)
}

// CompleteByHand ends a job that an operator knows to have done its work.
func CompleteByHand(stored *queue.Job, now time.Time) {
	putBackAs(stored, queue.Completed, "", catalog.Text{})
	stored.Step = ""
	stored.Ended = now
}

func putBackAs(stored *queue.Job, state queue.State, failure queue.Failure, why catalog.Text) {
	j, damage := Read(stored)
	j.stopWaiting(state)
	j.Failure = failure
	j.Touched = true
	j.Progress.Begun = nil
	j.setReason(why, catalog.English)
	if damage == nil {
		stored.Progress = j.Progress.encode()
	}
}

// KnownAs says by what a later request is known as the repeat of this one or, given one of its rows, of that row.
// It is nil where the process has no repeats_within.
func (j *Job) KnownAs(row *queue.Job) *queue.Repeat {
	switch {
	case j.Spec == nil || j.Spec.RepeatsWithin.Duration == 0 || !j.canBeRepeat():
		return nil
	case row != nil:
		return j.rowRepeat(row.Params)
	}
	return &queue.Repeat{Fingerprint: j.fingerprint(), Within: j.Spec.RepeatsWithin.Duration}
}
