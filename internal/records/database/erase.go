package database

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
)

// Erase deletes every record of these jobs, with the mails about them, and releases their files. It keeps their ids
// and business keys.
func (db *DB) Erase(ctx context.Context, jobs []*queue.Job) error {
	return db.write(ctx, func(t *tx) error {
		for _, job := range jobs {
			if err := t.erase(job); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *tx) erase(job *queue.Job) error {
	ordinals, err := collect(t.ctx, t, scanOne[int64], `SELECT ordinal FROM jobs WHERE id = $1 AND created_at <= $2`, job.ID, job.Created)
	if err != nil {
		return err
	}
	for _, ordinal := range ordinals {
		if err := t.unindex(jobIndex, ordinal); err != nil {
			return err
		}
		for _, statement := range []string{
			`INSERT INTO released_files SELECT DISTINCT sha256 FROM job_files WHERE job = $1 ON CONFLICT DO NOTHING`,
			`DELETE FROM job_files WHERE job = $1`,
			`DELETE FROM job_rows WHERE job = $1`,
			`DELETE FROM approvals WHERE job = $1`,
			`DELETE FROM job_documents WHERE job = $1`,
			`DELETE FROM jobs WHERE ordinal = $1`,
		} {
			if err := t.exec(statement, ordinal); err != nil {
				return err
			}
		}
	}
	mails, err := collect(t.ctx, t, scanOne[int64], `SELECT ordinal FROM mails WHERE job_id = $1`, job.ID)
	if err != nil {
		return err
	}
	if err := t.deleteMails(mails); err != nil {
		return err
	}
	return t.exec(`INSERT INTO erased_jobs VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET created_ms = $2 WHERE erased_jobs.created_ms < $2`,
		job.ID, job.Created.UnixMilli())
}

// Expired returns up to limit requests of a process that ended before a time, and whose ordinals are above after.
func (db *DB) Expired(ctx context.Context, process string, before time.Time, after int64, limit int) ([]Request, error) {
	records, err := collect(ctx, db.pool, scanRequest, selectRequests+`
		WHERE process = $1 AND ordinal > $2 AND ordinal < $3 AND ended_at < $4 ORDER BY ordinal LIMIT $5`,
		process, after, FirstOrdinal(before.Add(time.Second)), before, limit)
	return records, db.explain(err)
}

// hasNoRecordedJob is true of a mail that does not go with the record of a job.
const hasNoRecordedJob = `NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = mails.job_id)`

// ExpireMails deletes some mails from before a time that go with no job, and returns how many. A process of "" means
// the mails that asked for none.
func (db *DB) ExpireMails(ctx context.Context, process string, before time.Time) (int, error) {
	return db.eraseMails(ctx, `process = $1 AND ordinal < $2 AND `+hasNoRecordedJob+` LIMIT 1000`, process, queue.MailOrdinal(before))
}

// EraseMailsFrom deletes a sender's mails that go with no job, and returns how many.
func (db *DB) EraseMailsFrom(ctx context.Context, sender string) (int, error) {
	return db.eraseMails(ctx, `sender = $1 AND `+hasNoRecordedJob, sender)
}

func (db *DB) eraseMails(ctx context.Context, where string, args ...any) (int, error) {
	ordinals, err := collect(ctx, db.pool, scanOne[int64], `SELECT ordinal FROM mails WHERE `+where, args...)
	if err != nil || len(ordinals) == 0 {
		return 0, db.explain(err)
	}
	return len(ordinals), db.write(ctx, func(t *tx) error { return t.deleteMails(ordinals) })
}

func (t *tx) deleteMails(ordinals []int64) error {
	for _, ordinal := range ordinals {
		if err := t.unindex(mailIndex, ordinal); err != nil {
			return err
		}
		if err := t.exec(`DELETE FROM mails WHERE ordinal = $1`, ordinal); err != nil {
			return err
		}
	}
	return nil
}

// Scrub clears what SQLite still has of erased records, in its search indexes and in its log. It takes some seconds
// for a million jobs.
func (db *DB) Scrub(ctx context.Context) error {
	if !db.sqlite {
		return nil
	}
	for _, index := range []searchIndex{jobIndex, mailIndex} {
		if _, err := db.pool.ExecContext(ctx, `INSERT INTO `+index.name+` (`+index.name+`) VALUES ('optimize')`); err != nil {
			return db.explain(err)
		}
	}
	_, err := db.pool.ExecContext(ctx, `PRAGMA wal_checkpoint(truncate)`)
	return db.explain(err)
}

// WasErased reports whether a job's record has been erased.
func (db *DB) WasErased(ctx context.Context, job *queue.Job) (bool, error) {
	ids, err := collect(ctx, db.pool, scanOne[string], `SELECT id FROM erased_jobs WHERE id = $1 AND created_ms >= $2`, job.ID, job.Created.UnixMilli())
	return len(ids) > 0, db.explain(err)
}

// Erased is what is left of a job whose record was erased.
type Erased struct {
	ID      string
	Created time.Time
}

// Erased returns up to limit erased jobs whose ids come after one.
func (db *DB) Erased(ctx context.Context, after string, limit int) ([]Erased, error) {
	scan := func(rows *sql.Rows, e *Erased) error {
		var created int64
		err := rows.Scan(&e.ID, &created)
		e.Created = time.UnixMilli(created)
		return err
	}
	all, err := collect(ctx, db.pool, scan, `SELECT id, created_ms FROM erased_jobs WHERE id > $1 ORDER BY id LIMIT $2`, after, limit)
	return all, db.explain(err)
}

// EachKeys visits every business key, some at a time. Those of the newest jobs come first.
func (db *DB) EachKeys(ctx context.Context, visit func([]queue.HeldKey) error) error {
	var keys []queue.HeldKey
	var visitErr error
	scan := func(rows *sql.Rows, _ *struct{}) error {
		var key queue.HeldKey
		if err := rows.Scan(&key.Process, &key.Key, &key.Job); err != nil {
			return err
		}
		keys = append(keys, key)
		if len(keys) == 1000 {
			visitErr = visit(keys)
			keys = nil
		}
		return visitErr
	}
	_, err := collect(ctx, db.pool, scan, `SELECT process, business_key, job_id FROM business_keys ORDER BY job DESC`)
	if err != nil {
		return cmp.Or(visitErr, db.explain(err))
	}
	return visit(keys)
}

// Onces returns the names under which mails have acted since a time, but for those about a job that has not ended.
func (db *DB) Onces(ctx context.Context, since time.Time) ([]string, error) {
	names, err := collect(ctx, db.pool, scanOne[string], `SELECT once FROM mails WHERE ordinal > $1 AND once <> ''
		AND NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = mails.job_id AND (ended_at IS NULL OR lost))`, queue.MailOrdinal(since))
	return names, db.explain(err)
}

// Processes lists the processes that have a job or a mail on record. "" stands for mail that asked for none.
func (db *DB) Processes(ctx context.Context) ([]string, error) {
	names := []string{""}
	for { // Stepping through the indexes is quick, and DISTINCT would read them whole.
		var next sql.NullString
		err := db.pool.QueryRowContext(ctx, `SELECT min(name) FROM (SELECT min(process) AS name FROM jobs WHERE process > $1
			UNION ALL SELECT min(process) FROM mails WHERE process > $1) AS firsts`, names[len(names)-1]).Scan(&next)
		if err != nil || !next.Valid {
			return names, db.explain(err)
		}
		names = append(names, next.String)
	}
}

// Recent returns up to limit requests, with ordinals above after, that have not ended or ended since a time.
func (db *DB) Recent(ctx context.Context, since time.Time, after int64, limit int) ([]Request, error) {
	records, err := collect(ctx, db.pool, scanRequest, selectRequests+`
		WHERE ordinal > $1 AND (ended_at IS NULL OR ended_at >= $2) ORDER BY ordinal LIMIT $3`, after, since, limit)
	return records, db.explain(err)
}
