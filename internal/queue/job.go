package queue

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// State is where a job stands.
type State string

// The states. The package comment shows how they connect.
const (
	Queued    State = "queued"
	Running   State = "running"
	Delayed   State = "delayed"
	Waiting   State = "waiting"
	Completed State = "completed"
	Rejected  State = "rejected"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// States lists every state, unended ones first.
func States() []State {
	return []State{Queued, Running, Delayed, Waiting, Failed, Completed, Rejected, Cancelled}
}

// Ended reports whether nothing more is due. A failed job has not ended: someone must settle it.
func (s State) Ended() bool { return s == Completed || s == Rejected || s == Cancelled }

// Failure says how far a failed step got.
type Failure string

// The kinds of failure.
const (
	NotStarted Failure = "not_started" // the step never ran
	Errored    Failure = "error"       // it ran and reported an error
	Unknown    Failure = "unknown"     // it may have done its work: a crash, a timeout or a lost lease
)

// Wait is what a waiting job waits for.
type Wait string

// The kinds of wait.
const (
	ForApproval Wait = "approval"
	ForTask     Wait = "task"
	ForTime     Wait = "time"
	ForChild    Wait = "child"
	ForRows     Wait = "rows"
	ForPeople   Wait = "people" // the people file, which cannot be read just now
)

// Waits lists everything that a job can wait for.
func Waits() []Wait { return []Wait{ForApproval, ForTask, ForTime, ForChild, ForRows, ForPeople} }

// Job is one request, or one row of a request's sheet.
type Job struct {
	ID      string
	Process string
	State   State
	Step    string
	// Version rises with every change, and Revision with every edit or correction.
	Version, Revision int
	From, Subject     string
	// Name is the sender's display name, Mailbox the one that took the request, and Caller the API access that did.
	Name, Mailbox, Caller string
	Text                  string
	Params                map[string]string
	Files                 []File
	Reason                string
	Failure               Failure
	Log                   string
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
	// WaitsFor says what a Waiting job waits for.
	WaitsFor Wait
	// Tag and Licence choose the queue that a Queued job goes in. Empty ones are the default tag and no licence.
	// A claim takes a seat of the licence, which the job holds until it leaves Running or Licence is cleared.
	Tag, Licence string
	// Owner is the job whose step started this one, and Child the job that this one's step has started.
	Owner, Child string
	// Mailed has the time at which each [Notice.Starts] left the outbox. Changes to it are not stored.
	Mailed map[string]time.Time
	// Repeats is the row that this one was held back for equalling, and HeldRows counts a batch's rows that were.
	// Changes to them are not stored.
	Repeats  string
	HeldRows int
	// Parent and Row place a row in its batch.
	Parent string
	Row    int
	// Rows is nil unless the job is a batch whose rows have been made. Changes to it are not stored.
	Rows                    *Rows
	Created, Updated, Ended time.Time

	token   string            // the lease, in a job from Claim
	batchAt []string          // the version and updated_at of a row's batch, in a row from Claim
	stored  map[string]string // the hash as last read or written
	order   int64
	damaged bool // its hash was edited by hand, and cannot be read whole
}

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

// Line is one change in a job's history, or one pause or resumption of a queue.
type Line struct {
	At   time.Time `json:"at"`
	By   string    `json:"by"`
	What string    `json:"what"`
	// WhatJA is What in Japanese. Lines that Redis itself writes have none.
	WhatJA string `json:"what_ja,omitempty"`
}

// fields returns the part of the job's hash that callers own. An empty value is not stored.
func (j *Job) fields() map[string]string {
	fields := map[string]string{
		"process": j.Process, "step": j.Step, "revision": count(j.Revision), "from": j.From, "subject": j.Subject,
		"text": j.Text, "params": "", "files": "", "reason": j.Reason, "failure": string(j.Failure), "log": j.Log,
		"attempt": count(j.Attempt), "touched": "", "key": j.Key, "twins": strings.Join(j.Twins, " "),
		"progress": j.Progress, "parent": j.Parent, "row": count(j.Row),
		"name": j.Name, "mailbox": j.Mailbox, "caller": j.Caller, "waits_for": string(j.WaitsFor),
		"tag": j.Tag, "licence": j.Licence, "owner": j.Owner, "child": j.Child,
	}
	if len(j.Params) > 0 {
		fields["params"] = Compact(j.Params)
	}
	if len(j.Files) > 0 {
		fields["files"] = Compact(j.Files)
	}
	if j.Touched {
		fields["touched"] = "1"
	}
	return fields
}

// changes returns the names and values to write, and the names to delete.
func (j *Job) changes(fields map[string]string) (set, unset []string) {
	for name, value := range fields {
		switch value {
		case j.stored[name]:
		case "":
			unset = append(unset, name)
		default:
			set = append(set, name, value)
		}
	}
	return set, unset
}

func count(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func decodeJob(id string, h map[string]string) (*Job, error) {
	if h["state"] == "" {
		return nil, fmt.Errorf("job %s: %w", id, ErrNotFound)
	}
	j := &Job{
		ID: id, Process: h["process"], State: State(h["state"]), Step: h["step"], Version: number(h["version"]),
		Revision: number(h["revision"]), From: h["from"], Subject: h["subject"], Text: h["text"],
		Params: map[string]string{}, Reason: h["reason"], Failure: Failure(h["failure"]), Log: h["log"],
		Attempt: number(h["attempt"]), Touched: h["touched"]+h["rows_touched"] != "", Key: h["key"],
		Twins: strings.Fields(h["twins"]), Progress: h["progress"], Parent: h["parent"], Row: number(h["row"]),
		Created: moment(h["created_at"]), Updated: moment(h["updated_at"]), Ended: moment(h["ended_at"]), stored: h,
		Name: h["name"], Mailbox: h["mailbox"], Caller: h["caller"], WaitsFor: Wait(h["waits_for"]),
		Tag: h["tag"], Licence: h["licence"], Owner: h["owner"], Child: h["child"], Mailed: decodeMailed(h),
		Repeats: h["repeats"], HeldRows: number(h["rows_repeats"]), order: int64(number(h["order"])),
	}
	if h["rows_left"] != "" {
		j.Rows = &Rows{
			Left: number(h["rows_left"]), Completed: number(h["rows_completed"]), Rejected: number(h["rows_rejected"]),
			Failed: number(h["rows_failed"]), Cancelled: number(h["rows_cancelled"]), Unknown: number(h["rows_unknown"]),
		}
	}
	if err := errors.Join(decodeField(h["params"], &j.Params), decodeField(h["files"], &j.Files)); err != nil {
		// Only an edit by hand does this. The job must still be listed, failed and cancelled.
		j.Progress = "damaged: " + err.Error()
		j.stored = j.fields()
		j.damaged = true
	}
	return j, nil
}

func decodeMailed(hash map[string]string) (mailed map[string]time.Time) {
	for field, at := range hash {
		if token, found := strings.CutPrefix(field, "mailed:"); found {
			if mailed == nil {
				mailed = map[string]time.Time{}
			}
			mailed[token] = moment(at)
		}
	}
	return mailed
}

func decodeField(text string, into any) error {
	if text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), into)
}
