package queue

import (
	"context"
	"time"
)

// Upkeep says how long things are kept.
type Upkeep struct {
	// Retention is how long ended jobs stay. 0 keeps them for good.
	Retention time.Duration
	// Memory is how long a mail is known again after its job is purged, or after it acted without one. 0 is for good.
	Memory time.Duration
	// Lost returns the alert for a job whose hash was deleted by hand. If it is nil, a later call reports the job.
	Lost func(id string) []Notice
}

// Upkeep releases due retries, purges ended jobs and finishes cancelling batches. It returns up to 200 running and
// waiting jobs whose time has run out, for the caller to change with [Change.Overdue].
func (q *Queue) Upkeep(ctx context.Context, upkeep Upkeep) ([]*Job, error) {
	var reported []string
	for {
		reply, err := q.run(ctx, upkeepScript, args{
			"retention": upkeep.Retention.Milliseconds(), "memory": upkeep.Memory.Milliseconds(),
		}.with("reported", reported, len(reported) > 0))
		if err != nil {
			return nil, err
		}
		result := list(reply)
		more := result[0] == int64(1)
		cancelling := result[1] == int64(1)
		overdue := texts(result[2])
		if cancelling {
			if err := q.sweep(ctx); err != nil {
				return nil, err
			}
		}
		if upkeep.Lost != nil {
			reported = texts(result[3])
		}
		for _, id := range reported {
			if _, err := q.Add(ctx, "mailrun", Entry{Once: "lost:" + id, Notices: upkeep.Lost(id)}); err != nil {
				return nil, err
			}
		}
		if !more && len(reported) == 0 {
			return q.load(ctx, overdue)
		}
	}
}
