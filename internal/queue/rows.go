package queue

import (
	"context"
	"slices"
	"strconv"
)

// AddRows makes a job for each entry, as rows of a batch from Claim; it fills in their ID and Parent. Rows that
// exist are left alone, so the next holder can start over after a crash. They run once the batch is Waiting.
func (q *Queue) AddRows(ctx context.Context, batch *Job, by string, rows []Entry) error {
	if len(rows) == 0 { // it is a batch all the same
		_, err := q.changeRows(ctx, batch, args{})
		return err
	}
	for chunk := range slices.Chunk(rows, entriesPerScript) {
		wire := make([]*wireJob, len(chunk))
		for i, row := range chunk {
			row.Job.ID = batch.ID + "-" + strconv.Itoa(row.Job.Row)
			row.Job.Parent = batch.ID
			wire[i] = row.wireJob()
		}
		if _, err := q.changeRows(ctx, batch, args{"by": by, "rows": wire}); err != nil {
			return err
		}
	}
	return nil
}

// ReopenRows queues the failed rows of a batch from Claim again.
func (q *Queue) ReopenRows(ctx context.Context, batch *Job, by string) error {
	for after := 0; ; {
		var err error
		if after, err = q.changeRows(ctx, batch, args{"by": by, "reopen": after}); err != nil || after == 0 {
			return err
		}
	}
}

// DiscardRows deletes the rows of a batch from Claim, to make way for those of a corrected sheet.
func (q *Queue) DiscardRows(ctx context.Context, batch *Job) error {
	for {
		if more, err := q.changeRows(ctx, batch, args{"discard": true}); err != nil || more == 0 {
			return err
		}
	}
}

func (q *Queue) changeRows(ctx context.Context, batch *Job, arguments args) (int, error) {
	arguments["id"] = batch.ID
	arguments["token"] = batch.token
	next, err := q.runNumber(ctx, rowsScript, arguments)
	if next < 0 {
		return 0, ErrConflict
	}
	return next, err
}

// sweep cancels the remaining rows of every cancelled batch.
func (q *Queue) sweep(ctx context.Context) error {
	for {
		if more, err := q.runNumber(ctx, sweepScript, args{}); err != nil || more == 0 {
			return err
		}
	}
}
