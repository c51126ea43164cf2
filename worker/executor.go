package worker

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/service/backoff"
	"github.com/mailrun/mailrun/internal/settings"
)

// An executor runs one job at a time. It has folders and sessions of its own, which serve job after job.
type executor struct {
	*worker
	runner    *program.Runner
	workspace workspace
	sessions  sessions
	// lastBatch is the batch of the last job, if that was a row.
	lastBatch *engine.Job
	// next is a job that was claimed as the last was let go.
	next *queue.Job
	// stopping is closed when the worker is to claim and begin nothing more.
	stopping <-chan struct{}
}

func newExecutor(w *worker) *executor { return &executor{worker: w, runner: program.NewRunner()} }

// drain takes jobs until there is none, signalling found for each.
func (e *executor) drain(ctx context.Context, found chan<- struct{}) error {
	e.stopping = ctx.Done()
	ctx = context.WithoutCancel(ctx)
	defer e.sessions.endAll()
	for e.next != nil || !e.isStopping() {
		claimed, err := e.claim(ctx)
		if claimed == nil {
			return err
		}
		select {
		case found <- struct{}{}:
		default:
		}
		e.adoptIfStray(ctx, claimed)
		if err := e.workUnderLease(ctx, e.Wrap(claimed)); err != nil {
			e.next = nil // its lease will run out, and it will be queued again
			return err
		}
		e.done.Add(1)
	}
	return nil
}

func (e *executor) claim(ctx context.Context) (*queue.Job, error) {
	claimed := e.next
	if claimed == nil {
		return e.Queue.Claim(ctx, *e.claimRequest())
	}
	e.next = nil
	return claimed, nil
}

func (e *executor) isStopping() bool {
	select {
	case <-e.stopping:
		return true
	default:
		return false
	}
}

// workUnderLease works on a job for as long as it is this worker's.
func (e *executor) workUnderLease(ctx context.Context, j *engine.Job) error {
	held, release := e.keepLease(ctx, j.Job)
	err := e.work(held, j)
	release()
	if errors.Is(err, queue.ErrConflict) || errors.Is(err, queue.ErrNotFound) {
		zerolog.Ctx(ctx).Warn().Str("job", j.ID).Msg("let go of a job that was cancelled, reclaimed or deleted")
		return e.Queue.Release(ctx, j.Job)
	}
	if err == nil {
		logOutcome(ctx, j)
	}
	return err
}

// keepLease renews a job's lease until release is called. held ends once the job is no longer the worker's. Renewing
// goes on even then, since a cancelled job keeps its slot and its licence for as long as its step takes to stop.
func (e *executor) keepLease(ctx context.Context, j *queue.Job) (held context.Context, release func()) {
	ctx, lose := context.WithCancelCause(ctx)
	renewing, stop := service.KeepLease(context.WithoutCancel(ctx), e.Settings.Lease.Duration, func(ctx context.Context) error {
		err := e.Queue.Renew(ctx, j)
		if errors.Is(err, queue.ErrConflict) {
			lose(err)
			return nil
		}
		return err
	})
	stopWatching := context.AfterFunc(renewing, func() { lose(context.Cause(renewing)) })
	return ctx, func() {
		stopWatching()
		stop()
		lose(nil)
	}
}

func logOutcome(ctx context.Context, j *engine.Job) {
	level := zerolog.InfoLevel
	if j.State == queue.Failed {
		level = zerolog.WarnLevel
	}
	zerolog.Ctx(ctx).WithLevel(level).Str("job", j.ID).Str("process", j.Process).Str("reason", j.Reason).Msg(string(j.State))
}

// work runs a job's steps until it ends or has to wait. held ends if the lease is lost.
func (e *executor) work(held context.Context, j *engine.Job) error {
	batch, err := e.batchOf(held, j)
	if err != nil {
		return err
	}
	holder := engine.Holder{Name: e.name, Runs: e.runs, Save: func(j *engine.Job) error { return e.save(held, j, nil) }}
	step, err := e.Proceed(held, j, batch, holder)
	for step != nil && err == nil {
		err = e.attempt(held, task{job: j, request: cmp.Or(batch, j), step: step, params: j.StepValues(batch)})
		if err != nil || j.State != queue.Running {
			break
		}
		step, err = e.proceedAfterStep(held, j, batch, holder)
	}
	if err != nil {
		return errors.Join(err, context.Cause(held))
	}
	if e.isStopping() {
		return e.save(held, j, nil)
	}
	return e.save(held, j, e.claimRequest())
}

// batchOf returns a row's batch, or nil. It is read again only if it has changed since the last row.
func (e *executor) batchOf(ctx context.Context, j *engine.Job) (batch *engine.Job, err error) {
	if e.lastBatch == nil || !j.HasBatch(e.lastBatch.Job) {
		e.lastBatch, err = e.Batch(ctx, j)
	}
	return e.lastBatch, err
}

// proceedAfterStep returns the next step to run, once the last one's success is stored.
func (e *executor) proceedAfterStep(held context.Context, j, batch *engine.Job, holder engine.Holder) (*settings.Step, error) {
	step, err := e.Proceed(held, j, batch, holder)
	switch {
	case step == nil || err != nil:
		return nil, err
	case e.isStopping():
		return nil, e.Apply(j, job.Requeued{Reason: catalog.WorkerStopping})
	case j.Changed():
		return step, holder.Save(j)
	}
	return step, nil
}

// save stores what has been decided about a job, and may claim the next. If it finishes a batch, it concludes that.
func (e *executor) save(ctx context.Context, j *engine.Job, next *queue.Worker) error {
	ctx = context.WithoutCancel(ctx)
	change := j.Change(e.name)
	change.Next = next
	updated, err := e.update(ctx, j, change)
	e.next = updated.Next
	if updated.BatchDue && err == nil {
		return e.Upkeep(ctx)
	}
	return err
}

func (e *executor) update(ctx context.Context, j *engine.Job, change queue.Change) (updated queue.Updated, err error) {
	err = e.persist(ctx, func() error {
		updated, err = e.Queue.Update(ctx, j.Job, change)
		return err
	})
	return updated, err
}

// persist repeats a call to Redis through an outage, since what a step has done must not be forgotten lightly.
func (e *executor) persist(ctx context.Context, call func() error) error {
	began := time.Now()
	retry := backoff.Doubling{First: 50 * time.Millisecond, Longest: time.Second}
	for failures := 1; ; failures++ {
		err := call()
		patience := max(e.Settings.Lease.Duration, 5*time.Second)
		if e.options.Follow && !e.isStopping() {
			patience = 10 * time.Minute
		}
		if err == nil || !isOutage(err) || time.Since(began) > patience || !service.Sleep(ctx, retry.After(failures)) {
			return err
		}
	}
}

// isOutage reports whether an error from Redis is worth waiting out. Missing replicas are not: the job would wait
// with its attempt recorded, and a kill would then leave a step that never started as unknown.
func isOutage(err error) bool { return errors.Is(err, queue.ErrOutage) }
