package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/queue"
)

// droppedLimit stops a job that kills every worker before its step begins, as a sheet too large for memory would.
const droppedLimit = 30

// Upkeep does what time alone brings about: it reclaims expired leases, releases due retries, reminds and
// expires approvals, concludes batches, and purges what is past retention.
func (f Flow) Upkeep(ctx context.Context) error {
	s := f.Settings
	for changed := true; changed; {
		overdue, err := f.Queue.Upkeep(ctx, queue.Upkeep{
			Retention: s.Retention.Duration, Memory: max(s.Retention.Duration, s.IMAP.MaxAge.Duration, 24*time.Hour),
			Lost: func(id string) []queue.Notice { return lostAlert(s, id) },
		})
		if err != nil {
			return err
		}
		changed = false
		for _, stored := range overdue {
			err := f.tend(ctx, f.Wrap(stored))
			if err != nil && !errors.Is(err, queue.ErrConflict) && !errors.Is(err, queue.ErrNotFound) {
				return err
			}
			changed = changed || err == nil
		}
	}
	return nil
}

func (f Flow) tend(ctx context.Context, j *Job) error {
	switch {
	case j.State != queue.Running && j.State != queue.Waiting: // another has dealt with it
		return queue.ErrConflict
	case j.damaged != nil:
		j.fail(queue.Unknown, j.damaged.Error())
	case j.State == queue.Running:
		j.reclaim()
	case j.Progress.Approval != nil:
		j.remindOrExpire()
	case j.Rows != nil && j.Rows.Left > 0:
		return queue.ErrConflict
	default:
		if err := f.concludeRows(ctx, j); err != nil {
			return err
		}
	}
	change := j.Change(System)
	change.Overdue = true
	_, err := f.Queue.Update(ctx, j.Job, change)
	if err == nil {
		zerolog.Ctx(ctx).Info().Str("job", j.ID).Str("state", string(j.State)).Msg(change.What)
	}
	return err
}

// reclaim deals with a job whose worker has stopped renewing its lease.
func (j *Job) reclaim() {
	if j.Progress.Begun != nil {
		j.Stumble(queue.Unknown, "the worker died or lost its lease while the step ran")
	} else if j.Progress.Dropped++; j.Progress.Dropped >= droppedLimit {
		j.Fail(queue.NotStarted, fmt.Sprintf("%d workers in a row died before they began the step", droppedLimit))
	} else {
		j.Requeue("the worker died before it began the step")
	}
}
