package mailer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mailrun/mailrun/internal/mail/smtp"
	"github.com/mailrun/mailrun/internal/queue"
)

const (
	// longestWait is how long a run that does not follow waits for per_minute's next permit.
	longestWait = 10 * time.Second
	// idleConnection is how long a connection is kept without work.
	idleConnection = 30 * time.Second
)

// A pool starts lanes while there is work for them. It begins with one, so an idle run asks Redis once.
type pool struct {
	*mailer
	q *queue.Queue

	// Lanes and the upkeep share these.
	more      chan struct{} // there may be work for another lane
	ended     chan ending
	troubled  chan error   // the upkeep's
	connected atomic.Int32 // lanes with a connection
	worked    atomic.Bool  // since the last heartbeat

	// The rest is run's own.
	idle    []*lane // the last is the next to start
	spare   int     // lanes that may still be made
	crowded int     // lanes that the server had no room for
	busy    int
}

// An ending is a lane that has stopped. wait is the time until per_minute allows another notice.
type ending struct {
	lane *lane
	wait time.Duration
	err  error
}

func newPool(m *mailer, q *queue.Queue) *pool {
	return &pool{
		mailer: m, q: q, spare: int(m.s.SMTP.Connections),
		more: make(chan struct{}, 1), ended: make(chan ending), troubled: make(chan error, 1),
	}
}

// run returns when nothing is due, unless it follows, or on the first error. No lane outlives it.
func (p *pool) run(ctx context.Context) error {
	defer p.hangUp(0)
	ctx, halt := context.WithCancel(ctx)
	defer halt()
	var woken <-chan struct{}
	if p.Follow {
		woken = p.q.Wake(ctx, name)
	}
	for {
		if paused := time.Until(p.pausedUntil); paused > 0 && ctx.Err() == nil {
			if err := p.rest(ctx, paused, nil); err != nil {
				return err
			}
			continue
		}
		wait, err := p.pass(ctx, halt, woken)
		if smtp.Declined(err) {
			p.pausedUntil = time.Now().Add(p.s.SMTP.RetryDelay.Duration)
		}
		if err != nil || ctx.Err() != nil {
			return err
		}
		p.worked.Store(true)
		p.hangUp(idleConnection)
		if p.Follow {
			wait = min(cmp.Or(wait, time.Second), time.Second) // a wake-up can be lost, and a retry sends none
		} else if wait == 0 || wait > longestWait {
			return p.upkeepError()
		}
		if err := p.rest(ctx, wait, woken); err != nil || ctx.Err() != nil {
			return err
		}
	}
}

// pass runs lanes until the last has found nothing to take. Each takes after it has settled, so none leaves
// behind a notice that its own results made ready.
func (p *pool) pass(ctx context.Context, halt func(), woken <-chan struct{}) (wait time.Duration, err error) {
	p.spare, p.crowded = p.spare+p.crowded, 0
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
				p.crowded, wanted = p.crowded+1, true
				continue
			}
			p.park(e.lane)
			wait = e.wait
			if err = cmp.Or(err, e.err); err != nil {
				halt()
			}
		}
	}
}

func (p *pool) start(ctx context.Context) bool {
	var l *lane
	switch last := len(p.idle) - 1; {
	case last >= 0:
		l, p.idle = p.idle[last], p.idle[:last]
	case p.spare > 0:
		l, p.spare = &lane{pool: p, courier: p.q.MailCourier(int(p.s.SMTP.PerMinute))}, p.spare-1
	default:
		return false
	}
	p.busy++
	go func() {
		wait, err := l.run(ctx)
		p.ended <- ending{l, wait, err}
	}()
	return true
}

// park puts a lane with an open connection ahead of those that would have to dial.
func (p *pool) park(l *lane) {
	if l.conn == nil {
		p.idle = slices.Insert(p.idle, 0, l)
	} else {
		p.idle = append(p.idle, l)
	}
}

// rest is cut short by a wake-up, by the end of ctx, or by an error in the upkeep, which it returns.
func (p *pool) rest(ctx context.Context, d time.Duration, woken <-chan struct{}) error {
	select {
	case err := <-p.troubled:
		return err
	case <-ctx.Done():
	case <-woken:
	case <-time.After(d):
	}
	return nil
}

// hangUp closes the connections that have been without work for so long.
func (p *pool) hangUp(unused time.Duration) {
	for _, l := range p.idle {
		if time.Since(l.used) >= unused {
			l.hangUp()
		}
	}
}

func (p *pool) askForMore() {
	select {
	case p.more <- struct{}{}:
	default:
	}
}

func (p *pool) upkeepFailed(err error) {
	if err != nil && len(p.troubled) == 0 { // its callers never overlap
		p.troubled <- err
	}
}

func (p *pool) upkeepError() error {
	select {
	case err := <-p.troubled:
		return err
	default:
		return nil
	}
}
