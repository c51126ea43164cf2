package mailer

import (
	"context"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/notice/render"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
	"github.com/mailrun/mailrun/internal/service"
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
	if err := s.NeedSending(); err != nil {
		return err
	}
	writer, err := render.New(s)
	if err != nil {
		return err
	}
	m := &mailer{Options: options, s: s, writer: writer, done: service.Progress{Tell: options.Progress}, pausedUntil: map[*settings.Mailbox]time.Time{}}
	return service.Run(ctx, s, name, options.Follow, func(q *queue.Queue) error {
		return records.Beside(ctx, s, q, func() error { return newShift(m, q).run(ctx) })
	})
}

// A mailer lasts for one Run, over any number of outages.
type mailer struct {
	Options
	s      *settings.Settings
	writer *render.Writer
	done   service.Progress

	mu sync.Mutex
	// pausedUntil spares a server that has refused a mailbox's account.
	pausedUntil map[*settings.Mailbox]time.Time
}

func (m *mailer) pause(box *settings.Mailbox, length time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pausedUntil[box] = time.Now().Add(length)
}

func (m *mailer) pauseLeft(box *settings.Mailbox) time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Until(m.pausedUntil[box])
}
