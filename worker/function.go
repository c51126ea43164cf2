package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// grace is how long a function has to return once its context has ended.
const grace = 5 * time.Second

// callFunction runs a step that is a Go function. Its text and log are cut and masked as a program's are.
func (e *executor) callFunction(ctx context.Context, step *settings.Step, job Job) outcome {
	if ctx.Err() != nil {
		return outcome{err: context.Cause(ctx), failure: queue.NotStarted}
	}
	log := &program.Log{}
	job.Log = log
	o := await(ctx, e.options.Steps[step.Function], job)
	if o.failure == queue.Errored && ctx.Err() != nil {
		o.err = context.Cause(ctx)
		o.failure = queue.Unknown
	}
	reading := program.Reading{Mask: e.secrets.mask}
	o.text = reading.Text(o.text)
	o.log = log.Take(reading)
	if reason, rejected := errors.AsType[rejection](o.err); rejected {
		o.err = rejection(reading.Text(string(reason)))
	} else if o.failure != "" {
		o.err = errors.New(reading.Text(o.err.Error()))
	}
	return o
}

// await waits for a function to return. One that ignores its context is abandoned, since it cannot be killed.
func await(ctx context.Context, function Step, job Job) outcome {
	ended := make(chan outcome, 1)
	go invoke(ctx, function, job, ended)
	select {
	case o := <-ended:
		return o
	case <-ctx.Done():
	}
	select {
	case o := <-ended:
		return o
	case <-time.After(grace):
		return outcome{err: fmt.Errorf("%w, and the function did not return", context.Cause(ctx)), failure: queue.Unknown}
	}
}

func invoke(ctx context.Context, function Step, job Job, ended chan<- outcome) {
	o := outcome{err: errors.New("the function ended its goroutine"), failure: queue.Unknown}
	defer func() {
		if cause := recover(); cause != nil {
			_, _ = job.Log.Write(debug.Stack())
			o.err = fmt.Errorf("panic: %v", cause)
		}
		ended <- o
	}()
	text, err := function(ctx, job)
	o = outcome{text: text, err: err}
	if _, rejected := errors.AsType[rejection](err); err != nil && !rejected && !errors.Is(err, ErrLater) {
		o.failure = queue.Errored
	}
}
