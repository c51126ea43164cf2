package worker

import (
	"context"
	"strings"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// outcome is what came of running a step. Secrets are hidden in all of it.
type outcome struct {
	text, log string
	// err is nil, a rejection, ErrLater, or a failure of this kind.
	err     error
	failure queue.Failure
}

// setUp does what a step needs before its attempt is recorded: it reads the step's secrets and starts its session.
// A worker that dies meanwhile has therefore begun nothing. If it fails, it returns the attempt's outcome.
func (e *executor) setUp(held context.Context, t task) (secrets map[string]string, failure *outcome) {
	e.sessions.makeWayFor(t.job.Process, t.step)
	secrets, err := e.secrets.of(t.step)
	if err != nil {
		return nil, &outcome{err: err, failure: queue.NotStarted}
	}
	if t.step.Session && e.sessions.byStep[t.step] == nil {
		return secrets, e.startSession(held, t, e.given(t, secrets))
	}
	return secrets, nil
}

// execute runs a step that is set up. If the step gives no verdict, its stop command runs before this returns.
func (e *executor) execute(held context.Context, t task, job Job) outcome {
	o := e.runStep(held, t, job)
	o.text = strings.TrimRight(o.text, " \t\r\n")
	if o.failure != "" { // Programs often print their errors there.
		o.log = stdoutForLog(o.text) + o.log
	}
	if o.failure == queue.Unknown {
		e.runStop(held, t.step, job, &o)
	}
	return o
}

func (e *executor) runStep(held context.Context, t task, job Job) outcome {
	step := t.step
	if step.Session {
		return e.askSession(held, t, job)
	}
	ctx, cancel := withTimeout(held, step)
	defer cancel()
	if step.Function != "" {
		return e.callFunction(ctx, step, job)
	}
	return e.runCommand(ctx, step, job)
}

func withTimeout(held context.Context, step *settings.Step) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(held, step.Timeout.Duration, timeout{step})
}

type timeout struct{ step *settings.Step }

func (t timeout) Error() string { return "timed out after " + t.step.Timeout.String() }

func stdoutForLog(text string) string {
	if text == "" {
		return ""
	}
	return "stdout: " + clip.Head(text, 1<<10) + "\n"
}
