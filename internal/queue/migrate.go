package queue

import (
	"context"
	"slices"
)

var (
	upgradeScript = script("upgrade")
	rewriteScript = script("rewrite")
)

// Outdated reports whether the data was in the previous format when it was opened, wholly or in part.
// Until [Queue.Migrate] has been called, such data can only be read.
func (q *Queue) Outdated() bool { return q.outdated.Load() }

// Migrate brings outdated data to the present format, and costs nothing if it is there already. It first marks the
// data so that older releases refuse it. It then gives rewrite each job that may still go on, and each row of such
// a job, and stores what rewrite changes: Progress, and fields such as WaitsFor that do not place a job in a queue.
//
// Any number of programs may do this at once, and after a crash the next starts over. So rewrite must leave alone
// a job that it has rewritten before. With a nil rewrite, the jobs are left for the next caller.
func (q *Queue) Migrate(ctx context.Context, rewrite func(*Job)) error {
	if !q.Outdated() {
		return nil
	}
	remaining, err := q.runNumber(ctx, upgradeScript, args{"any_format": true})
	if err != nil || rewrite == nil {
		return err
	}
	if remaining == 1 {
		if err := q.rewriteAll(ctx, Filter{Limit: entriesPerScript}, rewrite); err != nil {
			return err
		}
		if _, err := q.run(ctx, upgradeScript, args{"done": true}); err != nil {
			return err
		}
	}
	q.outdated.Store(false)
	return nil
}

// rewriteAll goes through the requests, or the rows of filter.Parent. It lists every state at once, so that a job
// which changes state meanwhile is not missed.
func (q *Queue) rewriteAll(ctx context.Context, filter Filter, rewrite func(*Job)) error {
	if filter.Parent == "" {
		filter.states = []State{Queued, Running, Delayed, Waiting, Failed, Rejected}
	}
	for {
		jobs, next, err := q.Jobs(ctx, filter)
		if err != nil {
			return err
		}
		if err := q.rewritePage(ctx, jobs, rewrite); err != nil {
			return err
		}
		for _, job := range jobs {
			if job.Rows == nil {
				continue
			}
			if err := q.rewriteAll(ctx, Filter{Parent: job.ID, Limit: filter.Limit}, rewrite); err != nil {
				return err
			}
		}
		if next == 0 {
			return nil
		}
		filter.Cursor = next
	}
}

type wireRewrite struct {
	ID       string   `json:"id"`
	Version  int      `json:"version"`
	Progress string   `json:"progress"`
	Set      []string `json:"set,omitempty"`
	Unset    []string `json:"unset,omitempty"`
}

// rewritePage stores each job only if it is as it was read, and reads again those that are not.
func (q *Queue) rewritePage(ctx context.Context, jobs []*Job, rewrite func(*Job)) error {
	var wires []wireRewrite
	for _, job := range slices.DeleteFunc(slices.Clone(jobs), func(job *Job) bool { return job.damaged }) {
		wire := wireRewrite{ID: job.ID, Version: job.Version, Progress: job.Progress}
		job.stored = job.fields()
		rewrite(job)
		wire.Set, wire.Unset = job.changes(job.fields())
		if len(wire.Set)+len(wire.Unset) > 0 {
			wires = append(wires, wire)
		}
	}
	if len(wires) == 0 {
		return nil
	}
	stale, err := q.run(ctx, rewriteScript, args{"jobs": wires})
	if err != nil {
		return err
	}
	jobs, err = q.load(ctx, texts(stale))
	if err != nil {
		return err
	}
	return q.rewritePage(ctx, jobs, rewrite)
}
