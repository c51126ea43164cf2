package engine

import (
	"context"
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

// jobsAtOnce is how many notices have their jobs read together.
const jobsAtOnce = 500

// Undelivered is a notice that has not gone, with what its job says about it.
type Undelivered struct {
	queue.Notice
	// Process is empty for a notice that is about no job, or about one that has been purged.
	Process string
	// Outdated is set for a dead notice whose job has moved on, so that it would mislead its reader. An unsent one
	// is never outdated, since the later news follows it in order.
	Outdated bool
}

// Undelivered looks up the jobs of notices from the outbox.
func (e Engine) Undelivered(ctx context.Context, notices []queue.Notice) (all []Undelivered, err error) {
	for some := range slices.Chunk(notices, jobsAtOnce) {
		jobs, err := e.jobsOfNotices(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, n := range some {
			found := Undelivered{Notice: n}
			if j := jobs[n.Job]; j != nil {
				found.Process = j.Process
				found.Outdated = n.Dead && e.Wrap(j).Outdates(n)
			} else if n.Dead && n.Job != "" { // Only a job that has ended is purged.
				found.Outdated = slices.Contains([]string{notice.Failed, notice.Approval, notice.Task}, n.Event)
			}
			all = append(all, found)
		}
	}
	return all, nil
}

func (e Engine) jobsOfNotices(ctx context.Context, notices []queue.Notice) (map[string]*queue.Job, error) {
	var ids []string
	for _, n := range notices {
		if n.Job != "" {
			ids = append(ids, n.Job)
		}
	}
	jobs, err := e.Queue.JobsByID(ctx, ids...)
	byID := map[string]*queue.Job{}
	for _, j := range jobs {
		byID[j.ID] = j
	}
	return byID, err
}
