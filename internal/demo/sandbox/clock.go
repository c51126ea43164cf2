package sandbox

import (
	"context"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
)

// MostRuns is how many runs of one schedule the clock stops for, each time that it is moved.
// The others are missed, as in an outage, and give one late job.
const MostRuns = 31

// Advance moves the clock forward by a length of time. It stops wherever something is due, to let the stages run.
// It returns the processes that had more than MostRuns.
func (s *Sandbox) Advance(ctx context.Context, length time.Duration) (missed []string, err error) {
	end := s.Settings.Now().Add(length)
	runs := map[string]int{}
	for now := s.Settings.Now(); now.Before(end); now = s.Settings.Now() {
		due, err := s.Queue.NextDue(ctx, now)
		if err != nil {
			return nil, err
		}
		opening, err := s.nextOpening(ctx)
		if err != nil {
			return nil, err
		}
		stop := earliest(end, due, opening, s.nextRun(now, runs))
		s.countRuns(now, stop, runs)
		if err := s.moveTo(ctx, stop); err != nil {
			return nil, err
		}
	}
	for _, p := range s.Settings.Processes {
		if runs[p.Name] > MostRuns {
			missed = append(missed, p.Name)
		}
	}
	return missed, nil
}

// AwaitOpening moves the clock until no queued job waits for its process's hours.
func (s *Sandbox) AwaitOpening(ctx context.Context) error {
	for range len(s.Settings.Processes) { // each opening may start a job of another process, which is closed
		opening, err := s.nextOpening(ctx)
		if err != nil || opening.IsZero() {
			return err
		}
		if _, err := s.Advance(ctx, opening.Sub(s.Settings.Now())); err != nil {
			return err
		}
	}
	return nil
}

// moveTo goes a little past the moment, since mail's arrival is known only to the second.
func (s *Sandbox) moveTo(ctx context.Context, moment time.Time) error {
	if past := moment.Add(time.Second); past.After(s.Settings.Now()) {
		s.Servers.SetClock(past)
	}
	if err := s.writeTrial(); err != nil {
		return err
	}
	return s.Settle(ctx)
}

// nextOpening is when the first closed process that has a queued job or row opens, or zero.
func (s *Sandbox) nextOpening(ctx context.Context) (time.Time, error) {
	status, err := s.Queue.Status(ctx)
	if err != nil {
		return time.Time{}, err
	}
	var first time.Time
	for _, line := range status.Processes {
		p := s.Settings.Process(line.Name)
		hasQueued := slices.ContainsFunc(line.Routes, func(route queue.RouteStatus) bool { return !route.Queued.IsZero() })
		if p != nil && hasQueued && line.Paused == "" && !p.Calendar.Open(status.Now) {
			first = earliest(first, p.Calendar.Next(status.Now))
		}
	}
	return first, nil
}

func (s *Sandbox) nextRun(now time.Time, runs map[string]int) (first time.Time) {
	for _, p := range s.Settings.Processes {
		if p.Timetable != nil && runs[p.Name] < MostRuns {
			first = earliest(first, p.Timetable.After(now))
		}
	}
	return first
}

func (s *Sandbox) countRuns(now, stop time.Time, runs map[string]int) {
	for _, p := range s.Settings.Processes {
		if p.Timetable != nil && !p.Timetable.Latest(now, stop).IsZero() {
			runs[p.Name]++
		}
	}
}

// earliest passes over zero times.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}
