package queue

import (
	"context"

	store "github.com/mailrun/mailrun/internal/queue"
)

// Worker says what a worker may claim now.
type Worker struct {
	// Name goes into the history. Workers with one Host share HostSlots.
	Name, Host string
	// Slots limits the jobs running on all machines, and HostSlots those on this one. 0 is no limit.
	Slots, HostSlots int
	Serves           []Served
}

// Served is a process whose queue a worker takes from.
type Served struct {
	Process  string `json:"process"`
	Priority int    `json:"priority"`
	Slots    int    `json:"slots"`
}

func (w Worker) internal() store.Worker {
	serves := convert(w.Serves, func(s Served) store.Served {
		return store.Served{Process: s.Process, Priority: s.Priority, Slots: s.Slots}
	})
	return store.Worker{Name: w.Name, Host: w.Host, Slots: w.Slots, HostSlots: w.HostSlots, Serves: serves}
}

// Claim leases the next job: the oldest of the highest priority for which there is a slot. It returns nil if none.
// While replicas are missing, no step could begin, so it claims nothing and returns ErrNotReplicated.
func (q *Queue) Claim(ctx context.Context, worker Worker) (*Job, error) {
	job, err := q.store.Claim(ctx, worker.internal())
	return exportClaimed(job), err
}

// Renew extends the lease on a job from Claim. It returns ErrConflict once the job is cancelled or reclaimed.
// It may run while the job is being changed or updated.
func (q *Queue) Renew(ctx context.Context, job *Job) error {
	return q.store.Renew(ctx, job.leased())
}

// Release frees the slot of a job that was cancelled while it ran, once its step has stopped.
func (q *Queue) Release(ctx context.Context, job *Job) error {
	return q.store.Release(ctx, job.leased())
}

// Pause holds a process's queue, or with hold false frees it.
func (q *Queue) Pause(ctx context.Context, process, by string, hold bool) error {
	return q.store.Pause(ctx, process, by, hold)
}
