package engine

import (
	"context"
	"errors"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

// Upkeep does what time alone brings about: it reclaims expired leases, releases due retries, looks at the waiting
// jobs that are due, and purges what is past retention.
func (e Engine) Upkeep(ctx context.Context) error {
	s := e.Settings
	memory := s.MailMemory()
	for changed := true; changed; {
		overdue, err := e.Queue.Upkeep(ctx, queue.Upkeep{Retention: s.Retention.Duration, Memory: memory, Lost: e.lostAlert})
		if err != nil {
			return err
		}
		changed = false
		for _, stored := range overdue {
			err := e.tend(ctx, e.Wrap(stored))
			if err != nil && !isOvertaken(err) {
				return err
			}
			changed = changed || err == nil
		}
	}
	return nil
}

// isOvertaken reports whether an error means that someone else has dealt with the job.
func isOvertaken(err error) bool {
	return errors.Is(err, queue.ErrConflict) || errors.Is(err, queue.ErrNotFound)
}

func (e Engine) lostAlert(id string) []queue.Notice {
	return notice.Alarm{
		Subject:  catalog.LostAlertSubject.With(id),
		Text:     catalog.LostAlert.With(e.Settings.Mailbox("").Reading.Archive),
		Remedies: []notice.Remedy{{Command: "mailrun check"}},
	}.Notices(e.Settings, id)
}

// tend deals with a job whose lease or wait has run out.
func (e Engine) tend(ctx context.Context, j *Job) error {
	var event job.Event = job.LeaseLost{}
	if j.State != queue.Running {
		due, err := e.due(ctx, j)
		if err != nil {
			return err
		}
		event = due
	}
	if err := e.Apply(j, event); err != nil {
		return err
	}
	change := j.Change(System)
	change.Overdue = true
	return e.storeAndLog(ctx, j, change)
}

func (e Engine) storeAndLog(ctx context.Context, j *Job, change queue.Change) error {
	_, err := e.Queue.Update(ctx, j.Job, change)
	if err == nil && change.What != "" {
		zerolog.Ctx(ctx).Info().Str("job", j.ID).Str("state", string(j.State)).Msg(change.What)
	}
	return err
}

// due fetches what a waiting job needs to know in order to go on.
func (e Engine) due(ctx context.Context, j *Job) (due job.Due, err error) {
	switch {
	case j.State != queue.Waiting, j.WaitsFor == queue.ForRows && j.Rows != nil && j.Rows.Left > 0:
		return due, queue.ErrConflict
	case j.WaitsFor == queue.ForChild:
		due.Child, err = e.jobOrNil(ctx, j.Child)
	case j.WaitsFor == queue.ForRows && j.Rows != nil:
		if due.FailedRows, err = e.firstFailedRows(ctx, j); err == nil {
			due.Resent, err = e.resentRows(ctx, j)
		}
	case e.Settings.Mailbox(j.Mailbox) == nil: // no answer will be read any more
		due.ReadUpTo = e.Settings.Now()
	case j.Progress.Ask != nil:
		due.ReadUpTo, err = e.Queue.ReadUpTo(ctx, j.Mailbox)
	}
	return due, err
}

// Review has every waiting job follow the settings and the people file as they are now.
func (e Engine) Review(ctx context.Context) error {
	return e.Queue.Each(ctx, queue.Filter{State: queue.Waiting}, func(stored *queue.Job) error {
		j := e.Wrap(stored)
		if j.State != queue.Waiting || j.WaitsFor == queue.ForRows {
			return nil
		}
		if err := e.Apply(j, job.Review{}); err != nil || !j.Changed() {
			return err
		}
		if err := e.storeAndLog(ctx, j, j.Change(System)); !isOvertaken(err) { // whoever overtook it followed them too
			return err
		}
		return nil
	})
}
