package queue

import (
	"context"
	"time"

	store "github.com/mailrun/mailrun/internal/queue"
)

// AlertCommand is the recipient of an alert that goes to the alert command instead of a mailbox.
const AlertCommand = store.AlertCommand

// Notice is one mail to one recipient. Those of one job and recipient are sent in order.
type Notice struct {
	Event string
	Job   string // may be empty
	To    string
	// Content is the stages' own JSON: all that the mailer needs to write the mail.
	Content string

	// Files from [Queue.Store] are kept until the notice is sent. They are for notices that belong to no job.
	Files []File
	// Once, if set, posts the notice once under that name.
	Once string
	// Caps drop the notice if any named count has reached its limit within the hour.
	Caps map[string]int

	// The rest is filled in when a notice is read.

	ID      string
	Created time.Time
	// Place is the job's place in its queue when the notice was posted, or 0.
	Place    int
	Attempts int
	Error    string
}

func (n Notice) internal() store.Notice {
	return store.Notice{
		Event: n.Event, Job: n.Job, To: n.To, Content: n.Content, Files: convert(n.Files, File.internal), Once: n.Once, Caps: n.Caps,
		ID: n.ID, Created: n.Created, Place: n.Place, Attempts: n.Attempts, Error: n.Error,
	}
}

func exportNotice(n store.Notice) Notice {
	return Notice{
		Event: n.Event, Job: n.Job, To: n.To, Content: n.Content, Files: convert(n.Files, exportFile), Once: n.Once, Caps: n.Caps,
		ID: n.ID, Created: n.Created, Place: n.Place, Attempts: n.Attempts, Error: n.Error,
	}
}

// Notices returns up to limit unsent notices, or dead ones, oldest first. A limit of 0 returns all.
func (q *Queue) Notices(ctx context.Context, dead bool, limit int) ([]Notice, error) {
	notices, err := q.store.Notices(ctx, dead, limit)
	return convert(notices, exportNotice), err
}

// Revive gives notices, dead or in backoff, another try now. It returns how many it changed.
func (q *Queue) Revive(ctx context.Context, ids ...string) (int, error) {
	return q.store.Revive(ctx, ids...)
}

// Drop deletes dead notices, and returns how many.
func (q *Queue) Drop(ctx context.Context, ids ...string) (int, error) {
	return q.store.Drop(ctx, ids...)
}

// Courier takes notices from the outbox and reports what became of them. It serves one goroutine, though
// another may call Hold.
type Courier struct {
	store *store.Courier
}

// MailCourier takes the notices that go by mail from the main mailbox: perMinute at most,
// over all couriers, unless that is 0.
func (q *Queue) MailCourier(perMinute int) *Courier {
	return &Courier{q.store.MailCourier(perMinute)}
}

// CommandCourier takes the notices addressed to [AlertCommand].
func (q *Queue) CommandCourier() *Courier {
	return &Courier{q.store.CommandCourier()}
}

// Take stores the results noted since the last call, then leases up to count notices, which may be 0. No two are of
// one job and recipient. If the rate alone holds notices back, wait is the time until it allows another.
func (c *Courier) Take(ctx context.Context, count int) (notices []Notice, wait time.Duration, err error) {
	taken, wait, err := c.store.Take(ctx, count)
	return convert(taken, exportNotice), wait, err
}

// Hold extends the lease on notices from the last Take. It returns ErrConflict if another courier has taken one.
func (c *Courier) Hold(ctx context.Context, notices []Notice) error {
	return c.store.Renew(ctx, convert(notices, Notice.internal))
}

// Sent notes that a notice was delivered.
func (c *Courier) Sent(notice Notice) {
	c.store.Sent(notice.internal())
}

// Later notes that a notice is to be tried after a delay. With a nil cause it was not tried, and uses no attempt.
func (c *Courier) Later(notice Notice, after time.Duration, cause error) {
	c.store.Later(notice.internal(), after, cause)
}

// Dead notes that a notice cannot be delivered. The alerts are posted with that.
func (c *Courier) Dead(notice Notice, cause error, alerts []Notice) {
	c.store.Dead(notice.internal(), cause, convert(alerts, Notice.internal))
}
