package queue

import (
	"context"
	"time"
)

// Courier takes notices from the outbox and reports what became of them. It serves one goroutine, though
// another may call Hold.
type Courier struct {
	q         *Queue
	token     string
	to        string
	perMinute int
	calls     int
	results   []result
}

type result struct {
	ID      string       `json:"id"`
	Verdict string       `json:"verdict"`
	After   int64        `json:"after,omitempty"`
	Error   string       `json:"error,omitempty"`
	Alerts  []wireNotice `json:"alerts,omitempty"`
}

// MailCourier takes the notices that go by mail: perMinute at most, over all couriers, unless that is 0.
func (q *Queue) MailCourier(perMinute int) *Courier {
	return &Courier{q: q, token: newToken(), to: "mail", perMinute: perMinute}
}

// CommandCourier takes the notices addressed to [AlertCommand].
func (q *Queue) CommandCourier() *Courier {
	return &Courier{q: q, token: newToken(), to: AlertCommand}
}

// Take stores the results noted since the last call, then leases up to count notices, which may be 0. No two are of
// one job and recipient. If the rate alone holds notices back, wait is the time until it allows another.
func (c *Courier) Take(ctx context.Context, count int) (notices []Notice, wait time.Duration, err error) {
	c.calls++
	reply, err := c.q.run(ctx, takeScript, args{
		"token": c.token, "call": c.calls, "to": c.to, "count": count, "lease": c.q.lease.Milliseconds(),
	}.with("results", c.results, len(c.results) > 0).with("per_minute", c.perMinute, c.perMinute > 0))
	if err != nil {
		return nil, 0, err
	}
	c.results = nil
	for _, item := range list(reply)[1:] {
		notices = append(notices, decodeNotice(record(item)))
	}
	millis, _ := list(reply)[0].(int64)
	return notices, time.Duration(millis) * time.Millisecond, nil
}

// Hold extends the lease on notices from the last Take. It returns ErrConflict if another courier has taken one.
func (c *Courier) Hold(ctx context.Context, notices []Notice) error {
	ids := make([]string, len(notices))
	for i, notice := range notices {
		ids[i] = notice.ID
	}
	held, err := c.q.runNumber(ctx, holdScript, args{"token": c.token, "to": c.to, "lease": c.q.lease.Milliseconds(), "ids": ids})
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
