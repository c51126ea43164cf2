package records

import (
	"context"
	"errors"
	"slices"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
)

// The most that one transaction records.
const (
	requestsAtOnce = 500
	rowsAtOnce     = 2000
	mailsAtOnce    = 1000
)

var errReplaced = errors.New("records.database: its file was moved or replaced while it was being written")

// catchUp records every change and mail that Redis has listed.
func (r *recorder) catchUp(ctx context.Context, recording queue.Recording) (*database.DB, error) {
	db, err := r.db.get(ctx)
	if err != nil {
		return nil, err
	}
	if recording, err = r.align(ctx, db, recording); err != nil {
		return nil, err
	}
	next, err := r.q.Mails(ctx, mailsAfter(recording.Mails, 1))
	if err != nil {
		return nil, err
	}
	lastMail := recording.Mails
	for more := recording.Unrecorded > 0 || len(next) > 0; more; {
		var part handOver
		if part, err = r.handOver(ctx, db, lastMail); err != nil {
			return nil, err
		}
		lastMail = part.Reached.Mail
		more = part.isFull
	}
	return db, nil
}

// align deals with a database or a Redis that is new, or has gone back in time.
func (r *recorder) align(ctx context.Context, db *database.DB, before queue.Recording) (queue.Recording, error) {
	// Another recorder may be at work. A side that is read later can only be further on, unless it has gone back.
	reached, err := db.HandOver(ctx)
	if err != nil {
		return before, err
	}
	if !before.TakenIn || reached.Change < before.Handed {
		if err := r.q.ExpectRecords(ctx); err != nil {
			return before, err
		}
	}
	if err := r.watchForRestore(ctx, reached, before); err != nil {
		return before, err
	}
	if before.TakenIn && reached.Change >= before.Handed && reached.Mail >= before.Mails {
		return before, nil
	}
	if err := r.q.TakeIn(ctx); err != nil {
		return before, err
	}
	return r.q.Recording(ctx)
}

// watchForRestore alerts the admins if the database has changes that Redis has not made yet.
func (r *recorder) watchForRestore(ctx context.Context, reached database.HandOver, before queue.Recording) error {
	if reached.Change <= before.Changes {
		return nil
	}
	now, err := r.q.Recording(ctx)
	if err != nil || reached.Change <= now.Changes {
		return err
	}
	problem := alert.Problem{Kind: alert.Reconcile, Text: catalog.RedisWentBack, Fix: "mailrun reconcile"}
	if err := alert.Raise(ctx, r.s, r.q, problem); err != nil {
		return err
	}
	r.alerted = true
	return r.q.CountChangesFrom(ctx, reached.Change)
}

// A handOver is one transaction's share of what is unrecorded.
type handOver struct {
	database.News
	// changed has the rows first, and then the requests.
	changed []queue.Changed
	isFull  bool
}

// handOver commits a share, and only then tells Redis. If it is killed in between, the share is recorded again.
func (r *recorder) handOver(ctx context.Context, db *database.DB, lastMail int64) (part handOver, err error) {
	err = db.Record(ctx, func() (database.News, error) {
		var err error
		part, err = r.gather(ctx, lastMail)
		return part.News, err
	})
	if err != nil {
		return part, err
	}
	if db.Replaced() {
		return part, errReplaced
	}
	return part, r.q.Recorded(ctx, part.changed, part.Reached.Change, part.Reached.Mail)
}

// gather reads the lists before the jobs, so a job that changes meanwhile stays listed.
func (r *recorder) gather(ctx context.Context, lastMail int64) (part handOver, err error) {
	requests, err := r.q.Unrecorded(ctx, requestsAtOnce)
	if err != nil {
		return part, err
	}
	rows, err := r.q.UnrecordedRows(ctx, requests, rowsAtOnce)
	if err != nil {
		return part, err
	}
	if part.Mails, err = r.q.Mails(ctx, mailsAfter(lastMail, mailsAtOnce)); err != nil {
		return part, err
	}
	part.changed = slices.Concat(rows, requests)
	part.isFull = len(requests) == requestsAtOnce || len(rows) == rowsAtOnce || len(part.Mails) == mailsAtOnce
	part.Reached.Mail = lastMail
	for _, mail := range part.Mails {
		part.Reached.Mail = mail.Ordinal
	}
	part.Mails = slices.DeleteFunc(part.Mails, wasErased)
	ids := make([]string, len(part.changed))
	for i, changed := range part.changed {
		ids[i] = changed.ID
		part.Reached.Change = max(part.Reached.Change, changed.Change)
	}
	snapshots, err := r.q.Snapshots(ctx, ids...)
	if err != nil {
		return part, err
	}
	rowsOf := map[string][]queue.Snapshot{}
	for i, row := range rows {
		rowsOf[row.Batch] = append(rowsOf[row.Batch], snapshots[i])
	}
	for _, request := range snapshots[len(rows):] {
		part.Changes = append(part.Changes, changeOf(request, rowsOf[request.ID]))
	}
	return part, nil
}

func changeOf(request queue.Snapshot, rows []queue.Snapshot) database.Change {
	change := database.Change{Snapshot: request, Rows: rows}
	if job, err := request.Job(); err == nil {
		change.Decisions = decisionsOf(job)
		change.Files = append(change.Files, queue.Owned{Owner: job.ID, Files: filesOf(job)})
	}
	for _, snapshot := range rows {
		if row, err := snapshot.Job(); err == nil && row.State.Ended() {
			change.Files = append(change.Files, queue.Owned{Owner: row.ID, Files: filesOf(row)})
		}
	}
	return change
}

func mailsAfter(ordinal int64, limit int) queue.MailRange {
	return queue.MailRange{After: ordinal, Before: endless, Limit: limit}
}

// wasErased reports whether a mail's fate was deleted from Redis as it was being read.
func wasErased(mail queue.Mail) bool { return mail.Action == "" }
