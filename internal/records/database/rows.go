package database

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/queue"
)

const selectRows = `SELECT fields, history FROM job_rows `

func scanRow(rows *sql.Rows, row *queue.Snapshot) error {
	var fields, history []byte
	if err := rows.Scan(&fields, &history); err != nil {
		return err
	}
	err := cmp.Or(json.Unmarshal(fields, &row.Fields), json.Unmarshal(history, &row.History))
	row.ID = row.Fields["parent"] + "-" + row.Fields["row"]
	return err
}

// RowNumber returns the number in a row's id, or 0 for a request's id.
func RowNumber(id string) int {
	_, digits, _ := strings.Cut(id, "-")
	number, _ := strconv.Atoi(digits)
	return number
}

func (t *tx) recordRow(batch int64, snapshot queue.Snapshot) error {
	number := RowNumber(snapshot.ID)
	old, err := collect(t.ctx, t, scanRow, selectRows+`WHERE job = $1 AND number = $2`, batch, number)
	if err != nil {
		return err
	}
	recorded := &queue.Job{}
	if len(old) > 0 {
		if recorded, err = old[0].Job(); err != nil {
			return err
		}
		snapshot.History = mergeLines(old[0].History, snapshot.History)
	}
	row, _ := snapshot.Job()
	if row == nil {
		return t.discardRow(batch, number, recorded)
	}
	// A row that was made later belongs to a corrected sheet, or to a restored Redis that made the rows again.
	replaces := row.Created.After(recorded.Created) && !recorded.Touched
	follows := row.Created.Equal(recorded.Created) && Supersedes(row, recorded)
	if len(old) > 0 && !replaces && !follows {
		return t.exec(`UPDATE job_rows SET history = $3 WHERE job = $1 AND number = $2`, batch, number, joinLines(snapshot.History))
	}
	err = t.exec(`INSERT INTO job_rows VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (job, number) DO UPDATE SET
		state = $3, business_key = $4, params = $5, reason = $6, fields = $7, history = $8`,
		batch, number, string(row.State), row.Key, queue.Compact(row.Params), row.Reason, queue.Compact(snapshot.Fields), joinLines(snapshot.History))
	if err != nil {
		return err
	}
	return t.followKey(batch, recorded, row)
}

// discardRow follows Redis in deleting a row, unless work was done for it.
func (t *tx) discardRow(batch int64, number int, recorded *queue.Job) error {
	if recorded.Touched {
		return nil
	}
	if err := t.exec(`DELETE FROM job_rows WHERE job = $1 AND number = $2`, batch, number); err != nil {
		return err
	}
	return t.followKey(batch, recorded, &queue.Job{})
}

// Rows returns up to limit rows of a batch that come after a row number or, with newest, before it.
func (db *DB) Rows(ctx context.Context, batch, number int64, newest bool, limit int) ([]queue.Snapshot, error) {
	query := selectRows + `WHERE job = $1 AND number > $2 ORDER BY number LIMIT $3`
	if newest {
		query = selectRows + `WHERE job = $1 AND number < $2 ORDER BY number DESC LIMIT $3`
	}
	rows, err := collect(ctx, db.pool, scanRow, query, batch, min(max(number, -1), 1<<31-1), limit)
	return rows, db.explain(err)
}
