// Package schedule starts the jobs of processes that have a schedule.
//
// # When things fail
//
// Redis has a mark for each schedule, which says how far it has been followed, and is moved only once the job is
// stored. A job's id comes from its process and its time, so a crash in between, or another machine at the same
// moment, starts no second job. Of the times missed in an outage, only the last starts one.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/settings"
)

// author is who starts a scheduled job, in its history.
const author = "schedule"

// forgetAfter is how long the mark of a schedule outlasts its removal from the settings. Until then, another machine
// may still be following the earlier file.
const forgetAfter = 10 * time.Minute

// StartDue starts a job for each schedule that has come due by Settings.Now. One that it has not seen before is
// followed from now on. A schedule that fails is tried again by the next call, and holds up no other.
func StartDue(ctx context.Context, e engine.Engine) error {
	marks, err := e.Queue.Schedules(ctx)
	if err != nil {
		return err
	}
	now := e.Settings.Now()
	var followed, forgotten []string
	var failures []error
	for _, p := range e.Settings.Processes {
		if p.Timetable == nil {
			continue
		}
		name := p.Name + " " + p.Timetable.String()
		if err := startLatest(ctx, e, p, marks[name], now); err != nil {
			failures = append(failures, fmt.Errorf("the schedule of %s: %w", p.Name, err))
		} else {
			followed = append(followed, name)
		}
		delete(marks, name)
	}
	for name, mark := range marks {
		if now.Sub(mark) > forgetAfter {
			forgotten = append(forgotten, name)
		}
	}
	return errors.Join(errors.Join(failures...), e.Queue.MarkSchedules(ctx, followed, now, forgotten))
}

// startLatest starts the last run that has come due since the mark, if there is a mark and such a run.
func startLatest(ctx context.Context, e engine.Engine, p *settings.Process, mark, now time.Time) error {
	if mark.IsZero() {
		return nil
	}
	due := p.Timetable.Latest(mark, now)
	if due.IsZero() {
		return nil
	}
	checked, err := engine.Check(ctx, e.Settings, p, nil, nil)
	if err != nil {
		return err
	}
	j, created, err := e.Submit(ctx, author, engine.Request{
		ID:      job.DeriveID(author, p.Name, due.Unix()),
		Subject: p.Title().In(p.Language) + " " + due.Format("2006-01-02 15:04"),
		Process: p, Checked: checked, Mailbox: e.Settings.Mailbox(p.Mailbox).Key(), Arrived: due, Scheduled: true,
	})
	if created {
		zerolog.Ctx(ctx).Info().Str("job", j.ID).Str("process", p.Name).Time("due", due).Msg("scheduled")
	}
	return err
}
