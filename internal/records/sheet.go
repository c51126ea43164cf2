package records

import (
	"context"
	"errors"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
)

// ErrNoSheet means that a job is no batch, or that its rows have not been made yet.
var ErrNoSheet = errors.New("it has no sheet with results")

// Sheet returns a batch's sheet with each row's result as it stands, and the rows' output files.
func (r *Reader) Sheet(ctx context.Context, record *Record) (sheet.File, []queue.File, error) {
	batch := progressOf(record.Job.Job).Batch
	if batch == nil || batch.Sheet == nil {
		return sheet.File{}, nil, ErrNoSheet
	}
	each := func(visit func(*queue.Job) error) error { return r.eachRow(ctx, record.request, Query{}, visit) }
	return engine.ResultsOf(ctx, r.q, engine.Rows{Each: each, Resent: batch.Resent}, string(record.State), &notice.Batch{Sheet: batch.Sheet, Layout: batch.Layout}, r.s.Language)
}
