package job

import (
	"cmp"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

func (j *Job) complete() {
	j.announce()
	j.end(queue.Completed)
	j.note(catalog.JobCompleted)
	j.tellOutcome(notice.Completed, func(language string) notice.Content {
		c := j.withSheet(j.content(language))
		c.Text, c.Files = j.Progress.Attached()
		c.Results = j.approvalResults(language)
		return c
	})
}

// end stops the job in a state, and tells anyone whose answer it was still waiting for.
func (j *Job) end(state queue.State) {
	j.outdateAsk()
	j.stopWaiting(state)
	j.withdrawOutdated()
}

// rejection is why a job is rejected. kind is one of notice's kinds of rejected.
type rejection struct {
	kind      string
	reason    catalog.Text
	by        string
	approvers []string
	first     *notice.First
}

// reject ends a job that is the requester's to fix. It frees the key, unless work may have been done under it.
func (j *Job) reject(why rejection) {
	j.announce()
	j.turnAway(why)
	if j.Touched && j.Key != "" && !j.IsRow() {
		j.alert(j.keptKeyAlarm())
	}
}

// turnAway rejects a job, whether or not it has started.
func (j *Job) turnAway(why rejection) {
	j.end(queue.Rejected)
	j.Progress.Begun = nil
	if why.by != "" {
		j.setReason(cmp.Or(why.reason, catalog.RejectedBy.With(why.by)), j.language())
	} else {
		j.setReason(why.reason, j.language())
	}
	if !j.Touched {
		j.Key = ""
	}
	j.tellOutcome(notice.Rejected, j.rejected(why))
	if j.isUnheard() {
		j.alert(j.unheardAlarm())
	}
}

// rejected words a rejection.
func (j *Job) rejected(why rejection) draft {
	return func(language string) notice.Content {
		c := j.withSheet(j.content(language))
		c.State = queue.Rejected
		c.Kind = why.kind
		c.Reason = why.reason.In(language)
		c.By = why.by
		c.Approvers = why.approvers
		c.First = why.first
		c.Names = fileNames(j.Files)
		return j.withForm(c, language)
	}
}

// breakDown fails a job for a cause of its own, which counts towards the process's pause_after.
func (j *Job) breakDown(failure queue.Failure, reason catalog.Text) {
	j.fail(failure, reason)
	if j.Spec != nil && j.Spec.PauseAfter > 0 {
		j.change.PauseAfter = int(j.Spec.PauseAfter)
		j.change.Paused = j.pausedAlarm().Notices(j.settings, "")
	}
}

// fail stops the job for an operator. A row or a child leaves the telling to the job that waits for it.
func (j *Job) fail(failure queue.Failure, reason catalog.Text) {
	j.announce()
	j.failQuietly(failure, reason)
	if j.IsRow() || j.IsChild() {
		return
	}
	j.tellOutcome(notice.Failed, func(language string) notice.Content { return j.withSheet(j.content(language)) })
	j.alert(j.failedAlarm())
}

func (j *Job) failQuietly(failure queue.Failure, reason catalog.Text) {
	j.end(queue.Failed)
	j.Failure = failure
	j.Progress.Failures = 0 // a row is retried with its batch, without an event of its own
	j.Progress.Begun = nil
	j.setReason(reason, catalog.English)
	j.note(catalog.JobFailed.With(j.Step, reason))
}

// cancel stops the job. by is the requester, or "" for an operator.
func (j *Job) cancel(by string) {
	j.end(queue.Cancelled)
	j.note(catalog.JobCancelled)
	j.tellOutcome(notice.Cancelled, func(language string) notice.Content {
		c := j.withSheet(j.content(language))
		c.By = by
		c.Touched = j.Touched
		if c.Batch != nil && j.Rows != nil {
			rows := *j.Rows
			rows.Cancelled += rows.Left
			rows.Left = 0
			c.Batch.Rows = &rows
		}
		return c
	})
	if !j.Touched {
		j.Key = ""
	} else if !j.IsRow() && !j.IsChild() {
		j.alert(j.cancelledAlarm())
	}
}
