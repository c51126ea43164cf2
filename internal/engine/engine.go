// Package engine loads a job, has package job decide what an event means for it, and stores the result with its
// notices in one transaction, unless someone else changed the job first.
//
// Requests, replies, operators' commands, workers and the upkeep all go through it. It fetches what a decision needs,
// such as a sheet or a child job, and decides nothing itself.
package engine

import (
	"context"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// System is the name in the history for what happens by itself.
const System = "mailrun"

// conflictTries bounds how often a decision is made again because the job changed meanwhile.
const conflictTries = 10

// Engine applies the settings to the jobs in a queue.
type Engine struct {
	Settings *settings.Settings
	Queue    *queue.Queue
}

// What callers hand to the engine, and get back.
type (
	// Job is a stored job with its progress read.
	Job = job.Job
	// Request asks for a job.
	Request = job.Request
	// Checked is a request's parameters and sheet, read by its process's rules.
	Checked = job.Checked
	// Reply is a verified mail that answers a notice.
	Reply = job.Reply
	// Attachment is a file that comes with a request or a reply.
	Attachment = job.Attachment
)

// Wrap reads a stored job's progress.
func (e Engine) Wrap(stored *queue.Job) *Job { return job.Open(stored, e.Settings, queue.NewID()) }

// Job reads a job by its id.
func (e Engine) Job(ctx context.Context, id string) (*Job, error) {
	stored, err := e.Queue.Job(ctx, id)
	if err != nil {
		return nil, err
	}
	return e.Wrap(stored), nil
}

// Apply gives a job an event at the present time. It stores nothing.
func (e Engine) Apply(j *Job, event job.Event) error { return j.Apply(event, e.Settings.Now()) }
