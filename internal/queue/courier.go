package queue

import (
	"context"
	"time"
)

// Courier takes notices from the outbox and reports what became of them. It serves one goroutine, though
// another may call Renew.
type Courier struct {
	q       *Queue
	token   string
	command bool
	options CourierOptions
	calls   int
	results []result
	pause   time.Duration // to be stored by the next Take
	paused  bool
}

// CourierOptions say which notices a courier takes, and how fast.
type CourierOptions struct {
	// Mailbox is the one that sends them. Default: the main one.
	Mailbox string
	// PerMinute limits all the mailbox's couriers together, unless it is 0.
	PerMinute int
	// Served, if set, names every mailbox that has couriers. This one then also takes the notices of any other,
	// which would otherwise wait for ever after their mailbox was renamed or removed.
	Served []string
}

type result struct {
	ID      string       `json:"id"`
	Verdict string       `json:"verdict"`
	After   int64        `json:"after,omitempty"`
	Error   string       `json:"error,omitempty"`
	Alerts  []wireNotice `json:"alerts,omitempty"`
}

// Courier takes the notices that go by mail from one mailbox.
func (q *Queue) Courier(options CourierOptions) *Courier {
	options.Mailbox = storedMailbox(options.Mailbox)
	return &Courier{q: q, token: NewID(), options: options}
}

// MailCourier is a Courier for the main mailbox alone.
func (q *Queue) MailCourier(perMinute int) *Courier {
	return q.Courier(CourierOptions{PerMinute: perMinute})
}

// CommandCourier takes the notices addressed to [AlertCommand].
func (q *Queue) CommandCourier() *Courier {
	return &Courier{q: q, token: NewID(), command: true}
}

// Take stores the results noted since the last call, then leases up to count notices, which may be 0. No two are of
// one job and recipient, and the urgent come first. If the rate or a pause holds notices back, wait is the time until
// another may be taken.
func (c *Courier) Take(ctx context.Context, count int) (notices []Notice, wait time.Duration, err error) {
	c.calls++
	reply, err := c.q.run(ctx, takeScript, c.arguments(count))
	if err != nil {
		return nil, 0, err
	}
	c.results = nil
	c.pause = 0
	c.paused = list(reply)[1] == int64(1)
	for _, item := range list(reply)[2:] {
		notices = append(notices, decodeNotice(record(item)))
	}
	millis, _ := list(reply)[0].(int64)
	return notices, time.Duration(millis) * time.Millisecond, nil
}

func (c *Courier) arguments(count int) args {
	served := map[string]bool{}
	for _, name := range c.options.Served {
		served[name] = true
	}
	return args{
		"token": c.token, "call": c.calls, "command": c.command, "count": count,
		"lease": c.q.lease.Milliseconds(), "remember": bouncesWithin.Milliseconds(),
	}.
		with("results", c.results, len(c.results) > 0).
		with("mailbox", c.options.Mailbox, c.options.Mailbox != "").
		with("per_minute", c.options.PerMinute, c.options.PerMinute > 0).
		with("served", served, len(served) > 0).
		with("pause", c.pause.Milliseconds(), c.pause.Milliseconds() > 0)
}

// Pause notes that the mailbox's server has asked to be left alone. No courier of that mailbox gets a notice meanwhile.
func (c *Courier) Pause(pause time.Duration) { c.pause = pause }

// Paused reports whether the last Take met such a pause.
func (c *Courier) Paused() bool { return c.paused }

// Renew extends the lease on notices from the last Take. It returns ErrConflict if another courier has taken one.
func (c *Courier) Renew(ctx context.Context, notices []Notice) error {
	ids := make([]string, len(notices))
	for i, notice := range notices {
		ids[i] = notice.ID
	}
	held, err := c.q.runNumber(ctx, holdScript, args{"token": c.token, "lease": c.q.lease.Milliseconds(), "ids": ids})
	if err == nil && held == 0 {
		return ErrConflict
	}
	return err
}

// Sent notes that a notice was delivered.
func (c *Courier) Sent(notice Notice) {
	c.results = append(c.results, result{ID: notice.ID, Verdict: "sent"})
}

// Later notes that a notice is to be tried after a delay. With a nil cause it was not tried, and uses no attempt.
func (c *Courier) Later(notice Notice, after time.Duration, cause error) {
	r := result{ID: notice.ID, Verdict: "later", After: after.Milliseconds()}
	if cause != nil {
		r.Error = cause.Error()
	}
	c.results = append(c.results, r)
}

// Dead notes that a notice cannot be delivered. The alerts are posted with that.
func (c *Courier) Dead(notice Notice, cause error, alerts []Notice) {
	c.results = append(c.results, result{ID: notice.ID, Verdict: "dead", Error: cause.Error(), Alerts: wireNotices(alerts)})
}
