package worker

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
)

// Options say how to run.
type Options struct {
	// Config is the settings file. Default: $MAILRUN_CONFIG, else ./mailrun.toml.
	Config string
	// Processes are the ones to serve. Default: all whose steps this worker has.
	Processes []string
	// Tags are those whose steps it runs: see a step's `on`. Default: "default", the tag of steps without `on`.
	Tags []string
	// Steps are the functions that steps may name with `function = "…"`.
	Steps map[string]Step
	// Concurrency limits the jobs that this worker runs at once. Default: what the slots allow.
	Concurrency int
	// Follow stays up until the context ends, and outlasts a Redis that is down.
	Follow bool
	// Progress, if set, is told how many jobs and rows have been worked on so far.
	Progress func(done int)
}

// worker is what the executors of one run share.
type worker struct {
	engine.Engine
	*duties
	options    Options
	strays     strays
	name, host string
	secrets    *secrets
	done       service.Progress
}

// Run works until it has nothing running and nothing that it may claim now. A failed job is no error of the worker's.
// It logs to the context's zerolog logger. Without one, it prints warnings and failed jobs to stderr.
func Run(ctx context.Context, options Options) error {
	s, err := settings.Load(options.Config)
	if err != nil {
		return err
	}
	ctx = withLogger(ctx)
	duties, err := chooseDuties(ctx, s, options)
	if err != nil {
		return err
	}
	return service.Run(ctx, s, "work", options.Follow, func(q *queue.Queue) error {
		w := &worker{
			Engine: engine.Engine{Settings: s, Queue: q}, options: options, duties: duties, host: service.Host(),
			secrets: newSecrets(s), strays: strays{first: map[queue.Route]string{}}, done: service.Progress{Tell: options.Progress},
		}
		w.name = fmt.Sprintf("worker %s:%d", w.host, os.Getpid())
		return newPool(w).run(ctx)
	})
}

// withLogger gives a context that has no logger one that prints what goes wrong.
func withLogger(ctx context.Context) context.Context {
	if zerolog.Ctx(ctx).GetLevel() != zerolog.Disabled {
		return ctx
	}
	stderr := zerolog.ConsoleWriter{Out: os.Stderr, TimeFormat: time.DateTime, NoColor: true}
	return zerolog.New(stderr).With().Timestamp().Logger().Level(zerolog.WarnLevel).WithContext(ctx)
}
