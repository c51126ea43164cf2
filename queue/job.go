package queue

import (
	"time"

	store "github.com/mailrun/mailrun/internal/queue"
)

// State is where a job stands.
type State string

// The states. The package comment shows how they connect.
const (
	Queued    = State(store.Queued)
	Running   = State(store.Running)
	Delayed   = State(store.Delayed)
	Waiting   = State(store.Waiting)
	Completed = State(store.Completed)
	Rejected  = State(store.Rejected)
	Failed    = State(store.Failed)
	Cancelled = State(store.Cancelled)
)

// States lists every state, unended ones first.
func States() []State {
	return convert(store.States(), func(s store.State) State { return State(s) })
}

// Ended reports whether nothing more is due. A failed job has not ended: someone must settle it.
func (s State) Ended() bool { return store.State(s).Ended() }

// Failure says how far a failed step got.
type Failure string

// The kinds of failure.
const (
	NotStarted = Failure(store.NotStarted) // the step never ran
	Errored    = Failure(store.Errored)    // it ran and reported an error
	Unknown    = Failure(store.Unknown)    // it may have done its work: a crash, a timeout or a lost lease
)

// Rows counts a batch's rows by outcome.
type Rows struct {
	Left      int `json:"left"`
	Completed int `json:"completed"`
	Rejected  int `json:"rejected"`
	Failed    int `json:"failed"`
	Cancelled int `json:"cancelled"`
	// Unknown counts those of the failed rows whose outcome is unknown.
	Unknown int `json:"unknown"`
}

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
		ID: j.ID, Process: j.Process, State: State(j.State), Step: j.Step, Version: j.Version,
		Revision: j.Revision, From: j.From, Subject: j.Subject, Text: j.Text, Params: j.Params,
		Files: convert(j.Files, exportFile), Reason: j.Reason, Failure: Failure(j.Failure), Log: j.Log, Attempt: j.Attempt,
		Touched: j.Touched, Key: j.Key, Twins: j.Twins, Progress: j.Progress, Parent: j.Parent,
		Row: j.Row, Rows: (*Rows)(j.Rows), Created: j.Created, Updated: j.Updated, Ended: j.Ended,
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
	job.State = store.State(j.State)
	job.Step = j.Step
	job.Version = j.Version
	job.Revision = j.Revision
	job.From = j.From
	job.Subject = j.Subject
	job.Text = j.Text
	job.Params = j.Params
	job.Files = convert(j.Files, File.internal)
	job.Reason = j.Reason
	job.Failure = store.Failure(j.Failure)
	job.Log = j.Log
	job.Attempt = j.Attempt
	job.Touched = j.Touched
	job.Key = j.Key
	job.Twins = j.Twins
	job.Progress = j.Progress
	job.Parent = j.Parent
	job.Row = j.Row
	job.Rows = (*store.Rows)(j.Rows)
	if j.State != Waiting {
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
