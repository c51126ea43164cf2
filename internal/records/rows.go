package records

import (
	"context"
	"errors"

	"github.com/mailrun/mailrun/internal/queue"
)

// rows visits a batch's rows. A batch that does not exist has none.
func (s *search) rows(ctx context.Context) error {
	batch, err := s.locate(ctx, s.Parent)
	if errors.Is(err, queue.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.eachRow(ctx, batch, s.Query, func(row *queue.Job) error {
		if !s.fitsWhole(row) {
			return nil
		}
		return s.visit(Job{Job: row, Purged: batch.Purged}, int64(row.Row))
	})
}

// eachRow visits all the rows of a batch, in the order and from the cursor that query gives.
func (r *Reader) eachRow(ctx context.Context, batch located, query Query, visit func(*queue.Job) error) error {
	if !batch.Purged {
		return r.q.Each(ctx, queue.Filter{Parent: batch.ID, Newest: query.Newest, Cursor: query.Cursor}, visit)
	}
	db, err := r.db.get(ctx)
	if err != nil {
		return err
	}
	cursor := query.Cursor
	if cursor == 0 && query.Newest {
		cursor = endless
	}
	for {
		snapshots, err := db.Rows(ctx, batch.record.Ordinal, cursor, query.Newest, defaultLimit)
		if err != nil || len(snapshots) == 0 {
			return err
		}
		for _, snapshot := range snapshots {
			row, err := snapshot.Job()
			if err != nil {
				return err
			}
			cursor = int64(row.Row)
			if err := visit(row); err != nil {
				return err
			}
		}
	}
}
