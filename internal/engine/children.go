package engine

import (
	"context"
	"errors"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
)

// jobOrNil reads a job that may have vanished. For the empty id it is nil too.
func (e Engine) jobOrNil(ctx context.Context, id string) (*Job, error) {
	if id == "" {
		return nil, nil
	}
	child, err := e.Job(ctx, id)
	if errors.Is(err, queue.ErrNotFound) {
		return nil, nil
	}
	return child, err
}

// changeWithChild returns a job's change. childID is the child that it had before the event. If the job no longer
// waits for that child, the change cancels it too.
func (e Engine) changeWithChild(ctx context.Context, j *Job, by, childID string) (queue.Change, error) {
	change := j.Change(by)
	if j.State != queue.Cancelled && j.OpenChild() == childID {
		return change, nil
	}
	child, err := e.jobOrNil(ctx, childID)
	if child == nil || child.State.Ended() {
		return change, err
	}
	grandchild := child.OpenChild()
	if err := e.Apply(child, job.Cancel{}); err != nil {
		return change, err
	}
	cancellation, err := e.changeWithChild(ctx, child, by, grandchild)
	change.Also = append(change.Also, queue.Linked{Job: child.Job, Change: cancellation})
	return change, err
}

// retryChild returns the changes that retry a job's child, and that one's, as far as they have stopped.
func (e Engine) retryChild(ctx context.Context, j *Job, by string) ([]queue.Linked, error) {
	child, err := e.jobOrNil(ctx, j.OpenChild())
	if child == nil || child.State != queue.Failed && child.State != queue.Rejected {
		return nil, err
	}
	if err := e.retry(ctx, child, ""); err != nil {
		return nil, err
	}
	change := child.Change(by)
	change.Also, err = e.retryChild(ctx, child, by)
	return []queue.Linked{{Job: child.Job, Change: change}}, err
}
