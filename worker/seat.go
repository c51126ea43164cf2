package worker

import (
	"context"
	"time"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
)

// idleLimit is how long a session that has no job keeps a licence which a job is waiting for.
const idleLimit = 5 * time.Second

// holdSeat lets a session keep the seat of its first job until it is closed. The session is closed in the
// background if it loses the seat, or sits idle on one that is wanted while its executor runs some other step.
func (e *executor) holdSeat(ctx context.Context, s *session, first *queue.Job) error {
	ctx = context.WithoutCancel(ctx)
	seat, err := e.Queue.KeepSeat(ctx, first)
	if err != nil {
		return err
	}
	held, release := service.KeepLease(ctx, e.Settings.Lease.Duration, func(ctx context.Context) error {
		wanted, err := e.Queue.RenewSeat(ctx, seat)
		if wanted && s.idleFor() > idleLimit {
			go s.end() // The seat must still be renewed while the program signs out.
		}
		return err
	})
	stopWatching := context.AfterFunc(held, func() { s.abort(program.ErrNow) })
	s.seat = seat
	s.freeSeat = func() {
		stopWatching()
		release()
		_ = e.Queue.FreeSeat(ctx, seat) // If Redis is down, the seat comes free when its lease runs out.
	}
	return nil
}
