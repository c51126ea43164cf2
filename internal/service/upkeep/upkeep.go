// Package upkeep is the housework of every `work` and `send` run. Both do it, so that either notices when the
// other's machine has died. An outage of Redis itself is paged by service.Run, so a stage need not report that.
package upkeep

import (
	"context"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
)

// Keeper does the upkeep for one stage. Tend and Finish are for one goroutine; Worked is for any.
type Keeper struct {
	// Tags are a worker's, under which the console lists it. Set them before the first use.
	Tags []string

	s       *settings.Settings
	q       *queue.Queue
	stage   string
	serves  []string
	courier *queue.Courier
	watched time.Time
	// reviewed is the latest edition of the settings that is known to have been reviewed.
	reviewed string

	mu   sync.Mutex
	beat time.Time
}

// New returns the keeper of a stage. serves lists a worker's queues, by name.
func New(s *settings.Settings, q *queue.Queue, stage string, serves []string) *Keeper {
	return &Keeper{s: s, q: q, stage: stage, serves: serves, courier: q.CommandCourier()}
}

// Tend deals with jobs whose time has come, now and then looks for lasting faults, and pages. Call it about every second.
func (k *Keeper) Tend(ctx context.Context) error {
	if err := k.review(ctx); err != nil {
		return err
	}
	if err := (engine.Engine{Settings: k.s, Queue: k.q}).Upkeep(ctx); err != nil {
		return err
	}
	if time.Since(k.watched) >= service.BeatEvery(k.s) {
		if err := k.watch(ctx); err != nil {
			return err
		}
		k.watched = time.Now()
	}
	return k.page(ctx)
}

// Finish pages what the run has raised. Call it before exiting, even after an error.
func (k *Keeper) Finish(ctx context.Context) error { return k.page(ctx) }

// Worked records that the stage can do its work. It writes to Redis only now and then.
func (k *Keeper) Worked(ctx context.Context) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.beat) < service.BeatEvery(k.s) {
		return nil
	}
	k.beat = time.Now()
	if len(k.Tags) > 0 {
		if err := k.q.NoteWorker(ctx, service.Host(), k.Tags); err != nil {
			return err
		}
	}
	return k.q.Beat(ctx, k.stage, service.Host(), k.serves, nil)
}
