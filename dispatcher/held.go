package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/mail/imap"
	"github.com/mailrun/mailrun/internal/queue"
)

// cause is why a mail stays in the inbox for now.
type cause int

const (
	noRoom    cause = iota // Redis is nearly full
	undecided              // DNS did not answer, or the like
	unfetched
	unmoved
)

// hold is a mail that is not looked at again for a while.
type hold struct {
	cause cause
	err   error
	until time.Time
	pause time.Duration
}

const (
	// jobOverhead is a generous guess at what a job and its notices take in Redis, beside the mail's own content.
	jobOverhead = 4 << 10
	// A large mail that keeps failing is downloaded only so often, since Gmail suspends a mailbox at 2,500 MB a day.
	largeMail    = 256 << 10
	triesPerHour = 3
)

// hold sets a mail aside: for the rest of the run or, when staying up, for a pause that doubles up to a minute.
func (d *dispatcher) hold(entry imap.Entry, why cause, err error) {
	pause := min(max(2*d.held[entry.UID].pause, soon), time.Minute)
	d.held[entry.UID] = hold{why, err, time.Now().Add(pause), pause}
}

func (d *dispatcher) holds(causes ...cause) (n int) {
	for _, h := range d.held {
		if slices.Contains(causes, h.cause) {
			n++
		}
	}
	return n
}

// heldError says why mail was left in the inbox, if any was that a server is to blame for.
func (d *dispatcher) heldError() error {
	for _, h := range d.held {
		if h.cause == noRoom || h.cause == undecided {
			return fmt.Errorf("mail stays in the inbox (%d): %w", d.holds(h.cause), h.err)
		}
	}
	return nil
}

// due lists the mail to deal with now, and forgets held mail that has left the inbox.
func (d *dispatcher) due(ctx context.Context) ([]imap.Entry, error) {
	entries, err := d.box.List(ctx, earliest(d.Settings))
	if err != nil {
		return nil, err
	}
	still := map[uint32]hold{}
	entries = slices.DeleteFunc(entries, func(entry imap.Entry) bool {
		h, held := d.held[entry.UID]
		if held {
			still[entry.UID] = h
		}
		return held && (!d.options.Follow || time.Now().Before(h.until))
	})
	d.held = still
	return entries, nil
}

// admit returns the mails that are worth downloading now, and holds the others.
func (d *dispatcher) admit(ctx context.Context, entries []imap.Entry) (admitted []imap.Entry, err error) {
	room, limited, err := d.Queue.Room(ctx)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		need := entry.Size + jobOverhead
		if entry.Size > d.Settings.Limits.MailMB.MB() {
			need = jobOverhead
		}
		if limited && need > room {
			d.hold(entry, noRoom, errors.New("storing it would take Redis past 80% of its maxmemory"))
			continue
		}
		if entry.Size > largeMail {
			if spent, err := d.Queue.Seen(ctx, d.failure(entry, triesPerHour)); err != nil {
				return nil, err
			} else if spent {
				d.hold(entry, undecided, errors.New("it is large and keeps failing, so it waits for the next hour"))
				continue
			}
		}
		admitted, room = append(admitted, entry), room-need
	}
	return admitted, nil
}

// countFailure notes in Redis, for later runs, that large mails were downloaded in vain.
func (d *dispatcher) countFailure(ctx context.Context, entries ...imap.Entry) error {
	for _, entry := range entries {
		for try := 1; try <= triesPerHour && entry.Size > largeMail && ctx.Err() == nil; try++ {
			outcomes, err := d.Queue.Add(ctx, "dispatch", queue.Entry{Once: d.failure(entry, try)})
			if err != nil {
				return err
			}
			if outcomes[0] == queue.Added {
				break
			}
		}
	}
	return nil
}

func (d *dispatcher) failure(entry imap.Entry, try int) string {
	return fmt.Sprintf("fetch:%d:%d:%d:%d", d.box.Validity(), entry.UID, time.Now().Unix()/3600, try)
}
