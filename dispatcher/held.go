package dispatcher

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service/backoff"
)

// cause is why a mail stays in the inbox for now.
type cause int

const (
	noRoom     cause = iota // Redis is nearly full.
	undecided               // DNS did not answer, the people file is broken, or the like.
	unfetched               // The server lists it, but does not hand it out.
	unmoved                 // It has been dealt with, and the server said that it was moved.
	unfinished              // It answers a notice, and its files are still being scanned.
	postponed               // It answers no notice, and waits by design: for a scan, say, or its sender's next hour.
)

// hold is a mail that is not looked at again for a while.
type hold struct {
	cause cause
	err   error
	until time.Time
	times int
	// arrived is zero if the server does not say.
	arrived time.Time
}

// hold sets a mail aside: for the rest of the run or, when staying up, for a pause that doubles up to a minute.
func (r *reader) hold(entry mail.Entry, why cause, err error) {
	times := r.held[entry.ID].times + 1
	pause := backoff.Doubling{First: soon, Longest: time.Minute}.After(times)
	r.held[entry.ID] = hold{cause: why, err: err, until: time.Now().Add(pause), times: times, arrived: entry.Arrived}
}

func (r *reader) holds(causes ...cause) (n int) {
	for _, h := range r.held {
		if slices.Contains(causes, h.cause) {
			n++
		}
	}
	return n
}

// readUpTo is the time before which every mail has been dealt with, given a listing that named only held mail.
// Approvals expire by it, so it never passes a mail that may be an answer. It is zero if there is no telling.
func (r *reader) readUpTo(listed time.Time) time.Time {
	upTo := listed
	for _, h := range r.held {
		switch {
		case h.cause == unmoved || h.cause == postponed:
		case h.arrived.IsZero():
			return time.Time{}
		case h.arrived.Before(upTo):
			upTo = h.arrived.Add(-time.Millisecond)
		}
	}
	return upTo
}

func (r *reader) release(why cause) {
	maps.DeleteFunc(r.held, func(_ string, h hold) bool { return h.cause == why })
}

// nextRelease is how long it is until a held mail is worth another try.
func (r *reader) nextRelease() time.Duration {
	next := time.Duration(math.MaxInt64)
	for _, h := range r.held {
		next = min(next, time.Until(h.until))
	}
	return max(next, soon)
}

// heldError says why mail was left in the inbox, if any was that a server is to blame for.
func (r *reader) heldError() error {
	for _, h := range r.held {
		if h.cause == noRoom || h.cause == undecided || h.cause == unfetched {
			return fmt.Errorf("mail stays in the inbox (%d): %w", r.holds(h.cause), h.err)
		}
	}
	return nil
}

// withoutHeld drops the mail that is set aside, and forgets held mail that has left the inbox.
func (r *reader) withoutHeld(ctx context.Context, entries []mail.Entry) (due []mail.Entry, err error) {
	still := map[string]hold{}
	for _, entry := range entries {
		h, held := r.held[entry.ID]
		if held {
			still[entry.ID] = h
		}
		if !held || r.follow && !time.Now().Before(h.until) {
			due = append(due, entry)
		}
	}
	r.held = still
	putOff, err := r.putOffList().Among(ctx, ids(due))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(due, func(entry mail.Entry) bool {
		switch {
		case putOff[entry.ID]:
			r.hold(entry, postponed, nil)
		case entry.Arrived.IsZero(): // It may be from before since, and so not the robot's.
			r.hold(entry, unfetched, errors.New("the server lists a mail, but does not say when it arrived"))
		default:
			return false
		}
		return true
	}), nil
}

// putOffList has the mail that waits for its sender's next hour. A change of [senders] starts a new list.
func (r *reader) putOffList() queue.MailList {
	senders, _ := json.Marshal(r.mailbox.Senders) // It is plain data.
	return r.stored.PutOff(queue.IDOf(senders))
}
