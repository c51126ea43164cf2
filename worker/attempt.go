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
func (l *lane) attempt(held context.Context, t task) error {
	_, carried := t.output()
	err := l.workspace.prepare(held, l.Queue, l.runner, t.request.Files, carried)
	if err == nil && t.job.Progress.RowsDone() {
		err = l.workspace.writeRows(held, l.Queue, t.job.ID)
	}
	if errors.Is(err, errFolder) || errors.Is(err, queue.ErrNotFound) {
		return l.Apply(t.job, job.Stopped{Failure: queue.NotStarted, Reason: err})
	}
	if err != nil {
		return err
	}
	secrets, failure := l.setUp(held, t)
	if begun, err := l.begin(held, t); !begun {
		return err
	}
	if failure != nil {
		return l.record(held, t, *failure)
	}
	return l.record(held, t, l.execute(held, t, l.given(t, secrets)))
}

// record notes an attempt's outcome on the job.
func (l *lane) record(held context.Context, t task, o outcome) error {
	j := t.job
	if o.err == nil {
		return l.finish(context.WithoutCancel(held), t, o)
	}
	reason, rejected := errors.AsType[rejection](o.err)
	switch {
	case rejected:
		return l.Apply(j, job.Refused{Reason: strings.TrimSpace(string(reason)), Log: o.log})
	case errors.Is(o.err, ErrLater):
		return l.Apply(j, job.Postponed{Log: o.log})
	case o.failure == queue.NotStarted && held.Err() != nil:
		return l.Apply(j, job.Requeued{Reason: context.Cause(held), Log: o.log})
	}
	return l.Apply(j, job.AttemptFailed{Failure: o.failure, Reason: o.err, Log: o.log})
}

// begin records the attempt. Without the replicas that the settings ask for, it gives the job back instead.
func (l *lane) begin(held context.Context, t task) (begun bool, err error) {
	ctx, j := context.WithoutCancel(held), t.job
	if err := l.Apply(j, job.Begin{}); err != nil {
		return false, err
	}
	change := j.Change(l.name)
	if _, err = l.update(ctx, j, change); !errors.Is(err, queue.ErrNotReplicated) {
		return err == nil, err
	}
	change.Durable = false
	if _, stored := l.update(ctx, j, change); stored != nil {
		return false, stored
	}
	return false, errors.Join(err, l.Apply(j, job.Requeued{Reason: catalog.TooFewReplicas}), l.save(ctx, j, nil))
}

// finish stores what a step that succeeded has left. If that cannot be done, the step has still done its work, so a
// person must decide.
func (l *lane) finish(ctx context.Context, t task, o outcome) error {
	j := t.job
	left, err := l.collect(ctx, t)
	switch {
	case err == nil:
		return l.Apply(j, job.Finished{Text: o.text, Log: o.log + left.log, Files: left.files, Uploaded: left.uploaded, Values: left.values})
	case isOutage(err):
		return err
	}
	return l.Apply(j, job.Stopped{Failure: queue.Unknown, Reason: err, Log: stdoutForLog(o.text) + o.log})
}
