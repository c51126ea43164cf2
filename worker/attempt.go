package worker

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// task is one step of one job. request is the job itself, or a row's batch.
type task struct {
	job, request *engine.Job
	step         *settings.Step
	params       map[string]string
}

// output returns what the output folder starts with. A row's also has its batch's files, which stay the batch's own.
func (t task) output() (shared, all []queue.File) {
	_, own := t.job.Progress.Output()
	if t.job.IsRow() {
		_, shared = t.request.Progress.Output()
		shared = slices.DeleteFunc(slices.Clone(shared), func(file queue.File) bool {
			return slices.ContainsFunc(own, func(mine queue.File) bool { return mine.Name == file.Name })
		})
	}
	return shared, slices.Concat(shared, own)
}

// attempt runs a step once and records on the job what came of it. An error is Redis's.
func (e *executor) attempt(held context.Context, t task) error {
	_, carried := t.output()
	err := e.workspace.prepare(held, e.Queue, e.runner, t.request.Files, carried)
	if err == nil && t.job.Progress.RowsDone() {
		err = e.workspace.writeRows(held, e.Queue, t.job.ID)
	}
	if errors.Is(err, errFolder) || errors.Is(err, queue.ErrNotFound) {
		return e.Apply(t.job, job.Stopped{Failure: queue.NotStarted, Reason: err})
	}
	if err != nil {
		return err
	}
	secrets, failure := e.setUp(held, t)
	if begun, err := e.begin(held, t); !begun {
		return err
	}
	if failure != nil {
		return e.record(held, t, *failure)
	}
	return e.record(held, t, e.execute(held, t, e.given(t, secrets)))
}

// record notes an attempt's outcome on the job.
func (e *executor) record(held context.Context, t task, o outcome) error {
	j := t.job
	if o.err == nil {
		return e.finish(context.WithoutCancel(held), t, o)
	}
	reason, rejected := errors.AsType[rejection](o.err)
	switch {
	case rejected:
		return e.Apply(j, job.Refused{Reason: strings.TrimSpace(string(reason)), Log: o.log})
	case errors.Is(o.err, ErrLater):
		return e.Apply(j, job.Postponed{Log: o.log})
	case o.failure == queue.NotStarted && held.Err() != nil:
		return e.Apply(j, job.Requeued{Reason: context.Cause(held), Log: o.log})
	}
	return e.Apply(j, job.AttemptFailed{Failure: o.failure, Reason: o.err, Log: o.log})
}

// begin records the attempt. Without the replicas that the settings ask for, it gives the job back instead.
func (e *executor) begin(held context.Context, t task) (begun bool, err error) {
	ctx := context.WithoutCancel(held)
	j := t.job
	if err := e.Apply(j, job.Begin{}); err != nil {
		return false, err
	}
	change := j.Change(e.name)
	if _, err = e.update(ctx, j, change); !errors.Is(err, queue.ErrNotReplicated) {
		return err == nil, err
	}
	change.Durable = false
	if _, stored := e.update(ctx, j, change); stored != nil {
		return false, stored
	}
	return false, errors.Join(err, e.Apply(j, job.Requeued{Reason: catalog.TooFewReplicas}), e.save(ctx, j, nil))
}

// finish stores what a step that succeeded has left. If that cannot be done, the step has still done its work, so a
// person must decide.
func (e *executor) finish(ctx context.Context, t task, o outcome) error {
	j := t.job
	left, err := e.collect(ctx, t)
	switch {
	case err == nil:
		return e.Apply(j, job.Finished{Text: o.text, Log: o.log + left.log, Files: left.files, Uploaded: left.uploaded, Values: left.values})
	case isOutage(err):
		return err
	}
	return e.Apply(j, job.Stopped{Failure: queue.Unknown, Reason: err, Log: stdoutForLog(o.text) + o.log})
}
