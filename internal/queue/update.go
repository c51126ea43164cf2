package queue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"
)

// Change goes with the new values of a job's fields.
type Change struct {
	// By and What make the history line.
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

type wireChange struct {
	ID         string       `json:"id"`
	Version    int          `json:"version"`
	State      State        `json:"state"`
	Set        []string     `json:"set,omitempty"`
	Unset      []string     `json:"unset,omitempty"`
	Key        string       `json:"key,omitempty"`
	Twins      string       `json:"twins,omitempty"`
	Failure    Failure      `json:"failure,omitempty"`
	Touched    bool         `json:"touched,omitempty"`
	Files      []File       `json:"files,omitempty"`
	Notices    []wireNotice `json:"notices,omitempty"`
	By         string       `json:"by"`
	What       string       `json:"what"`
	After      int64        `json:"after,omitempty"`
	Op         string       `json:"op"`
	Token      string       `json:"token,omitempty"`
	Once       string       `json:"once,omitempty"`
	Overdue    bool         `json:"overdue,omitempty"`
	PauseAfter int          `json:"pause_after,omitempty"`
	Paused     []wireNotice `json:"pause_notices,omitempty"`
	Next       *wireWorker  `json:"next,omitempty"`
}

// Update stores job as it now is, with a history line and notices, and raises its Version. It returns ErrConflict if
// the job has changed since it was read. Only the value that Claim returned can finish a running job's step.
// After any other error, ErrNotReplicated included, the holder can make the same call again.
func (q *Queue) Update(ctx context.Context, job *Job, change Change) (updated Updated, err error) {
	run := q.run
	if change.Durable {
		run = q.runDurably
	}
	fields := job.fields()
	wire := q.wireChange(job, fields, change)
	reply, err := run(ctx, updateScript, wire)
	if err != nil {
		return Updated{}, err
	}
	result := list(reply)
	if result[0] != "ok" {
		return Updated{}, refusal(result[0], job)
	}
	version, _ := result[1].(int64)
	job.Version, job.stored, updated.BatchDue = int(version), fields, result[2] == int64(1)
	if wire.Next != nil && len(result) > 3 {
		updated.Next, err = claimed(result[3], wire.Next.Token)
	} else if job.State == Cancelled && job.Rows != nil {
		err = q.sweep(ctx)
	}
	return updated, err
}

func refusal(verdict any, job *Job) error {
	switch verdict {
	case "missing":
		return fmt.Errorf("job %s: %w", job.ID, ErrNotFound)
	case "taken":
		return ErrKeyTaken
	case "twin":
		return ErrTwin
	}
	return ErrConflict
}

func (q *Queue) wireChange(job *Job, fields map[string]string, change Change) wireChange {
	wire := wireChange{
		ID: job.ID, Version: job.Version, State: job.State, Key: job.Key, Twins: fields["twins"], Failure: job.Failure,
		Touched: job.Touched, Files: change.Files, Notices: wireNotices(change.Notices), By: change.By, What: change.What,
		Op: newToken(), Token: job.token, Once: change.Once, Overdue: change.Overdue,
		PauseAfter: change.PauseAfter, Paused: wireNotices(change.Paused),
	}
	wire.Set, wire.Unset = job.changes(fields)
	if job.token != "" { // the same for every try at this change
		wire.Op = job.token + ":" + strconv.Itoa(job.Version)
		if next := change.Next; next != nil && len(next.Serves) > 0 && (q.replicas == 0 || q.confirmed.Load()) {
			sum := sha256.Sum256([]byte(wire.Op))
			wire.Next = q.wireWorker(*next, hex.EncodeToString(sum[:10]))
		}
	}
	switch {
	case job.State == Running:
		wire.After = q.lease.Milliseconds()
	case job.State == Delayed || change.After != 0:
		wire.After = max(change.After.Milliseconds(), 1)
	}
	return wire
}
