package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Order says which job an operator means, and who they are.
type Order struct {
	ID, By string
	// Version, unless 0, is the version they saw. Any other is a conflict.
	Version int
}

// Retry resumes a job at the step that stopped or, if fromStep is given, goes back to that step.
// It reaches the job's child too.
func (e Engine) Retry(ctx context.Context, o Order, fromStep string) (*Job, error) {
	return e.operate(ctx, o, func(j *Job) ([]queue.Linked, error) {
		if err := e.retry(ctx, j, fromStep); err != nil {
			return nil, err
		}
		return e.retryChild(ctx, j, o.By)
	})
}

func (e Engine) retry(ctx context.Context, j *Job, fromStep string) (err error) {
	retry := job.Retry{FromStep: fromStep}
	if j.State == queue.Rejected {
		if retry.Sheet, err = e.sheetOf(ctx, j.Spec, j.Files); err != nil {
			return err
		}
	}
	return e.Apply(j, retry)
}

// Skip passes over the step at which a job has stopped or waits. given are the values that it would have given.
func (e Engine) Skip(ctx context.Context, o Order, given ...value.Pair) (*Job, error) {
	return e.command(ctx, o, job.Skip{By: o.By, Set: given})
}

// Edit changes a job's parameters.
func (e Engine) Edit(ctx context.Context, o Order, given []value.Pair) (*Job, error) {
	return e.command(ctx, o, job.Edit{By: o.By, Set: given})
}

// Reassign gives the job's approval or task to other people.
func (e Engine) Reassign(ctx context.Context, o Order, people []string) (*Job, error) {
	return e.command(ctx, o, job.Reassign{People: people})
}

// Cancel stops a job that has not ended, with its child and any step that is running.
func (e Engine) Cancel(ctx context.Context, o Order) (*Job, error) {
	return e.command(ctx, o, job.Cancel{})
}

func (e Engine) command(ctx context.Context, o Order, event job.Event) (*Job, error) {
	return e.operate(ctx, o, func(j *Job) ([]queue.Linked, error) { return nil, e.Apply(j, event) })
}

// operate stores what decide makes of a job, with the changes that it returns for other jobs. A change in between is
// never overwritten: the command is decided afresh if it may be, and otherwise that is a conflict.
func (e Engine) operate(ctx context.Context, o Order, decide func(*Job) ([]queue.Linked, error)) (*Job, error) {
	for try := 1; ; try++ {
		j, err := e.Job(ctx, o.ID)
		if err != nil {
			return nil, err
		}
		err = e.operateOn(ctx, j, o, decide)
		if err == nil {
			return j, nil
		}
		// A busy job changes often, and is still the one that was to be cancelled.
		again := errors.Is(err, queue.ErrConflict) && o.Version == 0 && j.State == queue.Cancelled
		if !again || try == conflictTries {
			return nil, fmt.Errorf("job %s: %w", j.ID, err)
		}
	}
}

func (e Engine) operateOn(ctx context.Context, j *Job, o Order, decide func(*Job) ([]queue.Linked, error)) error {
	if o.Version != 0 && o.Version != j.Version {
		return fmt.Errorf("%w (it is at version %d, not %d)", queue.ErrConflict, j.Version, o.Version)
	}
	if err := e.MaySteer(ctx, j); err != nil {
		return err
	}
	child := j.OpenChild()
	also, err := decide(j)
	if err != nil || !j.Changed() {
		return err
	}
	change, err := e.changeWithChild(ctx, j, o.By, child)
	if err != nil {
		return err
	}
	change.Also = append(change.Also, also...)
	change.Once = "call:" + queue.NewID()
	_, err = e.Queue.Update(ctx, j.Job, change)
	return err
}

// MaySteer says why a row cannot take any command by itself, if it cannot. The job's own May methods say the rest.
func (e Engine) MaySteer(ctx context.Context, j *Job) error {
	if !j.IsRow() {
		return nil
	}
	batch, err := e.Job(ctx, j.Parent)
	if err != nil {
		return err
	}
	return batch.MayChangeRow(j)
}
