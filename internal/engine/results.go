package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
)

// ErrSheet is wrapped by errors that mean the returned sheet cannot be made, however often it is tried.
var ErrSheet = errors.New("the sheet cannot be returned")

// resultLimit bounds a row's text in the sheet, and so the memory that a large batch takes.
const resultLimit = 2000

// Results returns the sender's sheet with each row's outcome, for the notice of event, and the rows' output files.
func Results(ctx context.Context, q *queue.Queue, id, event string, batch *notice.Batch, language string) (annotated sheet.File, rowFiles []queue.File, err error) {
	results := map[int]sheet.Result{}
	err = q.Each(ctx, queue.Filter{Parent: id}, func(row *queue.Job) error {
		var files []queue.File
		results[row.Row], files = rowResult(row, event, language)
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
	return annotated, distinct(rowFiles), err
}

func annotate(ctx context.Context, q *queue.Queue, batch *notice.Batch, results map[int]sheet.Result, language string) (sheet.File, error) {
	original := bytes.NewBuffer(make([]byte, 0, batch.Sheet.Size))
	err := q.Load(ctx, *batch.Sheet, original)
	if err != nil && !errors.Is(err, queue.ErrNotFound) {
		return sheet.File{}, err
	}
	var layout sheet.Layout
	var annotated sheet.File
	if err = errors.Join(err, json.Unmarshal(batch.Layout, &layout)); err == nil {
		annotated, err = sheet.Annotate(original.Bytes(), layout, results, language)
	}
	if err != nil {
		return sheet.File{}, fmt.Errorf("%w: %w", ErrSheet, err)
	}
	return annotated, nil
}

// rowResult words a row's outcome. A row that may have done its work, or may yet, counts as failed, so that
// sending the sheet again cannot run it twice.
func rowResult(row *queue.Job, event, language string) (sheet.Result, []queue.File) {
	var progress Progress
	_ = json.Unmarshal([]byte(row.Progress), &progress) // a damaged row has no output to show
	switch text, files := progress.attached(); {
	case row.State == queue.Completed:
		return sheet.Result{Status: string(row.State), Text: head(text)}, files
	case row.State == queue.Rejected:
		return sheet.Result{Status: string(row.State), Text: head(row.Reason)}, nil
	case row.State == queue.Failed || event != notice.Cancelled && row.State != queue.Cancelled:
		return sheet.Result{Status: string(queue.Failed), Text: catalog.New(
			"A system error stopped this row. The operators have been told; please do not send it again.",
			"システムエラーのため停止しました。運用担当者に連絡済みですので、再送は不要です。").In(language)}, nil
	case row.Touched:
		return sheet.Result{Status: string(queue.Failed), Text: catalog.New(
			"Cancelled after work had begun. Please ask the operators whether it was done.",
			"処理の途中で取り消されました。完了しているかどうかは運用担当者にご確認ください。").In(language)}, nil
	}
	return sheet.Result{Status: string(queue.Cancelled)}, nil
}

func head(text string) string {
	if len(text) <= resultLimit {
		return text
	}
	return string(bytes.ToValidUTF8([]byte(text[:resultLimit]), nil)) + "…"
}

// distinct renames files so that no two in one mail share a name.
func distinct(files []queue.File) []queue.File {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	for i, name := range parse.SafeNames(names) {
		files[i].Name = name
	}
	return files
}
