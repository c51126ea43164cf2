package queue

import (
	"time"

	store "github.com/mailrun/mailrun/internal/queue"
)

// State is where a job stands. Its Ended method reports whether nothing more is due, which is not so of Failed.
type State = store.State

// The states. The package comment shows how they connect.
const (
	Queued    = store.Queued
	Running   = store.Running
	Delayed   = store.Delayed
	Waiting   = store.Waiting
	Completed = store.Completed
	Rejected  = store.Rejected
	Failed    = store.Failed
	Cancelled = store.Cancelled
)

// States lists every state, unended ones first.
func States() []State { return store.States() }

// Failure says how far a failed step got.
type Failure = store.Failure

// The kinds of failure.
const (
	NotStarted = store.NotStarted // the step never ran
	Errored    = store.Errored    // it ran and reported an error
	Unknown    = store.Unknown    // it may have done its work: a crash, a timeout or a lost lease
)

// Rows counts a batch's rows: Left, Completed, Rejected, Failed, Cancelled, and those of the failed that are Unknown.
type Rows = store.Rows

// Job is one request, or one row of a request's sheet.
type Job struct {
	ID      string
	Process string
	State   State
	Step    string
	// Version rises with every change, and Revision with every edit or correction.
	Version, Revision int
	From, Subject     string
	Text              string
	Params            map[string]string
	Files             []File
	Reason            string
	Failure           Failure
	Log               string
	// Attempt counts the tries at Step.
	Attempt int
	// Touched is set from the moment a step that is not repeatable may have done something.
	Touched bool
	// Key is the business key that the job holds, if any. One that it held while Touched is never freed.
	Key string
	// Twins are fingerprints. While the job is failed, a new job with one of them is refused.
	Twins []string
	// Progress is the stages' own JSON record of the steps so far.
	Progress string
	// Parent and Row place a row in its batch.
	Parent string
	Row    int
	// Rows is nil unless the job is a batch whose rows have been made. Changes to it are not stored.
	Rows                    *Rows
	Created, Updated, Ended time.Time

	// stored is the job as it was last read or written, with the fields that are not shown here.
	stored *store.Job
	// lease is the job as Claim returned it. It never changes, so Renew may read it at any time.
	lease *store.Job
}

func exportJob(j *store.Job) *Job {
	if j == nil {
		return nil
	}
	return &Job{
		ID: j.ID, Process: j.Process, State: j.State, Step: j.Step, Version: j.Version,
		Revision: j.Revision, From: j.From, Subject: j.Subject, Text: j.Text, Params: j.Params,
		Files: j.Files, Reason: j.Reason, Failure: j.Failure, Log: j.Log, Attempt: j.Attempt,
		Touched: j.Touched, Key: j.Key, Twins: j.Twins, Progress: j.Progress, Parent: j.Parent,
		Row: j.Row, Rows: j.Rows, Created: j.Created, Updated: j.Updated, Ended: j.Ended,
		stored: j,
	}
}

func exportClaimed(j *store.Job) *Job {
	job := exportJob(j)
	if job != nil {
		job.lease = j
	}
	return job
}

// internal returns a new copy of the stored job, with the caller's values.
func (j *Job) internal() *store.Job {
	if j == nil {
		return nil
	}
	var job store.Job
	if j.stored != nil {
		job = *j.stored
	}
	job.ID = j.ID
	job.Process = j.Process
	job.State = j.State
	job.Step = j.Step
	job.Version = j.Version
	job.Revision = j.Revision
	job.From = j.From
	job.Subject = j.Subject
	job.Text = j.Text
	job.Params = j.Params
	job.Files = j.Files
	job.Reason = j.Reason
	job.Failure = j.Failure
	job.Log = j.Log
	job.Attempt = j.Attempt
	job.Touched = j.Touched
	job.Key = j.Key
	job.Twins = j.Twins
	job.Progress = j.Progress
	job.Parent = j.Parent
	job.Row = j.Row
	job.Rows = j.Rows
	if job.State != Waiting {
		job.WaitsFor = ""
	}
	return &job
}

// leased returns the job for a call that needs only its id and lease.
func (j *Job) leased() *store.Job {
	if j.lease == nil {
		return &store.Job{ID: j.ID}
	}
	return j.lease
}
