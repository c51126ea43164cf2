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
	"github.com/mailrun/mailrun/internal/settings"
)

// lane runs one job at a time.
type lane struct {
	*worker
	runner    *program.Runner
	workspace workspace
	sessions  sessions
	err       error
	// next is a job that was claimed as the last was let go.
	next *queue.Job
	// stopping is closed when the worker is to claim and begin nothing more.
	stopping <-chan struct{}
}

func newLane(w *worker) *lane { return &lane{worker: w, runner: program.NewRunner()} }

// drain takes jobs until there is none, signalling found for each.
func (l *lane) drain(ctx context.Context, found chan<- struct{}) error {
	l.stopping, ctx = ctx.Done(), context.WithoutCancel(ctx)
	defer l.sessions.endAll()
	for l.next != nil || !l.isStopping() {
		claimed, err := l.claim(ctx)
		if claimed == nil {
			return err
		}
		select {
		case found <- struct{}{}:
		default:
		}
		l.adoptIfStray(ctx, claimed)
		if err := l.hold(ctx, l.Wrap(claimed)); err != nil {
			l.next = nil // its lease will run out, and it will be queued again
			return err
		}
		l.countJob()
	}
	return nil
}

func (l *lane) claim(ctx context.Context) (claimed *queue.Job, err error) {
	if claimed, l.next = l.next, nil; claimed != nil {
		return claimed, nil
	}
	return l.Queue.Claim(ctx, *l.asking())
}

func (l *lane) isStopping() bool {
	select {
	case <-l.stopping:
		return true
	default:
		return false
	}
}

// hold works on a job under its lease.
func (l *lane) hold(ctx context.Context, j *engine.Job) error {
	held, release := l.keepLease(ctx, j.Job)
	err := l.work(held, j)
	release()
	if errors.Is(err, queue.ErrConflict) || errors.Is(err, queue.ErrNotFound) {
		zerolog.Ctx(ctx).Warn().Str("job", j.ID).Msg("let go of a job that was cancelled, reclaimed or deleted")
		return l.Queue.Release(ctx, j.Job)
	}
	if err == nil {
		logOutcome(ctx, j)
	}
	return err
}

// keepLease renews a job's lease until release is called. held ends once the job is no longer the worker's. Renewing
// goes on even then, since a cancelled job keeps its slot and its licence for as long as its step takes to stop.
func (l *lane) keepLease(ctx context.Context, j *queue.Job) (held context.Context, release func()) {
	ctx, lose := context.WithCancelCause(ctx)
	renewing, stop := service.Hold(context.WithoutCancel(ctx), l.Settings.Lease.Duration, func(ctx context.Context) error {
		err := l.Queue.Renew(ctx, j)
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
func (l *lane) work(held context.Context, j *engine.Job) error {
	batch, err := l.Batch(held, j)
	if err != nil {
		return err
	}
	holder := engine.Holder{Name: l.name, Runs: l.runs, Save: func(j *engine.Job) error { return l.save(held, j, nil) }}
	step, err := l.Proceed(held, j, batch, holder)
	for step != nil && err == nil {
		err = l.attempt(held, task{job: j, request: cmp.Or(batch, j), step: step, params: j.StepValues(batch)})
		if err != nil || j.State != queue.Running {
			break
		}
		step, err = l.proceedAfterStep(held, j, batch, holder)
	}
	if err != nil {
		return errors.Join(err, context.Cause(held))
	}
	if l.isStopping() {
		return l.save(held, j, nil)
	}
	return l.save(held, j, l.asking())
}

// proceedAfterStep returns the next step to run, once the last one's success is stored.
func (l *lane) proceedAfterStep(held context.Context, j, batch *engine.Job, holder engine.Holder) (*settings.Step, error) {
	step, err := l.Proceed(held, j, batch, holder)
	switch {
	case step == nil || err != nil:
		return nil, err
	case l.isStopping():
		return nil, l.Apply(j, job.Requeued{Reason: catalog.WorkerStopping})
	case j.Changed():
		return step, holder.Save(j)
	}
	return step, nil
}

// save stores what has been decided about a job, and may claim the next. If it finishes a batch, it concludes that.
func (l *lane) save(ctx context.Context, j *engine.Job, next *queue.Worker) error {
	ctx, change := context.WithoutCancel(ctx), j.Change(l.name)
	change.Next = next
	updated, err := l.update(ctx, j, change)
	if l.next = updated.Next; updated.BatchDue && err == nil {
		return l.Upkeep(ctx)
	}
	return err
}

func (l *lane) update(ctx context.Context, j *engine.Job, change queue.Change) (updated queue.Updated, err error) {
	err = l.persist(ctx, func() error {
		updated, err = l.Queue.Update(ctx, j.Job, change)
		return err
	})
	return updated, err
}

// persist repeats a call to Redis through an outage, since what a step has done must not be forgotten lightly.
func (l *lane) persist(ctx context.Context, call func() error) error {
	began := time.Now()
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := call()
		patience := max(l.Settings.Lease.Duration, 5*time.Second)
		if l.options.Follow && !l.isStopping() {
			patience = 10 * time.Minute
		}
		if err == nil || !isOutage(err) || time.Since(began) > patience || !service.Sleep(ctx, pause) {
			return err
		}
	}
}

// isOutage reports whether an error from Redis is worth waiting out. Missing replicas are not: the job would wait
// with its attempt recorded, and a kill would then leave a step that never started as unknown.
func isOutage(err error) bool { return errors.Is(err, queue.ErrOutage) }
