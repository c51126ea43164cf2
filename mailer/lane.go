package mailer

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/transport"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
)

const (
	// largestBatch is also the most notices that a killed lane sends twice.
	largestBatch = 32
	// quickBatch is how long a batch may take and still grow. On a slow server, batches would save nothing.
	quickBatch = 250 * time.Millisecond
)

// errCrowded ends a lane whose connection was refused while others are open: providers allow only a few.
var errCrowded = errors.New("the server takes no further connection")

// A lane sends one notice after another over one connection.
type lane struct {
	pool    *pool
	courier *queue.Courier
	conn    mail.Sender // nil until there is something to send
	used    time.Time
	buffer  bytes.Buffer
}

// run sends until nothing is due, ctx ends or something fails. It leaves no result unrecorded if it can help it.
func (l *lane) run(ctx context.Context) (time.Duration, error) {
	lingering, release := linger(ctx)
	defer release()
	for size, unsettled := 1, false; ; unsettled = true {
		began := time.Now()
		batch, wait, err := l.courier.Take(lingering, size)
		if err == nil && len(batch) == 0 {
			return wait, nil
		}
		if err == nil {
			err, unsettled = l.sendBatch(ctx, lingering, batch, began), true
		}
		if err != nil || ctx.Err() != nil {
			if unsettled {
				err = l.settle(ctx, err)
			}
			return 0, err
		}
		size = l.nextSize(size, time.Since(began))
	}
}

func (l *lane) nextSize(size int, took time.Duration) int {
	if l.pool.box.Sending.PerMinute > 0 || took > quickBatch { // a permit is for now, not for after a batch
		return 1
	}
	return min(2*size, largestBatch)
}

// sendBatch notes a result for each notice. Those it does not reach go back untried.
func (l *lane) sendBatch(ctx, lingering context.Context, batch []queue.Notice, taken time.Time) (err error) {
	held, current, release := l.hold(lingering, batch, taken)
	defer release()
	done := 0
	for i, n := range batch {
		if err != nil || ctx.Err() != nil || !current() {
			l.courier.Later(n, 0, nil)
			continue
		}
		over, next := false, ""
		if i+1 < len(batch) {
			next = batch[i+1].To
		}
		if over, err = l.record(held, n, l.deliver(held, n, next, current)); over {
			done++
		}
		if i == 0 && err == nil && l.conn != nil { // not before, so that a wrong password is tried only once
			l.pool.askForMore()
		}
	}
	if l.conn != nil {
		l.conn.Rest()
	}
	if err == nil {
		l.pool.worked.Store(true)
	}
	l.pool.count(done)
	return err
}

// hold keeps the lease on a batch. current also reads the clock, because a process that was frozen runs on for a
// moment before held ends.
func (l *lane) hold(ctx context.Context, batch []queue.Notice, taken time.Time) (held context.Context, current func() bool, release func()) {
	lease := l.pool.s.Lease.Duration
	var renewed atomic.Int64 // since taken
	held, release = service.Hold(ctx, lease, func(ctx context.Context) error {
		began := time.Since(taken)
		err := l.courier.Hold(ctx, batch)
		if err == nil {
			renewed.Store(int64(began))
		}
		return err
	})
	return held, func() bool { return held.Err() == nil && time.Since(taken) < time.Duration(renewed.Load())+lease }, release
}

// settle records the last results, and returns the error that the lane ends with. It tries for a while, since each
// result that is lost is a mail sent twice.
func (l *lane) settle(ctx context.Context, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	_, _, first := l.courier.Take(ctx, 0)
	for err := first; err != nil; _, _, err = l.courier.Take(ctx, 0) {
		if !service.Sleep(ctx, 250*time.Millisecond) {
			return first
		}
	}
	return cause
}

func (l *lane) connect(ctx context.Context) error {
	if l.conn != nil && l.conn.Usable() {
		return nil
	}
	l.hangUp()
	conn, err := transport.Dial(ctx, l.pool.box)
	if err != nil && l.pool.connected.Load() > 0 {
		zerolog.Ctx(ctx).Debug().Err(err).Msg("going on with the connections that are open")
		return errCrowded
	}
	if err == nil {
		l.conn = conn
		l.pool.connected.Add(1)
	}
	return err
}

func (l *lane) hangUp() {
	if l.conn != nil {
		l.pool.connected.Add(-1)
		_ = l.conn.Close() // every mail on it has had its answer
		l.conn = nil
	}
}

// linger returns a context that ends a little after ctx. To break off a mail is to risk sending it twice.
func linger(ctx context.Context) (context.Context, func()) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		service.Sleep(lingering, grace)
		cancel()
	})
	return lingering, func() {
		stop()
		cancel()
	}
}
