package engine

import (
	"context"
	"errors"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
)

// jobOrNil reads a job that may have vanished. For the empty id it is nil too.
func (f Flow) jobOrNil(ctx context.Context, id string) (*Job, error) {
	if id == "" {
		return nil, nil
	}
	child, err := f.Job(ctx, id)
	if errors.Is(err, queue.ErrNotFound) {
		return nil, nil
	}
	return child, err
}

// changeWithChild returns a job's change. childID is the child that it had before the event. If the job no longer
// waits for that child, the change cancels it too.
func (f Flow) changeWithChild(ctx context.Context, j *Job, by, childID string) (queue.Change, error) {
	change := j.Change(by)
	if j.State != queue.Cancelled && j.OpenChild() == childID {
		return change, nil
	}
	child, err := f.jobOrNil(ctx, childID)
	if child == nil || child.State.Ended() {
		return change, err
	}
	grandchild := child.OpenChild()
	if err := f.Apply(child, job.Cancel{}); err != nil {
		return change, err
	}
	cancellation, err := f.changeWithChild(ctx, child, by, grandchild)
	change.Also = append(change.Also, queue.Linked{Job: child.Job, Change: cancellation})
	return change, err
}

// retryChild returns the changes that retry a job's child, and that one's, as far as they have stopped.
func (f Flow) retryChild(ctx context.Context, j *Job, by string) ([]queue.Linked, error) {
	child, err := f.jobOrNil(ctx, j.OpenChild())
	if child == nil || child.State != queue.Failed && child.State != queue.Rejected {
		return nil, err
	}
	if err := f.retry(ctx, child, ""); err != nil {
		return nil, err
	}
	change := child.Change(by)
	change.Also, err = f.retryChild(ctx, child, by)
	return []queue.Linked{{Job: child.Job, Change: change}}, err
}
