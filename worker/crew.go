package worker

import (
	"cmp"
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/service/upkeep"
)

// crew runs a worker's lanes. A lane takes job after job until it finds none; each job that a lane finds
// starts another lane, so an idle worker asks Redis once however many slots it has.
type crew struct {
	*worker
	keeper *upkeep.Keeper
	idle   []*lane
	active int
	// wanted is set when there may be a job that no lane has looked for.
	wanted bool
	found  chan struct{}
	ended  chan *lane
	err    error
}

func newCrew(w *worker) *crew {
	c := &crew{worker: w, found: make(chan struct{}, 1), ended: make(chan *lane)}
	c.keeper = upkeep.New(w.Settings, w.Queue, "work", w.routeNames())
	return c
}

func (c *crew) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer c.close()
	var wake <-chan struct{}
	if c.options.Follow {
		wake = c.Queue.Wake(ctx, "work")
	}
	tick := time.NewTicker(min(time.Second, c.Settings.Lease.Duration/2))
	defer tick.Stop()
	stopping := ctx.Done()
	c.tend(ctx)
	for tended := 0; ; {
		if c.err != nil && !c.options.Follow {
			stop()
		}
		c.start(ctx)
		if c.active == 0 && c.err == nil && ctx.Err() == nil && !c.options.Follow && tended < c.done {
			tended = c.done // a retry may have come due meanwhile
			c.tend(ctx)
			continue
		}
		if c.active == 0 && (c.err != nil || ctx.Err() != nil || !c.options.Follow) {
			return cmp.Or(c.err, c.keeper.Finish(context.WithoutCancel(ctx)))
		}
		select {
		case l := <-c.ended:
			c.active, c.idle = c.active-1, append(c.idle, l)
			c.note(ctx, l.err)
		case <-c.found:
			c.wanted = true
		case <-wake:
			c.wanted = true
		case <-tick.C:
			c.tend(ctx)
		case <-stopping:
			stopping = nil
		}
	}
}

// tend does the upkeep. When staying up, its success ends an outage.
func (c *crew) tend(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	err := c.keeper.Worked(ctx)
	if err == nil {
		err = c.keeper.Tend(ctx)
	}
	if err == nil {
		err = c.findStrays(ctx)
	}
	c.wanted = err == nil
	if err == nil && c.options.Follow {
		c.err = nil
	}
	if ctx.Err() == nil {
		c.note(ctx, err)
	}
}

// note keeps the first error. It ends the run only once no step is running.
func (c *crew) note(ctx context.Context, err error) {
	if err != nil && c.err == nil && c.active > 0 {
		zerolog.Ctx(ctx).Error().Err(err).Msg("claiming nothing for now")
	}
	c.err = cmp.Or(c.err, err)
}

func (c *crew) start(ctx context.Context) {
	if !c.wanted || c.err != nil || ctx.Err() != nil || c.active >= c.concurrency() {
		return
	}
	if len(c.idle) == 0 {
		c.idle = append(c.idle, newLane(c.worker))
	}
	l := c.idle[len(c.idle)-1]
	c.idle, c.active, c.wanted = c.idle[:len(c.idle)-1], c.active+1, false
	go func() {
		l.err = l.drain(ctx, c.found)
		c.ended <- l
	}()
}

func (c *crew) close() {
	for _, l := range c.idle {
		l.runner.Close()
	}
}
