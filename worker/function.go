package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
)

const (
	// textLimit is what a program's stdout and stderr are cut to as well.
	textLimit = 64 << 10
	// grace is how long a function has to return once its context has ended.
	grace = 5 * time.Second
)

// call runs a step that is a Go function. One that ignores its context is abandoned, since it cannot be killed.
func (l *lane) call(ctx context.Context, step Step, job Job) (o outcome) {
	if ctx.Err() != nil {
		return outcome{err: context.Cause(ctx), failure: queue.NotStarted}
	}
	log := &logTail{}
	job.Log = log
	ended := make(chan outcome, 1)
	go invoke(ctx, step, job, ended)
	select {
	case o = <-ended:
	case <-ctx.Done():
		select {
		case o = <-ended:
		case <-time.After(grace):
			o = outcome{err: fmt.Errorf("%w, and the function did not return", context.Cause(ctx)), failure: queue.Unknown}
		}
	}
	if o.failure == queue.Errored && ctx.Err() != nil {
		o.err, o.failure = context.Cause(ctx), queue.Unknown
	}
	if o.log = log.String(); len(o.text) > textLimit {
		o.text = strings.ToValidUTF8(o.text[:textLimit], "") + "\n[the rest was cut]"
	}
	return o
}

func invoke(ctx context.Context, step Step, job Job, ended chan<- outcome) {
	o := outcome{err: errors.New("the function ended its goroutine"), failure: queue.Unknown}
	defer func() {
		if cause := recover(); cause != nil {
			_, _ = job.Log.Write(debug.Stack())
			o.err = fmt.Errorf("panic: %v", cause)
		}
		ended <- o
	}()
	text, err := step(ctx, job)
	o = outcome{text: text, err: err}
	if _, refused := errors.AsType[rejection](err); err != nil && !refused && !errors.Is(err, ErrLater) {
		o.failure = queue.Errored
	}
}

// logTail keeps the end of what is written to it.
type logTail struct {
	mu   sync.Mutex
	text []byte
}

func (t *logTail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(len(p)-textLimit, 0):]...)
	t.text = t.text[max(len(t.text)-textLimit, 0):]
	return len(p), nil
}

func (t *logTail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.text), "\uFFFD")
}
