package worker

import (
	"cmp"
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/service/upkeep"
	"github.com/mailrun/mailrun/internal/settings"
)

// A pool runs a worker's executors. An executor takes job after job until it finds none. Each job that one finds
// starts another executor, so an idle worker asks Redis once however many slots it has.
type pool struct {
	*worker
	keeper *upkeep.Keeper
	idle   []*executor
	busy   int
	// wanted is set when there may be a job that no executor has looked for.
	wanted bool
	// found is signalled when an executor has claimed a job, and ended when one has stopped.
	found chan struct{}
	ended chan ending
	// err is the first error. Nothing is claimed while it is set, but the run ends only once no step is running.
	err error
}

// An ending is an executor that has stopped, and the error that stopped it, if any.
type ending struct {
	executor *executor
	err      error
}

func newPool(w *worker) *pool {
	keeper := upkeep.New(w.Settings, w.Queue, "work", w.routeNames())
	for _, tag := range tagsOf(w.options) {
		keeper.Tags = append(keeper.Tags, cmp.Or(tag, settings.DefaultTag))
	}
	return &pool{
		worker: w, keeper: keeper,
		found: make(chan struct{}, 1), ended: make(chan ending),
	}
}

func (p *pool) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer p.close()
	follow := p.options.Follow
	var wake <-chan struct{}
	if follow {
		wake = p.Queue.Wake(ctx, "work")
	}
	tick := time.NewTicker(min(time.Second, p.Settings.Lease.Duration/2))
	defer tick.Stop()
	stopping := ctx.Done()
	doneAtLastLook := 0
	p.doUpkeep(ctx)
	for {
		if p.err != nil && !follow {
			stop()
		}
		p.startExecutor(ctx)
		if p.busy == 0 {
			sound := p.err == nil && ctx.Err() == nil
			if sound && !follow && doneAtLastLook < p.done.Done() { // A retry may have come due meanwhile.
				doneAtLastLook = p.done.Done()
				p.doUpkeep(ctx)
				continue
			}
			if !sound || !follow {
				return cmp.Or(p.err, p.keeper.Finish(context.WithoutCancel(ctx)))
			}
		}
		found := p.found
		if p.wanted { // To be woken for each job would tell the pool nothing new.
			found = nil
		}
		select {
		case ended := <-p.ended:
			p.busy--
			p.idle = append(p.idle, ended.executor)
			p.noteError(ctx, ended.err)
		case <-found:
			p.wanted = true
		case <-wake:
			p.wanted = true
		case <-tick.C:
			p.doUpkeep(ctx)
		case <-stopping:
			stopping = nil
		}
	}
}

// doUpkeep may make jobs ready. When the worker stays up, its success also ends an outage.
func (p *pool) doUpkeep(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	err := p.keeper.Worked(ctx)
	if err == nil {
		err = p.keeper.Tend(ctx)
	}
	if err == nil {
		err = p.findStrays(ctx)
	}
	p.wanted = err == nil
	if err == nil && p.options.Follow {
		p.err = nil
	}
	if ctx.Err() == nil {
		p.noteError(ctx, err)
	}
}

func (p *pool) noteError(ctx context.Context, err error) {
	if err != nil && p.err == nil && p.busy > 0 {
		zerolog.Ctx(ctx).Error().Err(err).Msg("claiming nothing for now")
	}
	p.err = cmp.Or(p.err, err)
}

// startExecutor starts one more, if one is wanted and allowed.
func (p *pool) startExecutor(ctx context.Context) {
	if !p.wanted || p.err != nil || ctx.Err() != nil || p.busy >= p.concurrency() {
		return
	}
	e := p.takeIdle()
	p.busy++
	p.wanted = false
	go func() { p.ended <- ending{e, e.drain(ctx, p.found)} }()
}

func (p *pool) takeIdle() *executor {
	if len(p.idle) == 0 {
		return newExecutor(p.worker)
	}
	last := len(p.idle) - 1
	e := p.idle[last]
	p.idle = p.idle[:last]
	return e
}

func (p *pool) close() {
	for _, e := range p.idle {
		e.runner.Close()
	}
}
