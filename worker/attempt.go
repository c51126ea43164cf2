package worker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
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

// outcome is what came of running a step.
type outcome struct {
	text, log string
	// err is nil, a rejection, ErrLater, or a failure of this kind.
	err     error
	failure queue.Failure
}

// attempt runs a step once and records on the job what came of it. An error is Redis's.
func (l *lane) attempt(held context.Context, t task) error {
	j := t.job
	shared, carried := t.output()
	if err := l.desk.prepare(held, l.Queue, l.runner, t.request.Files, carried); errors.Is(err, errFolder) || errors.Is(err, queue.ErrNotFound) {
		j.Fail(queue.NotStarted, err.Error())
		return nil
	} else if err != nil {
		return err
	}
	if begun, err := l.begin(held, t); !begun {
		return err
	}
	result := l.execute(held, t)
	text, log := strings.TrimRight(l.redactor().Replace(result.text), " \t\r\n"), l.redactor().Replace(result.log)
	if result.failure != "" { // programs often print their errors there
		log = prefixed("stdout: ", text) + log
	}
	j.AddLog(log)
	refusal, refused := errors.AsType[rejection](result.err)
	switch {
	case result.err == nil:
		return l.finish(context.WithoutCancel(held), j, text, shared, carried)
	case refused:
		j.Refuse(strings.TrimSpace(l.redactor().Replace(string(refusal))))
	case errors.Is(result.err, ErrLater):
		j.Postpone(t.step)
	case result.failure == queue.NotStarted && held.Err() != nil:
		j.Requeue(context.Cause(held).Error())
	default:
		j.Stumble(result.failure, l.redactor().Replace(result.err.Error()))
	}
	return nil
}

// begin records the attempt. Without the replicas that the settings ask for, it gives the job back instead.
func (l *lane) begin(held context.Context, t task) (begun bool, err error) {
	ctx, j := context.WithoutCancel(held), t.job
	j.Begin(t.step)
	change := j.Change(l.name)
	if _, err = l.update(ctx, j, change); !errors.Is(err, queue.ErrNotReplicated) {
		return err == nil, err
	}
	change.Durable = false
	if _, stored := l.update(ctx, j, change); stored != nil {
		return false, stored
	}
	j.Requeue("too few replicas")
	return false, errors.Join(err, l.save(ctx, j, nil))
}

func (l *lane) execute(held context.Context, t task) outcome {
	ctx, cancel := context.WithTimeoutCause(held, t.step.Timeout.Duration, timeout{t.step})
	defer cancel()
	if t.step.Function != "" {
		return l.call(ctx, l.options.Steps[t.step.Function], l.given(t))
	}
	return l.command(ctx, t.step.Command, l.given(t))
}

type timeout struct{ step *settings.Step }

func (t timeout) Error() string { return "timed out after " + t.step.Timeout.String() }

// given is the job as its step sees it.
func (l *lane) given(t task) Job {
	j, results := t.job, t.request.Progress.Results()
	maps.Copy(results, j.Progress.Results())
	return Job{
		ID: j.ID, Process: j.Process, Step: t.step.Name, Attempt: j.Attempt, Revision: j.Revision + t.rowOffset(), From: j.From,
		Subject: t.request.Subject, Text: t.request.Text, Params: maps.Clone(t.params), Results: results, Row: j.Row,
		Input: l.desk.input(), Output: l.desk.output(),
	}
}

// rowOffset makes a row's revision rise with its batch's too, whose parameters it shares.
func (t task) rowOffset() int {
	if t.job.IsRow() {
		return t.request.Revision - 1
	}
	return 0
}

// finish stores a step's output. If that cannot be done, the step has still done its work, so a person must decide.
func (l *lane) finish(ctx context.Context, j *engine.Job, text string, shared, carried []queue.File) error {
	var files, uploaded []queue.File
	err := l.persist(ctx, func() (err error) {
		files, uploaded, err = l.desk.collect(ctx, l.Queue, carried, l.Settings.Limits.OutputMB)
		return err
	})
	switch {
	case err == nil:
		j.Finish(text, slices.DeleteFunc(files, func(file queue.File) bool { return slices.Contains(shared, file) }), uploaded)
	case isOutage(err):
		return err
	default:
		j.AddLog(prefixed("stdout: ", text))
		j.Fail(queue.Unknown, "the step finished, but its output could not be kept: "+err.Error())
	}
	return nil
}

func prefixed(prefix, text string) string {
	const limit = 1 << 10
	if text == "" {
		return ""
	}
	return prefix + strings.ToValidUTF8(text[:min(len(text), limit)], "") + "\n"
}
