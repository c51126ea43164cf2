package job

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Job is a stored job with its progress read.
type Job struct {
	*queue.Job
	Progress Progress
	// Spec is the job's process, or nil if the settings lack it.
	Spec *settings.Process

	settings *settings.Settings
	seed     string // the source of tokens
	now      time.Time
	damage   catalog.Text // why the progress cannot be read, if it cannot

	// What has been decided since the last Change.
	changed bool
	history []catalog.Text
	change  queue.Change
	// peopleBroken is set when a decision was put off because the people file cannot be read.
	peopleBroken bool
}

// Event is something that happens to a job. An error from it means that nothing is to be stored.
type Event interface {
	apply(*Job) error
}

// Open reads a stored job under the settings. seed must be secret and new, since tokens are made from it.
func Open(stored *queue.Job, s *settings.Settings, seed string) *Job {
	j, _ := Read(stored) // a damaged job can still be failed and cancelled
	j.settings = s
	j.Spec = s.Process(stored.Process)
	j.seed = seed
	return j
}

// Read reads a stored job without settings, to be looked at and not changed. With an error, its progress is empty.
func Read(stored *queue.Job) (*Job, error) {
	j := &Job{Job: stored}
	if err := j.readProgress(); err != nil {
		j.Progress = Progress{}
		j.damage = catalog.JobDamaged.With(err.Error())
		return j, j.damage
	}
	return j, nil
}

// Apply decides what an event means for the job at a time.
func (j *Job) Apply(event Event, now time.Time) error {
	j.now = now
	j.followSettings()
	return event.apply(j)
}

// Changed reports whether the events since the last [Job.Change] did anything to the job, beyond answering someone.
func (j *Job) Changed() bool { return j.changed }

// Change returns all that has been decided since the last call, to go with j.Job to Queue.Update.
func (j *Job) Change(by string) queue.Change {
	if j.State == queue.Waiting {
		j.setAlarm()
	} else {
		j.WaitsFor = ""
	}
	j.chooseQueue()
	if j.damage.IsZero() {
		j.Job.Progress = j.Progress.encode()
	}
	change := j.change
	change.By = by
	line := catalog.JoinWith(j.history, catalog.HistorySeparator)
	change.What = line.EN
	if !j.IsRow() { // rows are many, and are read through their batch
		change.WhatJA = line.JA
	}
	j.change = queue.Change{}
	j.history = nil
	j.changed = false
	return change
}

// IsRow reports whether the job is a row of a batch. A row sends no notices: its batch does.
func (j *Job) IsRow() bool { return j.Parent != "" }

// IsChild reports whether a step of another job started this one.
func (j *Job) IsChild() bool { return j.Owner != "" }

// note records a decision in the history.
func (j *Job) note(what catalog.Text) {
	j.changed = true
	j.remark(what)
}

// remark adds to the history something that is only worth storing along with a decision.
func (j *Job) remark(what catalog.Text) { j.history = append(j.history, what) }

func (j *Job) post(notices ...queue.Notice) {
	j.change.Notices = append(j.change.Notices, notices...)
}

// keep has uploaded files stored for as long as the job is.
func (j *Job) keep(files []queue.File) { j.change.Files = append(j.change.Files, files...) }

// newToken returns a token that nobody can guess.
func (j *Job) newToken() string {
	j.seed = digest(j.seed, "next")
	return digest(j.seed, "token")[:idLength]
}

// idLength is the length of a job's id, and of a token.
const idLength = 20

// DeriveID returns the id that follows from parts, so that whoever repeats the same request gets the same job.
func DeriveID(parts ...any) string { return digest(parts...)[:idLength] }

// digest returns a hash of plain data.
func digest(parts ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(parts) // plain data always encodes
	return hex.EncodeToString(sum.Sum(nil))
}
