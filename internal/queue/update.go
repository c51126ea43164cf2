package queue

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"
)

// Change goes with the new values of a job's fields.
type Change struct {
	// By and What make the history line. An empty What makes none.
	By, What string
	// WhatJA is What in Japanese, if it has been worded so.
	WhatJA  string
	Notices []Notice
	// After is when a delayed or waiting job is next due. With 0, a waiting job is due only when something else
	// makes it so: its rows, its child, a [Notice.Starts] or AwaitRead.
	After time.Duration
	// AwaitMailed has the [Notice.Starts] tokens that a waiting job did not have in [Job.Mailed] when the change was
	// decided. If one has been mailed since, the job is due at once.
	AwaitMailed []string
	// AwaitRead makes a waiting job due once [Queue.MarkRead] for its mailbox has reached this time.
	AwaitRead time.Time
	// Files are kept for as long as the job is. They come from [Queue.Store], or are another job's, which is then
	// sharing them.
	Files []File
	// Spawn creates the job's child, unless a job has that id, and fills in [Job.Child] and the child's Owner. The
	// child shares any of the owner's files that it lists. If its key is taken it is stored as rejected, as by Add.
	// A child that ends, fails or leaves Failed makes its owner due, and a failed owner then waits again.
	Spawn *Entry
	// Also changes further jobs. Either every change is made or none is.
	Also []Linked
	// Repeat keeps a rejected job from being queued if it repeats another: the error is then a [RepeatError].
	Repeat *Repeat
	// Once, if set, makes the change act once under that name.
	Once string
	// Overdue makes the change conditional on the job's lease or wait having run out.
	Overdue bool
	// Durable waits for [Options.WaitReplicas].
	Durable bool
	// PauseAfter counts the change as a failure. That many in a row pause the queue and post Paused.
	PauseAfter int
	Paused     []Notice
	// Next saves the holder a round trip as it lets go of a job: it may claim the next in the same call.
	Next *Worker
}

// Linked is a further job to change, with its new values. No job may appear twice in one update.
type Linked struct {
	Job    *Job
	Change Change
}

// Updated is what came of an update.
type Updated struct {
	// BatchDue says that a job may have become due, in which case [Queue.Upkeep] returns it: a batch with no rows
	// left, the owner of a child, or a job whose wait was over as it began.
	BatchDue bool
	// Next is the job claimed for [Change.Next], if one was. If not, Claim may still find one.
	Next *Job
}

type wireChange struct {
	ID          string        `json:"id"`
	Version     int           `json:"version"`
	State       State         `json:"state"`
	Set         []string      `json:"set,omitempty"`
	Unset       []string      `json:"unset,omitempty"`
	Key         string        `json:"key,omitempty"`
	Twins       string        `json:"twins,omitempty"`
	Failure     Failure       `json:"failure,omitempty"`
	Touched     bool          `json:"touched,omitempty"`
	Tag         string        `json:"tag,omitempty"`
	Licence     string        `json:"licence,omitempty"`
	Files       []File        `json:"files,omitempty"`
	Notices     []wireNotice  `json:"notices,omitempty"`
	By          string        `json:"by"`
	What        string        `json:"what"`
	WhatJA      string        `json:"what_ja,omitempty"`
	Repeats     *wireRepeat   `json:"repeats,omitempty"`
	After       int64         `json:"after,omitempty"`
	AwaitMailed []string      `json:"await_mailed,omitempty"`
	AwaitRead   int64         `json:"await_read,omitempty"`
	Spawn       *wireEntry    `json:"spawn,omitempty"`
	Op          string        `json:"op"`
	Token       string        `json:"token,omitempty"`
	Once        string        `json:"once,omitempty"`
	Overdue     bool          `json:"overdue,omitempty"`
	PauseAfter  int           `json:"pause_after,omitempty"`
	Paused      []wireNotice  `json:"pause_notices,omitempty"`
	Also        []*wireChange `json:"also,omitempty"`
	Next        *wireWorker   `json:"next,omitempty"`

	job    *Job
	fields map[string]string
}

// Update stores job as it now is, with a history line and notices, and raises its Version. It returns ErrConflict if
// the job has changed since it was read. Only the value that Claim returned can finish a running job's step.
// After any other error, ErrNotReplicated included, the holder can make the same call again.
func (q *Queue) Update(ctx context.Context, job *Job, change Change) (updated Updated, err error) {
	linked := flatten(job, change)
	wires := make([]*wireChange, len(linked))
	for i, link := range linked {
		wires[i] = q.wireChange(link.Job, link.Change)
	}
	first := wires[0]
	first.Also = wires[1:]
	first.Next = q.wireNext(first, change.Next)

	run := q.run
	if slices.ContainsFunc(linked, func(link Linked) bool { return link.Change.Durable }) {
		run = q.runDurably
	}
	script := updateScript
	if onlyAdvances(job, change) {
		script = advanceScript
	}
	reply, err := q.withFilesBack(ctx, func() (any, error) { return run(ctx, script, first) })
	if err != nil {
		return Updated{}, err
	}
	result := list(reply)
	if result[0] != "ok" {
		return Updated{}, refusal(result, job)
	}
	for i, wire := range wires {
		version, _ := list(result[1])[i].(int64)
		wire.job.Version = int(version)
		wire.job.stored = wire.fields
	}
	updated.BatchDue = result[2] == int64(1)
	if first.Next != nil && len(result) > 3 {
		updated.Next, err = claimed(result[3], first.Next.Token)
	} else if slices.ContainsFunc(linked, cancelsBatch) {
		err = q.sweep(ctx)
	}
	return updated, err
}

// onlyAdvances reports whether a holder keeps its job running, and touches no other job, file, key or seat.
func onlyAdvances(job *Job, change Change) bool {
	staysRunning := job.token != "" && job.State == Running
	holdsTheSame := job.Key == job.stored["key"] && job.Licence == job.stored["licence"]
	plain := Change{By: change.By, What: change.What, WhatJA: change.WhatJA, Notices: change.Notices, Durable: change.Durable}
	return staysRunning && holdsTheSame && job.Parent == "" && reflect.DeepEqual(change, plain)
}

// flatten lists a change and all those that are linked to it, however deep.
func flatten(job *Job, change Change) []Linked {
	all := []Linked{{job, change}}
	for _, link := range change.Also {
		all = append(all, flatten(link.Job, link.Change)...)
	}
	return all
}

func cancelsBatch(link Linked) bool { return link.Job.State == Cancelled && link.Job.Rows != nil }

func refusal(verdict []any, job *Job) error {
	switch verdict[0] {
	case "missing":
		return fmt.Errorf("job %s: %w", job.ID, ErrNotFound)
	case "taken":
		return ErrKeyTaken
	case "twin":
		return ErrTwin
	case "repeats":
		return RepeatError{fmt.Sprint(verdict[1])}
	}
	return ErrConflict
}

func (q *Queue) wireChange(job *Job, change Change) *wireChange {
	wire := &wireChange{
		ID: job.ID, Version: job.Version, State: job.State, Key: job.Key, Failure: job.Failure, Touched: job.Touched,
		Tag: job.Tag, Licence: job.Licence, Token: job.token, job: job,
		Files: change.Files, Notices: wireNotices(change.Notices), By: change.By, What: change.What,
		WhatJA: change.WhatJA, Repeats: change.Repeat.wire(),
		AwaitMailed: change.AwaitMailed, Once: change.Once, Overdue: change.Overdue,
		PauseAfter: change.PauseAfter, Paused: wireNotices(change.Paused),
	}
	if child := change.Spawn; child != nil {
		job.Child = child.Job.ID
		child.Job.Owner = job.ID
		wire.Spawn = new(child.wire())
	}
	wire.fields = job.fields()
	wire.Twins = wire.fields["twins"]
	wire.Set, wire.Unset = job.changes(wire.fields)
	if job.token == "" {
		wire.Op = NewID()
	} else { // A holder's is the same for every try at this change.
		wire.Op = job.token + ":" + strconv.Itoa(job.Version)
	}
	if !change.AwaitRead.IsZero() {
		wire.AwaitRead = change.AwaitRead.UnixMilli()
	}
	switch {
	case job.State == Running:
		wire.After = q.lease.Milliseconds()
	case job.State == Delayed || change.After != 0:
		wire.After = max(change.After.Milliseconds(), 1)
	}
	return wire
}

// wireNext returns the claim that goes with a holder's change, or nil. Its token is the same for every try.
func (q *Queue) wireNext(change *wireChange, next *Worker) *wireWorker {
	replicated := q.replicas == 0 || q.confirmed.Load()
	if change.Token == "" || next == nil || len(next.Serves) == 0 || !replicated {
		return nil
	}
	return q.wireWorker(*next, IDOf([]byte(change.Op)))
}
