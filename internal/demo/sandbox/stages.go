package sandbox

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/mailer"
	"github.com/mailrun/mailrun/worker"
)

// mostRounds ends a trial whose jobs never stop starting one another.
const mostRounds = 100

// stages returns the three, with one worker for every process and tag.
func (s *Sandbox) stages(follow bool, progress func(done int)) []func(context.Context) error {
	config := s.Settings.Path
	return []func(context.Context) error{
		func(ctx context.Context) error {
			return dispatcher.Run(ctx, dispatcher.Options{Config: config, Follow: follow, Progress: progress})
		},
		func(ctx context.Context) error {
			return worker.Run(ctx, worker.Options{
				Config: config, Follow: follow, Progress: progress,
				Processes: s.Settings.Names(), Tags: s.Settings.Tags(), Steps: s.functions,
			})
		},
		func(ctx context.Context) error {
			return mailer.Run(ctx, mailer.Options{Config: config, Follow: follow, Progress: progress})
		},
	}
}

// Settle runs the stages in turn, as timers would, until none of them finds anything to do.
func (s *Sandbox) Settle(ctx context.Context) error {
	for range mostRounds {
		busy := false
		for _, stage := range s.stages(false, func(done int) { busy = busy || done > 0 }) {
			if err := stage(ctx); err != nil {
				return err
			}
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !busy && s.Watch != nil:
			return s.Watch(ctx)
		case !busy:
			return nil
		}
	}
	return errors.New("the robot does not come to rest: its jobs keep starting more jobs")
}

// Follow keeps the stages up, and beside them one more task, until ctx ends.
func (s *Sandbox) Follow(ctx context.Context, beside func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, run := range append(s.stages(true, nil), beside) {
		group.Go(func() error { return run(ctx) })
	}
	return group.Wait()
}
