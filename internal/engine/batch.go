package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// Batch is a request's sheet.
type Batch struct {
	// Total counts its rows, and Passed those that arrived completed or failed.
	Total  int `json:"total"`
	Passed int `json:"passed,omitempty"`
	// Sheet and Layout are set once every row has been made a job.
	Sheet  *queue.File     `json:"sheet,omitempty"`
	Layout json.RawMessage `json:"layout,omitempty"`
	// Reopen asks the next worker to queue the failed rows again, and Discard to delete an earlier sheet's rows.
	Reopen  bool `json:"reopen,omitempty"`
	Discard bool `json:"discard,omitempty"`
}

func newBatch(rows *sheet.Sheet) *Batch {
	batch := &Batch{Total: len(rows.Rows)}
	for _, row := range rows.Rows {
		if row.Prior != "" {
			batch.Passed++
		}
	}
	return batch
}

func (j *Job) atRows() bool {
	step := j.currentStep()
	return !j.IsRow() && step != nil && step.PerRow
}

// waitsForRows reports whether the job's rows may be running.
func (j *Job) waitsForRows() bool { return j.State == queue.Waiting && j.Progress.Approval == nil }

func (j *Job) withSheet(c notice.Content) notice.Content {
	if batch := j.Progress.Batch; batch != nil {
		c.Batch.Sheet, c.Batch.Layout = batch.Sheet, batch.Layout
	}
	return c
}

// StartRows makes a job of each row of a claimed request, or queues the failed ones again, and leaves it waiting.
func (f Flow) StartRows(ctx context.Context, j *Job, by string) error {
	var err error
	if batch := j.Progress.Batch; batch == nil || batch.Sheet == nil {
		err = f.makeRows(ctx, j, by)
	} else if batch.Reopen {
		err = f.Queue.ReopenRows(ctx, j.Job, by)
	}
	if problem, wrong := errors.AsType[catalog.Text](err); wrong { // the columns have changed since the mail came
		j.note("rejected: the sheet no longer fits")
		j.reject(notice.Content{Kind: notice.Invalid, Reason: problem.In(j.s.Language)})
		return nil
	}
	if errors.Is(err, queue.ErrNotFound) {
		j.Fail(queue.NotStarted, err.Error())
		return nil
	}
	if err == nil {
		j.State, j.Progress.Batch.Reopen, j.Progress.Dropped = queue.Waiting, false, 0
		j.announce()
		j.note("waits for its rows")
	}
	return err
}

func (f Flow) makeRows(ctx context.Context, j *Job, by string) error {
	rows, err := readSheet(j.s, j.Spec, f.stored(ctx, j.Files))
	if err == nil && j.Progress.Batch != nil && j.Progress.Batch.Discard {
		err = f.Queue.DiscardRows(ctx, j.Job)
	}
	if err != nil {
		return err
	}
	progress := (&Progress{Next: j.Step}).encode()
	for chunk := range slices.Chunk(rows.Rows, 1000) {
		var entries []queue.Entry
		for _, row := range chunk {
			if row.Prior == "" {
				entries = append(entries, j.row(row, progress))
			}
		}
		if err := f.Queue.AddRows(ctx, j.Job, by, entries); err != nil {
			return err
		}
	}
	batch := newBatch(rows)
	batch.Sheet = &j.Files[slices.IndexFunc(j.Files, func(file queue.File) bool { return file.Name == rows.Layout.File })]
	batch.Layout, err = json.Marshal(rows.Layout)
	j.Progress.Batch = batch
	return err
}

func (j *Job) row(row sheet.Row, progress string) queue.Entry {
	job := &queue.Job{Process: j.Process, State: queue.Queued, Step: j.Step, Revision: 1, From: j.From, Params: row.Values, Row: row.Number, Progress: progress}
	if len(row.Problems) > 0 {
		job.State, job.Reason = queue.Rejected, catalog.Join(row.Problems).In(j.s.Language)
		return queue.Entry{Job: job}
	}
	entry := queue.Entry{Job: job}
	if job.Key = keyOf(j.Spec, row.Values); job.Key != "" {
		entry.TakenReason = taken(j.Spec, row.Values).In(j.s.Language)
	}
	return entry
}

// keyOf returns the business key among values. Its spellings count as one.
func keyOf(p *settings.Process, values map[string]string) string { return fold.String(values[p.Key]) }

func taken(p *settings.Process, values map[string]string) catalog.Text {
	return catalog.New(`%s: "%s" is already in progress or done, so it was not run again.`,
		"%s:「%s」はすでに処理中または処理済みのため、重複して実行しませんでした。", p.Key, values[p.Key])
}

// concludeRows deals with a batch that has no row left to wait for.
func (f Flow) concludeRows(ctx context.Context, j *Job) error {
	rows := cmp.Or(j.Rows, &queue.Rows{})
	if rows.Failed > 0 {
		return f.failRows(ctx, j)
	}
	j.Progress.Final = j.Progress.Final || j.Spec == nil || slices.ContainsFunc(j.Spec.RowSteps(), func(step *settings.Step) bool { return !step.Repeatable })
	j.note("finished its rows")
	j.done(Done{How: RanRows, Text: j.say("Rows: %d completed, %d rejected.", "完了 %d 行、要修正 %d 行", rows.Completed, rows.Rejected)})
	if j.State = queue.Queued; j.Step == "" {
		j.complete()
	}
	return nil
}

// failRows fails a batch, with the first few failed rows' reasons and logs as its own log.
func (f Flow) failRows(ctx context.Context, j *Job) error {
	var failed []*queue.Job
	for filter := (queue.Filter{Parent: j.ID, State: queue.Failed}); len(failed) < min(j.Rows.Failed, 3); {
		page, next, err := f.Queue.Jobs(ctx, filter)
		if err != nil {
			return err
		}
		if failed, filter.Cursor = append(failed, page...), next; next == 0 {
			break
		}
	}
	var log strings.Builder
	for _, row := range failed[:min(len(failed), 3)] {
		fmt.Fprintf(&log, "=== row %d (%s): %s\n%s", row.Row, row.ID, row.Reason, tail(row.Log, alertLog/4))
	}
	j.Log = tail(j.Log+log.String(), logLimit)
	failure := queue.Errored
	if j.Rows.Unknown > 0 {
		failure = queue.Unknown
	}
	j.fail(failure, fmt.Sprintf("%d of %d rows failed", j.Rows.Failed, j.Progress.Batch.Total))
	return nil
}
