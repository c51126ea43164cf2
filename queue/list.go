package queue

import (
	"context"
	"time"

	store "github.com/mailrun/mailrun/internal/queue"
)

// Job reads one job, or returns ErrNotFound.
func (q *Queue) Job(ctx context.Context, id string) (*Job, error) {
	job, err := q.store.Job(ctx, id)
	return exportJob(job), err
}

// Filter chooses a page of jobs. Its zero value is the oldest 500 requests.
type Filter struct {
	State   State
	Process string
	From    string
	// Parent lists that batch's rows instead of requests.
	Parent string
	// Newest puts the newest first.
	Newest bool
	// Cursor is where the last page ended.
	Cursor int64
	Limit  int
}

func (f Filter) internal() store.Filter {
	return store.Filter{
		State: store.State(f.State), Process: f.Process, From: f.From, Parent: f.Parent, Newest: f.Newest, Cursor: f.Cursor, Limit: f.Limit,
	}
}

// Jobs returns one page, and the cursor of the next, which is 0 after the last. A page may be short or empty.
// Its cost does not depend on how many jobs are kept.
func (q *Queue) Jobs(ctx context.Context, filter Filter) (jobs []*Job, next int64, err error) {
	page, next, err := q.store.Jobs(ctx, filter.internal())
	return convert(page, exportJob), next, err
}

// Each visits every job that filter chooses, a page at a time, until visit returns an error.
func (q *Queue) Each(ctx context.Context, filter Filter, visit func(*Job) error) error {
	return q.store.Each(ctx, filter.internal(), func(job *store.Job) error { return visit(exportJob(job)) })
}

// Line is one change in a job's history, or one pause or resumption of a queue.
type Line struct {
	At   time.Time `json:"at"`
	By   string    `json:"by"`
	What string    `json:"what"`
}

func exportLine(l store.Line) Line { return Line{At: l.At, By: l.By, What: l.What} }

// Sent is a notice that the mail server took.
type Sent struct {
	At    time.Time `json:"at"`
	Event string    `json:"event"`
	To    string    `json:"to"`
}

// History returns a job's changes and the notices sent about it, oldest first.
func (q *Queue) History(ctx context.Context, id string) (changes []Line, sent []Sent, err error) {
	lines, notices, err := q.store.History(ctx, id)
	return convert(lines, exportLine), convert(notices, func(s store.Sent) Sent { return Sent{At: s.At, Event: s.Event, To: s.To} }), err
}

// Ignored returns the latest ignored mails, newest first. The last 1,000 are kept.
func (q *Queue) Ignored(ctx context.Context, limit int) (mails []Ignored, err error) {
	ignored, err := q.store.Ignored(ctx, limit)
	return convert(ignored, func(mail store.Ignored) Ignored {
		return Ignored{At: mail.At, From: mail.From, Subject: mail.Subject, Reason: mail.Reason}
	}), err
}

// Pauses returns who last paused and resumed queues, newest first.
func (q *Queue) Pauses(ctx context.Context, limit int) ([]Line, error) {
	lines, err := q.store.Pauses(ctx, limit)
	return convert(lines, exportLine), err
}
