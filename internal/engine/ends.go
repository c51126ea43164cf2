package engine

import (
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

func (j *Job) complete() {
	j.announce()
	j.State = queue.Completed
	j.note("completed")
	content := j.content()
	content.Text, content.Files = j.Progress.attached()
	j.tell(notice.Completed, j.withSheet(content))
}

// reject ends a job that is the requester's to fix. It frees the key, unless work may have been done under it.
func (j *Job) reject(why notice.Content) {
	j.announce()
	j.State, j.Reason, j.Progress.Approval = queue.Rejected, why.Reason, nil
	j.tell(notice.Rejected, j.withSheet(j.rejection(why)))
	if !j.Touched {
		j.Key = ""
	} else if j.Key != "" && !j.IsRow() {
		j.post(j.keptKeyAlert())
	}
}

// Fail stops the job for an operator. It counts towards the process's pause_after.
func (j *Job) Fail(failure queue.Failure, reason string) {
	j.fail(failure, reason)
	if j.Spec != nil && j.Spec.PauseAfter > 0 {
		j.change.PauseAfter, j.change.Paused = int(j.Spec.PauseAfter), j.pausedAlert()
	}
}

func (j *Job) fail(failure queue.Failure, reason string) {
	j.announce()
	j.State, j.Failure, j.Reason, j.Progress.Begun, j.Progress.Approval = queue.Failed, failure, reason, nil, nil
	j.note("failed at %s: %s", j.Step, reason)
	if !j.IsRow() {
		j.tell(notice.Failed, j.withSheet(j.content()))
		j.post(j.failedAlert())
	}
}

// cancel stops the job. by is the requester, or "" for an operator.
func (j *Job) cancel(by string) {
	content := j.withSheet(j.content())
	content.By, content.Touched = by, j.Touched
	if content.Batch != nil && j.Rows != nil {
		rows := *j.Rows
		rows.Left, rows.Cancelled = 0, rows.Cancelled+rows.Left
		content.Batch.Rows = &rows
	}
	j.State, j.Progress.Approval, content.State = queue.Cancelled, nil, queue.Cancelled
	j.note("cancelled")
	j.tell(notice.Cancelled, content)
	if !j.Touched {
		j.Key = ""
	} else if !j.IsRow() {
		j.post(j.cancelledAlert())
	}
}
