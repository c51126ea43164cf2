package mailer

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/service/upkeep"
	"github.com/mailrun/mailrun/internal/settings"
)

// A shift is the work done on one connection to Redis: a pool for each mailbox, and the upkeep beside them.
type shift struct {
	*mailer
	q *queue.Queue

	// worked is set if a mailbox has shown itself sound since the last heartbeat.
	worked atomic.Bool
	// alerted is set once the death of another mailbox's notice has put an alert in the main one's outbox.
	alerted atomic.Bool
	// upkeepFailed is closed when the upkeep fails. The pools then stop as soon as they have nothing due.
	upkeepFailed chan struct{}
}

func newShift(m *mailer, q *queue.Queue) *shift {
	return &shift{mailer: m, q: q, upkeepFailed: make(chan struct{})}
}

// run reports trouble with the upkeep only once the mail has gone.
func (sh *shift) run(ctx context.Context) error {
	keeper := upkeep.New(sh.s, sh.q, name, nil)
	upkeepErr := keeper.Tend(ctx)
	tending, stop := context.WithCancel(ctx)
	var tender sync.WaitGroup
	tender.Go(func() {
		if upkeepErr == nil {
			upkeepErr = sh.tend(ctx, tending, keeper)
		}
		if upkeepErr != nil {
			close(sh.upkeepFailed)
		}
	})
	err := sh.send(ctx)
	stop()
	tender.Wait()
	if ctx.Err() != nil {
		return err
	}
	othersWorked := len(sh.s.Mailboxes) > 1 && sh.worked.Load()
	if upkeepErr == nil && (err == nil || othersWorked) {
		upkeepErr = keeper.Worked(ctx)
	}
	return cmp.Or(err, upkeepErr, keeper.Finish(ctx))
}

func (sh *shift) send(ctx context.Context) error {
	err := service.Mailboxes{
		Settings: sh.s, Queue: sh.q, Stage: name, Follow: sh.Follow, Trouble: catalog.MailboxUnsent,
		Work: func(ctx context.Context, box *settings.Mailbox, worked func() error) error {
			err := newPool(sh, box).run(ctx, worked)
			if sh.Follow && sh.upkeepHasFailed() {
				return nil // A mailbox that is tried again and again would keep the next shift from starting.
			}
			return err
		},
	}.Run(ctx)
	if main := sh.s.Mailbox(settings.MainMailbox); sh.alerted.Load() && !sh.Follow && sh.pauseLeft(main) <= 0 {
		err = cmp.Or(err, newPool(sh, main).run(ctx, func() error { return nil }))
	}
	return err
}

// tend runs beside the sending, which a slow alert command must not hold up. A round under way outlasts tending.
func (sh *shift) tend(ctx, tending context.Context, keeper *upkeep.Keeper) error {
	for service.Sleep(tending, time.Second) {
		if sh.worked.Swap(false) {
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

func (sh *shift) upkeepHasFailed() bool {
	select {
	case <-sh.upkeepFailed:
		return true
	default:
		return false
	}
}
