package mailer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

const (
	// longestWait is how long a run that does not follow waits for per_minute's next permit, or a pause's end.
	longestWait = 10 * time.Second
	// idleConnection is how long a connection is kept without work.
	idleConnection = 30 * time.Second
)

// A pool sends one mailbox's notices. It starts connections while there is work for them.
// It begins with one, so an idle run asks Redis once.
type pool struct {
	*shift
	box *settings.Mailbox

	// Connections share these.
	more  chan struct{} // there may be work for another connection
	ended chan ending
	open  atomic.Int32 // how many have reached the server

	// The rest is run's own.
	idle    []*connection // the last is the next to start
	spare   int           // connections that may still be made
	crowded int           // connections that the server had no room for
	busy    int
	// throttled is set while the server's own wish to be left alone holds the notices back.
	throttled bool
}

// An ending is a connection that has stopped. wait is the time until another notice may be taken.
type ending struct {
	connection *connection
	wait       time.Duration
	err        error
}

func newPool(sh *shift, box *settings.Mailbox) *pool {
	return &pool{
		shift: sh, box: box, spare: int(box.Sending.Connections),
		more: make(chan struct{}, 1), ended: make(chan ending),
	}
}

// run returns when nothing is due, unless it follows, or on the first error. No connection outlives it.
func (p *pool) run(ctx context.Context, worked func() error) error {
	defer p.hangUp(0)
	ctx, halt := context.WithCancel(ctx)
	defer halt()
	var woken <-chan struct{}
	if p.Follow {
		woken = p.q.Wake(ctx, name)
	}
	if paused := p.pauseLeft(p.box); paused > 0 && !p.Follow {
		return fmt.Errorf("its server has refused the account, so it is left alone for another %s", paused.Round(time.Second))
	} else if paused > 0 && !p.rest(ctx, paused, nil) {
		return nil
	}
	for {
		wait, err := p.pass(ctx, halt, woken)
		if mail.IsRefusal(err) {
			p.pause(p.box, cmp.Or(mail.PauseOf(err), p.box.Sending.RetryDelay.Duration))
		}
		if err != nil || ctx.Err() != nil {
			return err
		}
		if p.throttled && wait > longestWait {
			p.pause(p.box, wait)
			return fmt.Errorf("the mail server is throttling the robot, so it is left alone for another %s", wait.Round(time.Second))
		}
		p.worked.Store(true)
		if err := worked(); err != nil {
			return err
		}
		p.hangUp(idleConnection)
		if p.Follow {
			wait = min(cmp.Or(wait, time.Second), time.Second) // a wake-up can be lost, and a retry sends none
		} else if wait == 0 || wait > longestWait {
			return nil
		}
		if !p.rest(ctx, wait, woken) {
			return nil
		}
	}
}

// pass runs connections until the last has found nothing to take. Each takes after it has settled, so none leaves
// behind a notice that its own results made ready.
func (p *pool) pass(ctx context.Context, halt func(), woken <-chan struct{}) (wait time.Duration, err error) {
	p.spare += p.crowded
	p.crowded = 0
	look := time.NewTicker(time.Second) // one stalled mail must not hold up those that come due meanwhile
	defer look.Stop()
	for wanted := true; ; {
		if wanted && ctx.Err() == nil && p.start(ctx) {
			wanted = false
		}
		if p.busy == 0 {
			return wait, err
		}
		select {
		case <-p.more:
			wanted = true
		case <-woken:
			wanted = true
		case <-look.C:
			wanted = true
		case e := <-p.ended:
			p.busy--
			if errors.Is(e.err, errCrowded) {
				p.crowded++
				wanted = true
				continue
			}
			p.park(e.connection)
			wait = e.wait
			p.throttled = e.connection.courier.Paused()
			err = cmp.Or(err, e.err)
			if err != nil {
				halt()
			}
		}
	}
}

func (p *pool) start(ctx context.Context) bool {
	var c *connection
	switch last := len(p.idle) - 1; {
	case last >= 0:
		c = p.idle[last]
		p.idle = p.idle[:last]
	case p.spare > 0:
		c = p.newConnection()
		p.spare--
	default:
		return false
	}
	p.busy++
	go func() {
		wait, err := c.run(ctx)
		p.ended <- ending{c, wait, err}
	}()
	return true
}

// newConnection lets the main mailbox send the notices of any that has gone from the settings.
func (p *pool) newConnection() *connection {
	options := queue.CourierOptions{Mailbox: p.box.Name, PerMinute: int(p.box.Sending.PerMinute)}
	if p.box.IsMain() {
		for _, box := range p.s.Mailboxes {
			options.Served = append(options.Served, box.Name)
		}
	}
	return &connection{pool: p, courier: p.q.Courier(options)}
}

// park puts an open connection ahead of those that would have to dial.
func (p *pool) park(c *connection) {
	if c.server == nil {
		p.idle = slices.Insert(p.idle, 0, c)
	} else {
		p.idle = append(p.idle, c)
	}
}

// rest is cut short by a wake-up. It reports false if the pool is to stop, since ctx has ended or the upkeep has failed.
func (p *pool) rest(ctx context.Context, d time.Duration, woken <-chan struct{}) bool {
	select {
	case <-p.upkeepFailed:
	case <-ctx.Done():
	case <-woken:
	case <-time.After(d):
	}
	return ctx.Err() == nil && !p.upkeepHasFailed()
}

// hangUp closes the connections that have been without work for so long.
func (p *pool) hangUp(unused time.Duration) {
	for _, c := range p.idle {
		if time.Since(c.used) >= unused {
			c.hangUp()
		}
	}
}

func (p *pool) askForMore() {
	select {
	case p.more <- struct{}{}:
	default:
	}
}
