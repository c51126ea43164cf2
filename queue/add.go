package queue

import (
	"context"
	"time"

	store "github.com/mailrun/mailrun/internal/queue"
)

// Entry is what one mail or command brings: a job with its notices, notices alone, or a mail to list as ignored.
type Entry struct {
	// Job is new, and Queued or Rejected. Its ID makes a second Add harmless. Its files come from [Queue.Store].
	Job     *Job
	Notices []Notice
	// Taken replaces Notices, and TakenReason the job's reason, if another job holds its key. It is stored as rejected.
	Taken       []Notice
	TakenReason string
	// Twin replaces Notices if a failed job has the job's first fingerprint. No job is stored.
	Twin []Notice
	// Once names an entry that has no job, so that it acts once. Default: a random name.
	Once string
	// Ignored is listed if the entry has no job and posts no notice, because it has none or a cap is reached.
	Ignored *Ignored
}

// Ignored is a mail that got no answer, and why.
type Ignored struct {
	At      time.Time `json:"at,omitzero"`
	From    string    `json:"from"`
	Subject string    `json:"subject"`
	Reason  string    `json:"reason"`
}

// Outcome is what Add did with an entry.
type Outcome string

// The outcomes of Add.
const (
	Added     = Outcome(store.Added)
	Duplicate = Outcome(store.Duplicate) // it was added before
	Refused   = Outcome(store.Refused)   // its key is taken, or it is the twin of a failed job
	Capped    = Outcome(store.Capped)    // a cap held back its notice
)

func (e Entry) internal() store.Entry {
	entry := store.Entry{
		Job: e.Job.internal(), Notices: convert(e.Notices, Notice.internal), Once: e.Once,
		Taken: convert(e.Taken, Notice.internal), TakenReason: e.TakenReason, Twin: convert(e.Twin, Notice.internal),
	}
	if mail := e.Ignored; mail != nil {
		entry.Ignored = &store.Ignored{At: mail.At, From: mail.From, Subject: mail.Subject, Reason: mail.Reason}
	}
	return entry
}

// Add stores entries in order, in the name of by, and returns an outcome for each.
func (q *Queue) Add(ctx context.Context, by string, entries ...Entry) ([]Outcome, error) {
	outcomes, err := q.store.Add(ctx, by, convert(entries, Entry.internal)...)
	return convert(outcomes, func(o store.Outcome) Outcome { return Outcome(o) }), err
}

// Seen reports whether an [Entry] or [Change] with this Once has acted.
func (q *Queue) Seen(ctx context.Context, once string) (bool, error) {
	return q.store.Seen(ctx, once)
}

// AddRows makes a job for each entry, as rows of a batch from Claim; it fills in their ID and Parent. Rows that
// exist are left alone, so the next holder can start over after a crash. They run once the batch is Waiting.
func (q *Queue) AddRows(ctx context.Context, batch *Job, by string, rows []Entry) error {
	entries := convert(rows, Entry.internal)
	err := q.store.AddRows(ctx, batch.leased(), by, entries)
	for i, entry := range entries {
		rows[i].Job.ID = entry.Job.ID
		rows[i].Job.Parent = entry.Job.Parent
	}
	return err
}

// ReopenRows queues the failed rows of a batch from Claim again.
func (q *Queue) ReopenRows(ctx context.Context, batch *Job, by string) error {
	return q.store.ReopenRows(ctx, batch.leased(), by)
}

// DiscardRows deletes the rows of a batch from Claim, to make way for those of a corrected sheet.
func (q *Queue) DiscardRows(ctx context.Context, batch *Job) error {
	return q.store.DiscardRows(ctx, batch.leased())
}
