package queue

import (
	"context"
	"time"

	store "github.com/mailrun/mailrun/internal/queue"
)

// Change goes with the new values of a job's fields.
type Change struct {
	// By and What make the history line. An empty What makes none.
	By, What string
	Notices  []Notice
	// After is when a delayed or waiting job is next due. A batch that waits for its rows leaves it 0.
	After time.Duration
	// Files from [Queue.Store] are kept for as long as the job is.
	Files []File
	// Once, if set, makes the change act once under that name.
	Once string
	// Overdue makes the change conditional on the job's lease or wait having run out.
	Overdue bool
	// Durable waits for [Options.WaitReplicas].
	Durable bool
	// PauseAfter counts the change as a failure. That many in a row pause the queue and post Paused.
	PauseAfter int
	Paused     []Notice
	// Next saves the holder a round trip as it lets go of a job: it may claim the next in the same call.
	Next *Worker
}

// Updated is what came of an update.
type Updated struct {
	// BatchDue says that a batch may have no rows left to wait for, in which case [Queue.Upkeep] returns it.
	BatchDue bool
	// Next is the job claimed for [Change.Next], if one was. If not, Claim may still find one.
	Next *Job
}

// Update stores job as it now is, with a history line and notices, and raises its Version. It returns ErrConflict if
// the job has changed since it was read. Only the value that Claim returned can finish a running job's step.
// After any other error, ErrNotReplicated included, the holder can make the same call again.
func (q *Queue) Update(ctx context.Context, job *Job, change Change) (updated Updated, err error) {
	stored := job.internal()
	result, err := q.store.Update(ctx, stored, change.internal())
	job.Version = stored.Version
	job.stored = stored
	return Updated{BatchDue: result.BatchDue, Next: exportClaimed(result.Next)}, err
}

func (c Change) internal() store.Change {
	change := store.Change{
		By: c.By, What: c.What, Notices: convert(c.Notices, Notice.internal), After: c.After, Files: convert(c.Files, File.internal),
		Once: c.Once, Overdue: c.Overdue, Durable: c.Durable,
		PauseAfter: c.PauseAfter, Paused: convert(c.Paused, Notice.internal),
	}
	if c.Next != nil {
		change.Next = new(c.Next.internal())
	}
	return change
}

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
	internal := store.Upkeep{Retention: upkeep.Retention, Memory: upkeep.Memory}
	if upkeep.Lost != nil {
		internal.Lost = func(id string) []store.Notice { return convert(upkeep.Lost(id), Notice.internal) }
	}
	jobs, err := q.store.Upkeep(ctx, internal)
	return convert(jobs, exportJob), err
}
