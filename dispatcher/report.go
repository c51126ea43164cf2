package dispatcher

import (
	"context"
	"errors"
	"time"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/service"
)

const (
	// countEvery is how often a dispatcher that stays up looks for old mail, which is slow in a large inbox.
	countEvery = 5 * time.Minute
	// fetchTries is how often a dispatcher that stays up tries to fetch a mail before it says so. That takes a minute.
	fetchTries = 7
)

// report tells the admins of mail that stays in the inbox, and records that the stage works.
func (r *reader) report(ctx context.Context) error {
	stuck := r.holds(undecided, unmoved)
	for _, h := range r.held {
		if h.cause == unfetched && (!r.follow || h.times >= fetchTries) {
			stuck++
		}
	}
	return errors.Join(
		r.fault(ctx, "full", r.holds(noRoom), catalog.InboxNoRoom),
		r.fault(ctx, "stuck", stuck, catalog.InboxStuck),
		r.reportOld(ctx),
		r.tellUnanswered(ctx),
		r.beatNow(ctx),
	)
}

func (r *reader) reportOld(ctx context.Context) (err error) {
	if time.Since(r.counted) < countEvery {
		return nil
	}
	r.counted = time.Now()
	from := r.mailbox.Reading.Since
	if r.mailbox.Leaves() { // Old mail there is people's own, unless it came while nobody was reading.
		from = r.unreadSince()
	}
	old := 0
	if before := r.mailbox.Reading.Earliest(); before.After(from) {
		if old, err = r.inbox.Count(ctx, from, before); err != nil {
			return err
		}
	}
	return r.fault(ctx, "old", old, catalog.InboxOld)
}

// unreadSince is the time from which no earlier run had read the mailbox.
func (r *reader) unreadSince() time.Time {
	switch {
	case r.readBefore.IsZero():
		return time.Now()
	case r.readBefore.Before(r.mailbox.Reading.Since):
		return r.mailbox.Reading.Since
	}
	return r.readBefore
}

// fault raises a lasting fault if it concerns any mail, and otherwise clears it.
func (r *reader) fault(ctx context.Context, of string, mails int, message catalog.Text) error {
	if raised, known := r.faults[of]; known && raised == (mails > 0) {
		return nil
	}
	r.faults[of] = mails > 0
	problem := alert.Problem{Kind: alert.Inbox, Of: of, Text: message.With(mails), Fix: "mailrun check"}
	if !r.mailbox.IsMain() {
		problem.Of += " " + r.mailbox.Name
		problem.Text = catalog.InMailbox.With(r.mailbox.Name, problem.Text)
	}
	if mails > 0 {
		return alert.Raise(ctx, r.Settings, r.Queue, problem)
	}
	return alert.Clear(ctx, r.Settings, r.Queue, problem.Name())
}

// beatNow records that the stage works, unless it has just done so.
func (r *reader) beatNow(ctx context.Context) error {
	if time.Since(r.beat) < service.BeatEvery(r.Settings) {
		return nil
	}
	r.beat = time.Now()
	return r.Queue.Beat(ctx, stage, service.Host(), nil, nil)
}
