package job

import (
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

// Outdates reports whether a notice about the job would mislead its reader if it were sent now: it tells of a failure
// or a rejection that is over, or asks for an answer that would no longer count.
func (j *Job) Outdates(n queue.Notice) bool {
	switch n.Event {
	case notice.Failed:
		return j.State != queue.Failed
	case notice.Rejected:
		return j.State != queue.Rejected
	case notice.Approval, notice.Task:
		content, _ := notice.Decode(n) // one that cannot be read has no token
		return j.Progress.Ask == nil || j.Progress.Ask.Token != content.Token
	}
	return false
}
