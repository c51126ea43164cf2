package mailer

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/notice/render"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/service/upkeep"
	"github.com/mailrun/mailrun/internal/settings"
)

const (
	name = "send"
	// grace is how long a mail under way may take to finish once the context has ended, and then its record.
	grace = 5 * time.Second
)

// Options say how to run the stage.
type Options struct {
	// Config is the settings file. Default: $MAILRUN_CONFIG, else ./mailrun.toml.
	Config string
	// Follow stays up until the context ends, and keeps trying when a server is down.
	Follow bool
	// Progress, if set, is told how many notices this run has sent or given up on. Calls never overlap, and
	// sending waits for them.
	Progress func(done int)
}

// Run sends notices until none is due. It logs to the context's zerolog logger. The end of the context is no error.
func Run(ctx context.Context, options Options) error {
	s, err := settings.Load(options.Config)
	if err != nil {
		return err
	}
	if err := s.Need("smtp", &s.SMTP.Account); err != nil {
		return err
	}
	writer, err := render.New(s)
	if err != nil {
		return err
	}
	m := &mailer{Options: options, s: s, writer: writer}
	return service.Run(ctx, s, name, options.Follow, func(q *queue.Queue) error { return m.serve(ctx, q) })
}

// A mailer lasts for one Run, over any number of outages.
type mailer struct {
	Options
	s      *settings.Settings
	writer *render.Writer
	// pausedUntil spares a server that has refused the robot's account.
	pausedUntil time.Time

	mu   sync.Mutex
	done int
}

// serve works on one connection to Redis. Trouble with the upkeep is reported only once the mail has gone.
func (m *mailer) serve(ctx context.Context, q *queue.Queue) error {
	keeper := upkeep.New(m.s, q, name, nil)
	p := newPool(m, q)
	p.upkeepFailed(keeper.Tend(ctx))

	tending, stop := context.WithCancel(ctx)
	var tender sync.WaitGroup
	tender.Go(func() { p.upkeepFailed(tend(ctx, tending, keeper, p)) })
	err := p.run(ctx)
	stop()
	tender.Wait()
	if ctx.Err() != nil {
		return err
	}
	if err == nil {
		err = keeper.Worked(ctx)
	}
	return cmp.Or(err, keeper.Finish(ctx))
}

// tend runs beside the sending, which a slow alert command must not hold up. A round under way outlasts tending.
func tend(ctx, tending context.Context, keeper *upkeep.Keeper, p *pool) error {
	for service.Sleep(tending, time.Second) {
		if p.worked.Swap(false) {
			if err := keeper.Worked(ctx); err != nil {
				return err
			}
		}
		if err := keeper.Tend(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (m *mailer) count(done int) {
	if m.Progress == nil || done == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += done
	m.Progress(m.done)
}
