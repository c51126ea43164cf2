package database

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

const (
	// orderBits is how much of a job's order of arrival its ordinal holds, below the second of its creation.
	orderBits = 20
	// indexedBytes keeps an address or a name within what PostgreSQL can index.
	indexedBytes = 600
)

// Ordinal is a request's key in the tables. Ordinals rise with the time of creation, so they also serve to choose
// by date and as a cursor.
func Ordinal(job *queue.Job) int64 { return FirstOrdinal(job.Created) | job.Order()&(1<<orderBits-1) }

// FirstOrdinal is the lowest ordinal of a job that was created in the second of t.
func FirstOrdinal(t time.Time) int64 { return max(t.Unix(), 0) << orderBits }

// SameSecond reports whether two ordinals are of jobs that were created in one second. With the same id, they are
// one job.
func SameSecond(a, b int64) bool { return a>>orderBits == b>>orderBits }

// Request is the record of a request.
type Request struct {
	Ordinal int64
	queue.Snapshot
	// Lost marks a job that Redis lost before its end. The snapshot is the last that was recorded.
	Lost bool
}

// Decision is an approver's yes or no.
type Decision struct {
	Step string    `json:"step"`
	By   string    `json:"by"`
	For  string    `json:"on_behalf_of,omitempty"`
	At   time.Time `json:"at"`
	// Decision is "approved" or "rejected".
	Decision string `json:"decision"`
	Comment  string `json:"comment"`
	Words    string `json:"words"`
	// Asked is when the approver was asked, if that is known.
	Asked time.Time `json:"asked_at,omitzero"`
}

// Is reports whether two values tell of the same decision.
func (d Decision) Is(other Decision) bool {
	return d.Step == other.Step && d.By == other.By && d.Decision == other.Decision && d.At.UnixMilli() == other.At.UnixMilli()
}

// Change is a request as Redis has it now, with those of its rows that have changed.
type Change struct {
	queue.Snapshot
	Decisions []Decision
	// Rows with no fields were deleted, to make way for those of a corrected sheet.
	Rows []queue.Snapshot
	// Files are those that the request and these rows name.
	Files []queue.Owned
}

// HandOver is how far the recording has got: the highest change, and the ordinal of the last mail.
type HandOver struct{ Change, Mail int64 }

// HandOver reads how far the recording has got.
func (db *DB) HandOver(ctx context.Context) (h HandOver, err error) {
	err = db.pool.QueryRowContext(ctx, `SELECT last_change, last_mail FROM hand_over`).Scan(&h.Change, &h.Mail)
	return h, db.explain(err)
}

// News is what one transaction records.
type News struct {
	Changes []Change
	Mails   []queue.Mail
	Reached HandOver
}

// Record stores what gather returns, all or none. It calls gather while no other writer runs, so that what was read
// later is also written later. An error of gather is returned as it is.
func (db *DB) Record(ctx context.Context, gather func() (News, error)) error {
	var gatherErr error
	err := db.write(ctx, func(t *tx) error {
		var news News
		if news, gatherErr = gather(); gatherErr != nil {
			return gatherErr
		}
		return t.record(news)
	})
	return cmp.Or(gatherErr, err)
}

func (t *tx) record(news News) error {
	// SQLite's search index is quickest when it is written in order.
	slices.SortStableFunc(news.Changes, func(a, b Change) int { return cmp.Compare(orderOf(a.Snapshot), orderOf(b.Snapshot)) })
	for _, change := range news.Changes {
		if err := t.recordChange(change); err != nil {
			return err
		}
	}
	for _, mail := range news.Mails {
		if err := t.recordMail(mail); err != nil {
			return err
		}
	}
	return t.exec(`UPDATE hand_over SET
		last_change = CASE WHEN last_change < $1 THEN $1 ELSE last_change END,
		last_mail = CASE WHEN last_mail < $2 THEN $2 ELSE last_mail END`, news.Reached.Change, news.Reached.Mail)
}

func orderOf(s queue.Snapshot) int {
	order, _ := strconv.Atoi(s.Fields["order"]) // a deleted job has none
	return order
}

func (t *tx) recordChange(change Change) error {
	job, err := change.Job()
	if err != nil {
		return nil //nolint:nilerr // It was deleted by hand, and its record stays as it is.
	}
	old, found, err := findRequest(t.ctx, t, job)
	if err != nil {
		return err
	}
	ordinal := old.Ordinal
	if found {
		err = t.updateRequest(old, change.Snapshot, job)
	} else {
		ordinal, err = t.insertRequest(change.Snapshot, job)
	}
	if err != nil || ordinal == erased {
		return err
	}
	for _, d := range change.Decisions {
		err := t.exec(`INSERT INTO approvals VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING`,
			ordinal, d.Step, clip.Prefix(d.By, indexedBytes), d.At, d.Decision, clip.Prefix(d.For, indexedBytes), d.Comment, d.Words, orNull(d.Asked))
		if err != nil {
			return err
		}
	}
	for _, row := range change.Rows {
		if err := t.recordRow(ordinal, row); err != nil {
			return err
		}
	}
	return t.listFiles(ordinal, change.Files)
}

// findRequest returns the record of a job. An id has more than one record if its mail was run again after Redis had
// forgotten it; the time of creation tells them apart.
func findRequest(ctx context.Context, from querier, job *queue.Job) (Request, bool, error) {
	records, err := collect(ctx, from, scanRequest, selectRequests+`WHERE id = $1`, job.ID)
	for _, record := range records {
		if recorded, _ := record.Job(); recorded != nil && recorded.Created.Equal(job.Created) {
			return record, true, err
		}
	}
	return Request{}, false, err
}

// erased stands for the ordinal of a job whose record was erased.
const erased = -1

func (t *tx) insertRequest(snapshot queue.Snapshot, job *queue.Job) (ordinal int64, err error) {
	// An ordinal is taken only if Redis was lost, and began counting again, within one second.
	ordinal = Ordinal(job)
	for ; ; ordinal++ {
		obstacles, err := collect(t.ctx, t, scanOne[string], `
			SELECT 'erased' FROM erased_jobs WHERE id = $1 AND created_ms >= $2
			UNION ALL SELECT 'taken' FROM jobs WHERE ordinal = $3`, job.ID, job.Created.UnixMilli(), ordinal)
		if err != nil || slices.Contains(obstacles, "erased") {
			return erased, err
		}
		if len(obstacles) == 0 {
			break
		}
	}
	search := SearchText(job)
	err = t.exec(`INSERT INTO jobs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, false, $14, $15, $16, $17, $18, $19)`,
		ordinal, job.ID, job.Process, string(job.State), job.Step, cmp.Or(job.Mailbox, settings.MainMailbox), clip.Prefix(job.From, indexedBytes), job.Name,
		clip.Prefix(job.Caller, indexedBytes), job.Owner, job.Created, job.Updated, orNull(job.Ended),
		string(job.Failure), job.Key, search, job.Subject, queue.Compact(job.Params), job.Reason)
	if err == nil {
		err = t.exec(`INSERT INTO job_documents VALUES ($1, $2, $3, $4)`,
			ordinal, queue.Compact(snapshot.Fields), joinLines(snapshot.History), joinLines(snapshot.Sent))
	}
	if err == nil {
		err = t.index(jobIndex, ordinal, job.Process, search)
	}
	if err == nil {
		err = t.followKey(ordinal, &queue.Job{}, job)
	}
	return ordinal, err
}

// updateRequest never lets a Redis that has gone back in time undo a record. Of such a job it takes only the history.
func (t *tx) updateRequest(old Request, snapshot queue.Snapshot, job *queue.Job) error {
	recorded, err := old.Job()
	if err != nil {
		return err
	}
	fields := snapshot.Fields
	if !Supersedes(job, recorded) {
		fields = old.Fields
	}
	err = t.exec(`UPDATE job_documents SET fields = $2, history = $3, sent = $4 WHERE job = $1`, old.Ordinal,
		queue.Compact(fields), joinLines(mergeLines(old.History, snapshot.History)), joinLines(mergeLines(old.Sent, snapshot.Sent)))
	if err != nil || !Supersedes(job, recorded) || job.Version == recorded.Version && job.Updated.Equal(recorded.Updated) && !old.Lost {
		return err
	}
	search := SearchText(job)
	if search != SearchText(recorded) {
		if err := t.unindex(jobIndex, old.Ordinal); err != nil {
			return err
		}
		if err := t.index(jobIndex, old.Ordinal, job.Process, search); err != nil {
			return err
		}
	}
	err = t.exec(`UPDATE jobs SET state = $2, step = $3, updated_at = $4, ended_at = $5, lost = false, failure = $6,
		business_key = $7, search = $8, subject = $9, params = $10, reason = $11 WHERE ordinal = $1`,
		old.Ordinal, string(job.State), job.Step, job.Updated, orNull(job.Ended), string(job.Failure),
		job.Key, search, job.Subject, queue.Compact(job.Params), job.Reason)
	if err != nil {
		return err
	}
	return t.followKey(old.Ordinal, recorded, job)
}

// Supersedes reports whether job can have come of recorded. Nothing comes after completed or cancelled.
func Supersedes(job, recorded *queue.Job) bool {
	final := recorded.State == queue.Completed || recorded.State == queue.Cancelled
	return job.Version >= recorded.Version && (!final || job.State == recorded.State)
}

// followKey does to business_keys what Redis did to the key: one under which work may have been done is never freed.
func (t *tx) followKey(ordinal int64, recorded, job *queue.Job) error {
	if heldKey(job) == heldKey(recorded) {
		return nil
	}
	if recorded.Key != "" && !job.Touched {
		if err := t.exec(`DELETE FROM business_keys WHERE job_id = $1 AND key_hash = $2 AND job = $3`, recorded.ID, hashOf(recorded.Key), ordinal); err != nil {
			return err
		}
	}
	if heldKey(job) == "" {
		return nil
	}
	return t.exec(`INSERT INTO business_keys VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`, job.ID, hashOf(job.Key), ordinal, job.Process, job.Key)
}

// heldKey allows for a row that was cancelled with its batch, which still names the key that it gave up.
func heldKey(job *queue.Job) string {
	if job.State == queue.Cancelled && !job.Touched {
		return ""
	}
	return job.Key
}

const selectRequests = `SELECT ordinal, id, lost, fields, history, sent FROM jobs JOIN job_documents ON job = ordinal `

func scanRequest(rows *sql.Rows, r *Request) error {
	var fields, history, sent []byte
	if err := rows.Scan(&r.Ordinal, &r.ID, &r.Lost, &fields, &history, &sent); err != nil {
		return err
	}
	return cmp.Or(json.Unmarshal(fields, &r.Fields), json.Unmarshal(history, &r.History), json.Unmarshal(sent, &r.Sent))
}

// Requests reads the records with these ordinals, in their order.
func (db *DB) Requests(ctx context.Context, ordinals []int64) ([]Request, error) {
	if len(ordinals) == 0 {
		return nil, nil
	}
	var w conditions
	records, err := collect(ctx, db.pool, scanRequest, selectRequests+`WHERE ordinal IN `+list(&w, ordinals)+` ORDER BY ordinal`, w.args...)
	return records, db.explain(err)
}

// Latest returns the newest record with an id, or queue.ErrNotFound.
func (db *DB) Latest(ctx context.Context, id string) (Request, error) {
	records, err := collect(ctx, db.pool, scanRequest, selectRequests+`WHERE id = $1 ORDER BY ordinal DESC LIMIT 1`, id)
	if err != nil {
		return Request{}, db.explain(err)
	}
	if len(records) == 0 {
		return Request{}, queue.ErrNotFound
	}
	return records[0], nil
}

// RecordOf returns the record of a job that Redis has, if there is one yet.
func (db *DB) RecordOf(ctx context.Context, job *queue.Job) (record Request, found bool, err error) {
	record, found, err = findRequest(ctx, db.pool, job)
	return record, found, db.explain(err)
}

// Decisions returns every decision that was recorded for a request, oldest first.
func (db *DB) Decisions(ctx context.Context, ordinal int64) ([]Decision, error) {
	scan := func(rows *sql.Rows, d *Decision) error {
		var at, asked sql.NullString
		err := rows.Scan(&d.Step, &d.By, &at, &d.Decision, &d.For, &d.Comment, &d.Words, &asked)
		d.At, _ = time.Parse(time.RFC3339Nano, at.String) // both drivers give this form
		d.Asked, _ = time.Parse(time.RFC3339Nano, asked.String)
		return err
	}
	decisions, err := collect(ctx, db.pool, scan, `SELECT step, approver, decided_at, decision, on_behalf_of, comment, words, asked_at
		FROM approvals WHERE job = $1 ORDER BY decided_at`, ordinal)
	return decisions, db.explain(err)
}

// MarkLost notes that Redis lost a job before its end. It then counts as cancelled. Unless work had begun, its
// business keys are free for a new request.
func (db *DB) MarkLost(ctx context.Context, ordinal int64, job *queue.Job, reason string) error {
	return db.write(ctx, func(t *tx) error {
		err := t.exec(`UPDATE jobs SET lost = true, state = $2, ended_at = updated_at, reason = $3 WHERE ordinal = $1`,
			ordinal, string(queue.Cancelled), reason)
		if err != nil || job.Touched {
			return err
		}
		return t.exec(`DELETE FROM business_keys WHERE job_id >= $1 AND job_id <= $2 AND job = $3`, job.ID, job.ID+"z", ordinal)
	})
}

// Merged returns a job as it is now, with the history and the notices of its record as well.
func Merged(recorded, now queue.Snapshot) queue.Snapshot {
	now.History = mergeLines(recorded.History, now.History)
	now.Sent = mergeLines(recorded.Sent, now.Sent)
	return now
}

// mergeLines adds to the recorded lines those that are new.
func mergeLines(recorded, now []json.RawMessage) []json.RawMessage {
	counts := map[string]int{}
	for _, line := range recorded {
		counts[string(line)]++
	}
	merged := slices.Clone(recorded)
	for _, line := range now {
		counts[string(line)]--
		if counts[string(line)] < 0 {
			merged = append(merged, line)
		}
	}
	return merged
}

// joinLines keeps each line's bytes, by which mergeLines knows it again.
func joinLines(lines []json.RawMessage) string {
	parts := make([]string, len(lines))
	for i, line := range lines {
		parts[i] = string(line)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func orNull(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t
}
