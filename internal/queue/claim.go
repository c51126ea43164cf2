package queue

import (
	"context"
	"slices"
	"strconv"
)

// Worker says what a worker may claim now.
type Worker struct {
	// Name goes into the history. Workers with one Host share HostSlots.
	Name, Host string
	// Slots limits the jobs running on all machines, and HostSlots those on this one. 0 is no limit.
	Slots, HostSlots int
	Serves           []Served
	// Seats are those of the caller's idle sessions, at most one of each licence. A job that needs such a licence
	// shares the session's seat instead of taking another.
	Seats []*Seat
}

// Route names a queue. An empty Tag is the default one, and an empty Licence is none.
type Route struct{ Process, Tag, Licence string }

// name is what follows "queue:" in the key.
func (r Route) name() string {
	if r.Tag == "" && r.Licence == "" {
		return r.Process
	}
	return r.Process + ":" + r.Tag + ":" + r.Licence
}

// Served is a queue that a worker takes from.
type Served struct {
	Process, Tag, Licence string
	Priority              int
	// Slots limits the running jobs of the process, over all its queues.
	Slots int
	// Seats limits the holders of the licence, over all processes.
	Seats int
	// Stray marks a queue that no step leads to any more. Its jobs take no seat, and are to be queued again.
	Stray bool
}

// Route names the queue.
func (s Served) Route() Route { return Route{s.Process, s.Tag, s.Licence} }

// Claim leases the next job: the oldest of the highest priority for which there is a slot and a seat. It returns nil
// if there is none. While replicas are missing, no step could begin, so it claims nothing and returns
// ErrNotReplicated.
func (q *Queue) Claim(ctx context.Context, worker Worker) (*Job, error) {
	if len(worker.Serves) == 0 {
		return nil, nil
	}
	if !q.confirmed.Load() {
		if err := q.Replicated(ctx); err != nil {
			return nil, err
		}
	}
	token := NewID()
	reply, err := q.run(ctx, claimScript, q.wireWorker(worker, token))
	if err != nil {
		return nil, err
	}
	return claimed(reply, token)
}

type wireWorker struct {
	Token     string      `json:"token"`
	By        string      `json:"by"`
	Host      string      `json:"host"`
	Lease     int64       `json:"lease"`
	Slots     int         `json:"slots,omitempty"`
	HostSlots int         `json:"host_slots,omitempty"`
	Queues    []wireQueue `json:"queues"`
	Sessions  []string    `json:"sessions,omitempty"`
}

type wireQueue struct {
	Name     string `json:"name"`
	Process  string `json:"process"`
	Priority int    `json:"priority"`
	Slots    int    `json:"slots"`
	Licence  string `json:"licence,omitempty"`
	Seats    int    `json:"seats"`
}

func (q *Queue) wireWorker(w Worker, token string) *wireWorker {
	wire := &wireWorker{
		Token: token, By: w.Name, Host: w.Host, Lease: q.lease.Milliseconds(), Slots: w.Slots, HostSlots: w.HostSlots,
		Queues: make([]wireQueue, len(w.Serves)),
	}
	for i, served := range w.Serves {
		wire.Queues[i] = wireQueue{Name: served.Route().name(), Process: served.Process, Priority: served.Priority, Slots: served.Slots}
		if !served.Stray {
			wire.Queues[i].Licence = served.Licence
			wire.Queues[i].Seats = served.Seats
		}
	}
	for _, seat := range w.Seats {
		wire.Sessions = append(wire.Sessions, seat.session)
	}
	return wire
}

func claimed(reply any, token string) (*Job, error) {
	if len(list(reply)) == 0 {
		return nil, nil
	}
	job, err := decodeJob(record(reply))
	if err != nil {
		return job, err
	}
	job.token = token
	if len(list(reply)) > 2 {
		job.batchAt = texts(list(reply)[2])
	}
	return job, nil
}

// HasBatch reports whether a job is the batch of a row from Claim, as it was when the row was claimed.
// Only its counts of rows may be older, since they change without a new version.
func (j *Job) HasBatch(batch *Job) bool {
	at := []string{strconv.Itoa(batch.Version), strconv.FormatInt(batch.Updated.UnixMilli(), 10)}
	return j.Parent == batch.ID && slices.Equal(j.batchAt, at)
}

// Renew extends the lease on a job from Claim. It returns ErrConflict once the job is cancelled or reclaimed.
// A cancelled job then keeps its slot and seat for another lease, so a holder that is still stopping the step goes on
// calling it. It may run while the job is being changed or updated.
func (q *Queue) Renew(ctx context.Context, job *Job) error {
	held, err := q.runNumber(ctx, renewScript, args{"id": job.ID, "token": job.token, "lease": q.lease.Milliseconds()})
	if err == nil && held == 0 {
		return ErrConflict
	}
	return err
}

// Release frees the slot and seat of a job that was cancelled while it ran, once its step has stopped.
func (q *Queue) Release(ctx context.Context, job *Job) error {
	_, err := q.run(ctx, releaseScript, args{"id": job.ID, "token": job.token})
	return err
}

// Pause holds a process's queue, or with hold false frees it.
func (q *Queue) Pause(ctx context.Context, process, by string, hold bool) error {
	_, err := q.run(ctx, pauseScript, args{"process": process, "by": by, "hold": hold})
	return err
}

// Lock takes or extends the lock called name for one lease, and reports whether owner has it.
func (q *Queue) Lock(ctx context.Context, name, owner string) (bool, error) {
	held, err := q.runNumber(ctx, lockScript, args{"name": name, "token": owner, "lease": q.lease.Milliseconds()})
	return held == 1, err
}

// Unlock gives up a lock, if owner has it.
func (q *Queue) Unlock(ctx context.Context, name, owner string) error {
	_, err := q.run(ctx, lockScript, args{"name": name, "token": owner, "lease": 0})
	return err
}
