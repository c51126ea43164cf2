// Package engine is the life of a job: what each event does to it, and who is told.
//
// A [Job]'s methods decide, in memory. [Job.Change] then hands the result to the queue, which stores it with its
// notices in one transaction, unless someone else changed the job first.
package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// System is the name in the history for what happens by itself.
const System = "mailrun"

// Flow applies the settings to the jobs in a queue.
type Flow struct {
	Settings *settings.Settings
	Queue    *queue.Queue
}

// Job is a stored job with its progress read.
type Job struct {
	*queue.Job
	Progress Progress
	// Spec is the job's process, or nil if these settings lack it.
	Spec *settings.Process

	s       *settings.Settings
	damaged error
	notes   []string
	change  queue.Change
}

// Wrap reads a stored job's progress.
func (f Flow) Wrap(stored *queue.Job) *Job {
	j := &Job{Job: stored, Spec: f.Settings.Process(stored.Process), s: f.Settings}
	if err := json.Unmarshal([]byte(stored.Progress), &j.Progress); err != nil {
		j.damaged = fmt.Errorf("its record in Redis was edited and cannot be read (%w)", err)
	}
	return j
}

// Job reads a job by its id.
func (f Flow) Job(ctx context.Context, id string) (*Job, error) {
	stored, err := f.Queue.Job(ctx, id)
	if err != nil {
		return nil, err
	}
	return f.Wrap(stored), nil
}

// Change returns all that has been decided since the last call, to go with j.Job to Queue.Update.
func (j *Job) Change(by string) queue.Change {
	if j.damaged == nil {
		j.Job.Progress = j.Progress.encode()
	}
	change := j.change
	change.By, change.What = by, strings.Join(j.notes, "; ")
	j.change, j.notes = queue.Change{}, nil
	return change
}

// IsRow reports whether the job is a row of a batch. A row sends no notices: its batch does.
func (j *Job) IsRow() bool { return j.Parent != "" }

// note adds to the history line.
func (j *Job) note(format string, args ...any) {
	j.notes = append(j.notes, fmt.Sprintf(format, args...))
}

func (j *Job) post(notices []queue.Notice) {
	j.change.Notices = append(j.change.Notices, notices...)
}
