package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// ErrSheet is wrapped by errors that mean the returned sheet cannot be made, however often it is tried.
var ErrSheet = errors.New("the sheet cannot be returned")

// resultLimit bounds a row's text in the sheet, and so the memory that a large batch takes.
const resultLimit = 2000

// Results returns the sender's sheet with each row's outcome, and the rows' output files. event is that of the notice
// which the sheet goes with, or else the batch's state.
func Results(ctx context.Context, q *queue.Queue, id, event string, batch *notice.Batch, language string) (annotated sheet.File, rowFiles []queue.File, err error) {
	resent, err := resentOf(ctx, q, id)
	if err != nil {
		return sheet.File{}, nil, err
	}
	each := func(visit func(*queue.Job) error) error { return q.Each(ctx, queue.Filter{Parent: id}, visit) }
	return ResultsOf(ctx, q, Rows{each, resent}, event, batch, language)
}

// Rows are a batch's rows, wherever they are kept.
type Rows struct {
	Each func(visit func(*queue.Job) error) error
	// Resent is that of the batch's [job.Batch].
	Resent map[int]string
}

// ResultsOf is [Results] for rows that Redis may have purged.
func ResultsOf(ctx context.Context, q *queue.Queue, rows Rows, event string, batch *notice.Batch, language string) (annotated sheet.File, rowFiles []queue.File, err error) {
	results := map[int]sheet.Result{}
	err = rows.Each(func(row *queue.Job) error {
		var files []queue.File
		results[row.Row], files = RowResult(row, event, rows.Resent[row.Row], language)
		for _, file := range files {
			file.Name = fmt.Sprintf("row %d - %s", row.Row, file.Name)
			rowFiles = append(rowFiles, file)
		}
		return nil
	})
	if err != nil {
		return sheet.File{}, nil, err
	}
	annotated, err = annotate(ctx, q, batch, results, language)
	return annotated, job.Distinct(rowFiles), err
}

func resentOf(ctx context.Context, q *queue.Queue, id string) (map[int]string, error) {
	stored, err := q.Job(ctx, id)
	if err != nil {
		return nil, err
	}
	if j, _ := job.Read(stored); j.Progress.Batch != nil {
		return j.Progress.Batch.Resent, nil
	}
	return nil, nil
}

func annotate(ctx context.Context, q *queue.Queue, batch *notice.Batch, results map[int]sheet.Result, language string) (sheet.File, error) {
	original := bytes.NewBuffer(make([]byte, 0, batch.Sheet.Size))
	err := q.Load(ctx, *batch.Sheet, original)
	if err != nil && !errors.Is(err, queue.ErrNotFound) {
		return sheet.File{}, err
	}
	var layout sheet.Layout
	var annotated sheet.File
	err = errors.Join(err, json.Unmarshal(batch.Layout, &layout))
	if err == nil {
		annotated, err = sheet.Annotate(original.Bytes(), layout, results, language)
	}
	if err != nil {
		return sheet.File{}, fmt.Errorf("%w: %w", ErrSheet, err)
	}
	return annotated, nil
}

// RowResult words a row's outcome. resentIn is the later request that has corrected it, if any. A row that may have
// done its work, or may yet, counts as failed, so that sending the sheet again cannot run it twice.
func RowResult(stored *queue.Job, event, resentIn, language string) (sheet.Result, []queue.File) {
	row, _ := job.Read(stored) // a damaged row has no output to show
	result := func(status queue.State, text catalog.Text) sheet.Result {
		return sheet.Result{Status: string(status), Text: clip.Head(text.In(language), resultLimit)}
	}
	text, files := row.Progress.Attached()
	switch {
	case row.State == queue.Completed:
		return result(queue.Completed, catalog.Plain(text)), files
	case resentIn != "":
		return result(queue.Completed, catalog.RowResent.With(resentIn)), nil
	case row.Repeats != "":
		return result(queue.Rejected, catalog.RowRepeats), nil
	case row.State == queue.Rejected:
		return result(queue.Rejected, row.Why()), nil
	case row.State == queue.Failed:
		return result(queue.Failed, catalog.RowStopped), nil
	case event != notice.Cancelled && row.State != queue.Cancelled:
		return result(queue.Failed, catalog.RowUnfinished), nil
	case row.Touched:
		return result(queue.Failed, catalog.RowCancelledMidway), nil
	}
	return sheet.Result{Status: string(queue.Cancelled)}, nil
}
