package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// rowsAtOnce is how many rows are made in memory before they are stored.
const rowsAtOnce = 1000

// Holder is the worker that has claimed a job.
type Holder struct {
	Name string
	// Runs reports whether it can run a step.
	Runs func(*settings.Step) bool
	// Save stores what has been decided about the job, and keeps the claim.
	Save func(*Job) error
}

// Batch reads a row's request. It is nil for a job that is no row, or whose batch has vanished.
func (e Engine) Batch(ctx context.Context, j *Job) (*Job, error) { return e.jobOrNil(ctx, j.Parent) }

// Proceed takes a claimed job as far as it goes without running a step. It returns the step for the holder to run,
// or nil once the job has stopped running. The holder stores the last of what was decided. batch is a row's request.
func (e Engine) Proceed(ctx context.Context, j, batch *Job, holder Holder) (*settings.Step, error) {
	for {
		err := e.Apply(j, job.Proceed{Runs: holder.Runs, Batch: batch})
		if err != nil {
			return nil, err
		}
		todo, step := j.Todo()
		if todo == job.Nothing || todo == job.RunStep {
			return step, nil
		}
		if j.Changed() { // a step's success must not be lost if what follows goes wrong
			if err := holder.Save(j); err != nil {
				return nil, err
			}
		}
		switch todo {
		case job.StoreKey:
			err = e.claimKey(j, holder)
		case job.MakeRows:
			err = e.startRows(ctx, j, holder.Name)
		case job.StartChild:
			err = e.startChild(ctx, j)
		}
		if errors.Is(err, queue.ErrNotFound) { // a file of the job's
			err = e.Apply(j, job.Stopped{Failure: queue.NotStarted, Reason: err})
		}
		if err != nil || j.State != queue.Running {
			return nil, err
		}
	}
}

// claimKey stores the business key that a step has given, in a change that holds nothing else.
func (e Engine) claimKey(j *Job, holder Holder) error {
	held := j.Key
	if err := e.Apply(j, job.ClaimKey{}); err != nil {
		return err
	}
	err := holder.Save(j)
	if errors.Is(err, queue.ErrKeyTaken) {
		return e.Apply(j, job.KeyTaken{Held: held})
	}
	return err
}

func (e Engine) startChild(ctx context.Context, j *Job) error {
	request, given := j.ChildRequest()
	entry, err := e.entryFrom(ctx, j, request, given)
	if err != nil {
		return err
	}
	return e.Apply(j, job.ChildMade{Entry: entry})
}

// startRows makes a job of each row of a claimed request, or queues the failed ones again.
func (e Engine) startRows(ctx context.Context, j *Job, by string) error {
	if !j.HasRows() {
		return e.makeRows(ctx, j, by)
	}
	if j.Progress.Batch.Reopen {
		if err := e.Queue.ReopenRows(ctx, j.Job, by); err != nil {
			return err
		}
	}
	return e.Apply(j, job.RowsMade{})
}

func (e Engine) makeRows(ctx context.Context, j *Job, by string) error {
	reading, err := e.sheetOf(ctx, j.Spec, j.Files)
	if err == nil {
		err = e.Apply(j, job.SheetRead{Reading: reading})
	}
	if err != nil || j.State != queue.Running {
		return err
	}
	if j.Progress.Batch.Discard {
		if err := e.Queue.DiscardRows(ctx, j.Job); err != nil {
			return err
		}
	}
	left := reading.Sheet.Rows
	room, err := e.rowRoom(ctx, j, len(left))
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(reading.Sheet.Rows, rowsAtOnce) {
		refusal, err := room.refusal(ctx, left)
		if err != nil {
			return err
		}
		if !refusal.IsZero() {
			return e.Apply(j, job.Stopped{Failure: queue.NotStarted, Reason: refusal})
		}
		left = left[len(chunk):]
		var entries []queue.Entry
		for _, row := range chunk {
			if entry, taken := j.RowEntry(row); taken {
				entries = append(entries, entry)
			}
		}
		if err := e.Queue.AddRows(ctx, j.Job, by, entries); err != nil {
			return err
		}
	}
	return e.Apply(j, job.RowsMade{Layout: &reading.Sheet.Layout})
}
