package dispatcher

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/schedule"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
)

// withSchedules starts the scheduled jobs that are due, and does so again each minute for as long as read runs.
// The trouble of either does not stop the other.
func withSchedules(ctx context.Context, e engine.Engine, read func() error) error {
	failure := startDue(ctx, e)
	if !slices.ContainsFunc(e.Settings.Processes, func(p *settings.Process) bool { return p.Timetable != nil }) {
		return errors.Join(read(), failure)
	}
	reading, stop := context.WithCancel(ctx)
	var clock sync.WaitGroup
	clock.Go(func() {
		for service.Sleep(reading, untilNextMinute(e.Settings.Now())) {
			failure = startDue(ctx, e)
		}
	})
	err := read()
	stop()
	clock.Wait()
	return errors.Join(err, failure)
}

// startDue logs its error, since a dispatcher that stays up may never return it.
func startDue(ctx context.Context, e engine.Engine) error {
	err := schedule.StartDue(ctx, e)
	if err != nil && ctx.Err() == nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("schedules will be tried again")
	}
	return err
}

func untilNextMinute(now time.Time) time.Duration {
	return now.Truncate(time.Minute).Add(time.Minute).Sub(now)
}
