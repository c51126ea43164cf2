package queue

import (
	"context"
	"time"

	store "github.com/mailrun/mailrun/internal/queue"
)

// Status is the state of the whole namespace. Reading it costs the same however many jobs are kept.
type Status struct {
	// Now is Redis's clock, against which the other times are to be read.
	Now       time.Time
	Processes []ProcessStatus
	// Stages has "dispatch", "work" and "send", once each has run.
	Stages map[string]Stage
	// Faults are the lasting faults that have been alerted, by name.
	Faults                     map[string]string
	Outbox, Dead               int
	Ignored                    int
	OldestNotice, OldestFailed time.Time // when the oldest unsent notice was posted, and the oldest failed job failed
}

// ProcessStatus is one process's queue.
type ProcessStatus struct {
	Name string
	// Jobs counts requests by state; rows are not among them.
	Jobs map[State]int
	// Slots counts the slots in use, by requests and rows.
	Slots int
	// Paused says by whom or why, if the queue is held.
	Paused string
	// Queued is when the next job or row joined the queue, and Served when a worker last looked at it.
	Queued, Served time.Time
}

// Stage is a stage's last run.
type Stage struct {
	Ran time.Time
	// Worked is the last run without Error or, if there was none, the first run.
	Worked time.Time
	Host   string
	Error  string
}

// Status reads the status. It covers the processes named and any other that has had a job.
func (q *Queue) Status(ctx context.Context, processes ...string) (*Status, error) {
	s, err := q.store.Status(ctx, processes...)
	if err != nil {
		return nil, err
	}
	status := &Status{
		Now: s.Now, Processes: convert(s.Processes, exportProcess), Stages: map[string]Stage{}, Faults: s.Faults,
		Outbox: s.Outbox, Dead: s.Dead, Ignored: s.Ignored, OldestNotice: s.OldestNotice, OldestFailed: s.OldestFailed,
	}
	for name, stage := range s.Stages {
		status.Stages[name] = Stage{Ran: stage.Ran, Worked: stage.Worked, Host: stage.Host, Error: stage.Error}
	}
	return status, nil
}

func exportProcess(p store.ProcessStatus) ProcessStatus {
	return ProcessStatus{Name: p.Name, Jobs: exportCounts(p.Jobs), Slots: p.Slots, Paused: p.Paused, Queued: p.Queued, Served: p.Served}
}

func exportCounts(byState map[store.State]int) map[State]int {
	counts := map[State]int{}
	for state, count := range byState {
		counts[State(state)] = count
	}
	return counts
}

// Beat records that a stage ran on host: with problem nil, that it could do its work.
func (q *Queue) Beat(ctx context.Context, stage, host string, serves []string, problem error) error {
	return q.store.GuestBeat(ctx, stage, host, serves, problem)
}

// Fault raises a lasting fault or, with an empty text, clears it. Only if that is news does it post the notices.
func (q *Queue) Fault(ctx context.Context, name, text string, notices []Notice) (news bool, err error) {
	return q.store.Fault(ctx, name, text, convert(notices, Notice.internal))
}

// Hour counts the requests that were completed, rejected, failed or cancelled in one hour.
type Hour struct {
	Start time.Time
	Jobs  map[State]int
}

// Day returns the last 24 hours, oldest first.
func (q *Queue) Day(ctx context.Context) ([]Hour, error) {
	hours, err := q.store.Day(ctx)
	return convert(hours, func(h store.Hour) Hour { return Hour{h.Start, exportCounts(h.Jobs)} }), err
}

// ServerSettings returns those of Redis's own settings that decide what it keeps: appendonly, appendfsync and
// maxmemory-policy. Hosted servers may refuse to say.
func (q *Queue) ServerSettings(ctx context.Context) (map[string]string, error) {
	return q.store.ServerSettings(ctx)
}
