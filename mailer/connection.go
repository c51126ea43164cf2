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
	// largestBatch is also the most notices that are sent twice, for each connection, after a kill.
	largestBatch = 32
	// quickBatch is how long a batch may take and still grow. On a slow server, batches would save nothing.
	quickBatch = 250 * time.Millisecond
)

// errCrowded ends a connection that was refused while others are open: providers allow only a few.
var errCrowded = errors.New("the server takes no further connection")

// A connection sends one notice after another. It dials the server only once it has something to send.
type connection struct {
	pool    *pool
	courier *queue.Courier
	server  mail.Sender // nil while it is not open
	used    time.Time
	buffer  bytes.Buffer
}

// run sends until nothing is due, ctx ends or something fails. It leaves no result unrecorded if it can help it.
func (c *connection) run(ctx context.Context) (time.Duration, error) {
	lingering, release := linger(ctx)
	defer release()
	size := 1
	hasResults := false
	for {
		began := time.Now()
		batch, wait, err := c.courier.Take(lingering, size)
		if err == nil && len(batch) == 0 {
			return wait, nil
		}
		if err == nil {
			err = c.sendBatch(ctx, lingering, batch, began)
			hasResults = true
		}
		if err != nil || ctx.Err() != nil {
			if hasResults {
				err = c.settle(ctx, err)
			}
			return 0, err
		}
		size = c.nextSize(size, time.Since(began))
	}
}

func (c *connection) nextSize(size int, took time.Duration) int {
	if c.pool.box.Sending.PerMinute > 0 || took > quickBatch { // a permit is for now, not for after a batch
		return 1
	}
	return min(2*size, largestBatch)
}

// sendBatch notes a result for each notice. Those it does not reach go back untried.
func (c *connection) sendBatch(ctx, lingering context.Context, batch []queue.Notice, taken time.Time) (err error) {
	held, current, release := c.keepLease(lingering, batch, taken)
	defer release()
	done := 0
	for i, n := range batch {
		if err != nil || ctx.Err() != nil || !current() {
			c.courier.Later(n, 0, nil)
			continue
		}
		next := ""
		if i+1 < len(batch) {
			next = batch[i+1].To
		}
		result := c.deliver(held, n, next, current)
		err = c.record(held, n, result)
		if result.isFinal() {
			done++
		}
		if i == 0 && err == nil && c.server != nil { // not before, so that a wrong password is tried only once
			c.pool.askForMore()
		}
	}
	if c.server != nil {
		c.server.Rest()
	}
	if err == nil {
		c.pool.worked.Store(true)
	}
	c.pool.done.Add(done)
	return err
}

// keepLease renews the lease on a batch. current also reads the clock, because a process that was frozen runs on for a
// moment before held ends.
func (c *connection) keepLease(ctx context.Context, batch []queue.Notice, taken time.Time) (held context.Context, current func() bool, release func()) {
	lease := c.pool.s.Lease.Duration
	var renewed atomic.Int64 // since taken
	held, release = service.KeepLease(ctx, lease, func(ctx context.Context) error {
		began := time.Since(taken)
		err := c.courier.Renew(ctx, batch)
		if err == nil {
			renewed.Store(int64(began))
		}
		return err
	})
	return held, func() bool { return held.Err() == nil && time.Since(taken) < time.Duration(renewed.Load())+lease }, release
}

// settle records the last results, and returns the error that the connection ends with. It tries for a while, since each
// result that is lost is a mail sent twice.
func (c *connection) settle(ctx context.Context, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	_, _, first := c.courier.Take(ctx, 0)
	for err := first; err != nil; _, _, err = c.courier.Take(ctx, 0) {
		if !service.Sleep(ctx, 250*time.Millisecond) {
			return first
		}
	}
	return cause
}

func (c *connection) connect(ctx context.Context) error {
	if c.server != nil && c.server.Usable() {
		return nil
	}
	c.hangUp()
	server, err := transport.Dial(ctx, c.pool.box)
	if err != nil && c.pool.open.Load() > 0 {
		zerolog.Ctx(ctx).Debug().Err(err).Msg("going on with the connections that are open")
		return errCrowded
	}
	if err == nil {
		c.server = server
		c.pool.open.Add(1)
	}
	return err
}

func (c *connection) hangUp() {
	if c.server != nil {
		c.pool.open.Add(-1)
		_ = c.server.Close() // every mail on it has had its answer
		c.server = nil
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
