package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// rows is all per_row steps as their request sees them: each row of its sheet becomes a job, and it waits for them.
type rows struct{}

func (rows) begin(*Job, *settings.Step) {} // the holder makes the rows: see [MakeRows]

func (rows) check(j *Job, _ *settings.Step, due Due) {
	counts := cmp.Or(j.Rows, &queue.Rows{})
	if counts.Left > 0 {
		return
	}
	batch := j.Progress.Batch
	if batch == nil {
		j.fail(queue.Unknown, catalog.JobDamaged.With("no batch"))
		return
	}
	batch.Resent = due.Resent
	if counts.Failed > 0 {
		j.failRows(due.FailedRows)
		return
	}
	done := j.rowsDone(RanRows)
	done.Text = catalog.RowCounts.With(counts.Completed, counts.Rejected).In(j.language())
	j.note(catalog.RowsFinished)
	j.finishStep(done)
	j.goOn()
}

func (rows) setAlarm(*Job) {} // its last row wakes it

// HasRows reports whether the rows of the job's sheet have been made.
func (j *Job) HasRows() bool { return j.Progress.Batch != nil && j.Progress.Batch.Sheet != nil }

func (j *Job) atRows() bool {
	step := j.stepCalled(j.Step)
	return step != nil && j.kindOf(step) == rowsKind
}

func (j *Job) rowsDone(how string) Done {
	done := Done{Kind: rowsKind, How: how, Once: j.Touched, Covers: j.Progress.Batch.Steps}
	if step := j.stepCalled(j.Step); step != nil {
		done.Once = j.Progress.Batch.Once || !j.canRepeat(step)
	}
	return done
}

// SheetRead gives a job its sheet as the settings read it now. If the job is then still to [MakeRows], they are made
// with [Job.RowEntry]. It is not if the columns have changed so that the sheet no longer fits, or no longer has the
// figures that were approved.
type SheetRead struct{ Reading }

func (e SheetRead) apply(j *Job) error {
	if !e.Problem.IsZero() {
		j.note(catalog.SheetNoLongerFits)
		j.reject(rejection{kind: notice.Invalid, reason: e.Problem})
		return nil
	}
	j.countSheet(e.Sheet)
	j.advance()
	if !j.atRows() {
		j.State = queue.Queued
		j.note(catalog.QueuedFor.With(j.Step))
	}
	return nil
}

// RowEntry returns the job for a row of the sheet, or false if the row is passed over.
func (j *Job) RowEntry(row sheet.Row) (queue.Entry, bool) {
	if !j.Progress.Batch.takes(row) {
		return queue.Entry{}, false
	}
	step := j.stepCalled(j.Step)
	stored := &queue.Job{
		Process: j.Process, State: queue.Queued, Step: step.Name, Tag: step.On, Licence: step.Uses,
		Revision: 1, From: j.From, Params: row.Values, Row: row.Number,
	}
	entry := queue.Entry{Job: stored}
	progress := Progress{Steps: stepNames(j.Spec.RowSteps())}
	if len(row.Problems) > 0 {
		progress.Why = catalog.Join(row.Problems)
		stored.State = queue.Rejected
		stored.Reason = progress.Why.In(j.language())
	} else {
		stored.Key = keyAmong(j.Spec, row.Values)
		entry.Repeat = j.rowRepeat(row.Values)
	}
	if stored.Key != "" {
		entry.TakenReason = keyTaken(j.Spec, row.Values).In(j.language())
	}
	stored.Progress = progress.encode()
	return entry, true
}

// RowsMade has a job wait for its rows. Layout is the sheet's, or nil if failed rows were only queued again.
type RowsMade struct{ Layout *sheet.Layout }

func (e RowsMade) apply(j *Job) error {
	batch := j.Progress.Batch
	if e.Layout != nil {
		at := slices.IndexFunc(j.Files, func(file queue.File) bool { return file.Name == e.Layout.File })
		if err := batch.keepSheet(j.Files[at], e.Layout); err != nil {
			return err
		}
	}
	batch.Reopen = false
	batch.Discard = false
	batch.Told = 0
	batch.Steps = include(batch.Steps, stepNames(j.Spec.RowSteps())...)
	batch.Once = batch.Once || !j.canRepeat(j.stepCalled(j.Step))
	j.Progress.Risked = append(j.Progress.Risked, "") // rows cannot be called back once they are queued
	j.waitFor(queue.ForRows)
	j.withdrawOutdated()
	j.announce()
	j.note(catalog.WaitsForRows)
	return nil
}

// failRows fails a batch, with the first few failed rows' reasons and logs as its own log.
func (j *Job) failRows(failed []*queue.Job) {
	batch := j.Progress.Batch
	failure := queue.Errored
	if j.Rows.Unknown > 0 {
		failure = queue.Unknown
	}
	reason := catalog.RowsFailed.With(j.Rows.Failed, batch.Total)
	isNews := j.Rows.Failed >= batch.Told // it is not while an operator settles the failed rows one by one
	batch.Told = j.Rows.Failed
	batch.Failed = true
	if !isNews {
		j.failQuietly(failure, reason)
		return
	}
	var log strings.Builder
	for _, row := range failed {
		fmt.Fprintf(&log, "=== row %d (%s): %s\n%s", row.Row, row.ID, row.Reason, clip.Tail(row.Log, alertLog/4))
	}
	j.Log = clip.Tail(j.Log+log.String(), logLimit)
	j.fail(failure, reason)
}

func stepNames(steps []*settings.Step) []string {
	var list []string
	for _, step := range steps {
		list = append(list, step.Name)
	}
	return list
}
