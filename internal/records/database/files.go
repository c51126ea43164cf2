package database

import (
	"context"
	"database/sql"
	"errors"

	"github.com/mailrun/mailrun/internal/queue"
)

// A content that two jobs share must outlive the erasing of either, also when one is being stored as the other is
// erased. So a job's files are listed here before they go into the store, and a content is removed from the store
// only within a writer's turn in which no job lists it.

// ListFiles notes files of a request and its rows that no recorded change has named. Call it before they go into the
// store. It returns queue.ErrNotFound if the request has no record.
func (db *DB) ListFiles(ctx context.Context, request *queue.Job, owned []queue.Owned) error {
	return db.write(ctx, func(t *tx) error {
		record, found, err := findRequest(t.ctx, t, request)
		if err != nil {
			return err
		}
		if !found {
			return queue.ErrNotFound
		}
		return t.listFiles(record.Ordinal, owned)
	})
}

func (t *tx) listFiles(ordinal int64, owned []queue.Owned) error {
	for _, o := range owned {
		for _, file := range o.Files {
			err := t.exec(`INSERT INTO job_files VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
				ordinal, RowNumber(o.Owner), file.ID, file.Name, file.Size, file.SHA256)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Files returns the files of a request, under 0, and of its rows, under their numbers.
func (db *DB) Files(ctx context.Context, ordinal int64) (map[int][]queue.File, error) {
	byRow := map[int][]queue.File{}
	scan := func(rows *sql.Rows, _ *struct{}) error {
		var row int
		var file queue.File
		err := rows.Scan(&row, &file.ID, &file.Name, &file.Size, &file.SHA256)
		byRow[row] = append(byRow[row], file)
		return err
	}
	_, err := collect(ctx, db.pool, scan, `SELECT row_no, file_id, name, size, sha256 FROM job_files WHERE job = $1 ORDER BY name, file_id`, ordinal)
	return byRow, db.explain(err)
}

// Release asks for contents to be removed from the store, unless a job has them.
func (db *DB) Release(ctx context.Context, sums []string) error {
	return db.write(ctx, func(t *tx) error {
		for _, sum := range sums {
			if err := t.exec(`INSERT INTO released_files VALUES ($1) ON CONFLICT DO NOTHING`, sum); err != nil {
				return err
			}
		}
		return nil
	})
}

// Removed counts the released contents by what became of them.
type Removed struct{ Gone, Shared int }

// RemoveReleased calls remove for some of the released contents that no job has. None is left when it counts none.
func (db *DB) RemoveReleased(ctx context.Context, remove func(ctx context.Context, sum string) error) (removed Removed, err error) {
	released, err := collect(ctx, db.pool, scanOne[string], `SELECT sha256 FROM released_files LIMIT 50`)
	if err != nil || len(released) == 0 {
		return Removed{}, db.explain(err)
	}
	var storeErr error
	err = db.write(ctx, func(t *tx) error {
		for _, sum := range released {
			holders, err := collect(t.ctx, t, scanOne[int64], `SELECT job FROM job_files WHERE sha256 = $1 LIMIT 1`, sum)
			if err != nil {
				return err
			}
			if len(holders) > 0 {
				removed.Shared++
			} else if storeErr = remove(t.ctx, sum); storeErr != nil {
				return nil //nolint:nilerr // What was removed so far is committed.
			} else {
				removed.Gone++
			}
			if err := t.exec(`DELETE FROM released_files WHERE sha256 = $1`, sum); err != nil {
				return err
			}
		}
		return nil
	})
	return removed, errors.Join(err, storeErr)
}
