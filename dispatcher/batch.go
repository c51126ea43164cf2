package dispatcher

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/bounce"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
)

// batch is mail on its way from the inbox to Redis, and then to a folder.
type batch struct {
	*reader
	// cramped has the ids of the mails that Redis has no room for.
	cramped map[string]bool
	pending []pending
	fates   []queue.Mail
	// The mails whose jobs and answers Redis has, by folder.
	archived, rejected []mail.Entry
	// left has the mails that stay for people, and putOffUntil those that wait, by the time at which they go on.
	left        []mail.Entry
	putOffUntil map[time.Time][]mail.Entry
}

const storedAtOnce = 50

func (r *reader) takeBatch(ctx context.Context, entries []mail.Entry) error {
	b := &batch{reader: r, putOffUntil: map[time.Time][]mail.Entry{}}
	entries, err := b.withoutFlood(ctx, entries)
	if err != nil {
		return err
	}
	if entries, err = b.admit(ctx, entries); err != nil {
		return err
	}
	if len(entries) == 0 {
		return b.putAway(ctx)
	}
	if entries[0].Size > batchBytes {
		defer debug.FreeOSMemory() // Otherwise the next large mail is allocated beside this one.
	}
	if err := b.store(ctx, entries); err != nil {
		return err
	}
	return b.putAway(ctx)
}

func (b *batch) store(ctx context.Context, entries []mail.Entry) error {
	mails, missing, err := fetch(ctx, b.Settings, b.mailbox, b.inbox, entries)
	if err != nil {
		return err
	}
	for _, entry := range missing {
		b.hold(entry, unfetched, errors.New("the server lists a mail, but does not hand it out"))
	}
	decisions, stop := decideAhead(ctx, b.Settings, mails)
	defer stop()
	for _, m := range mails {
		next := <-decisions
		err := next.err
		if err == nil {
			err = b.act(ctx, m, next.decision)
		}
		if err := b.holdIfPassing(ctx, m.source, err); err != nil {
			return err
		}
		if len(b.pending) >= storedAtOnce {
			if err := b.flush(ctx); err != nil {
				return err
			}
		}
	}
	return b.flush(ctx)
}

// act carries out a decision, unless the mail must wait.
func (b *batch) act(ctx context.Context, m fetched, d decision) error {
	d, err := b.takeBounce(ctx, m, d)
	switch {
	case err != nil:
		return err
	case d.action == ignore && bounce.FromServer(d.mail.Header): // The files that it returns are not waited for.
	case isBeingScanned(m, d.mail):
		zerolog.Ctx(ctx).Info().Str("from", d.mail.From).Str("subject", d.shownSubject()).Msg("waits for its files to be scanned")
		why := postponed
		if d.ref != nil {
			why = unfinished
		}
		b.hold(m.source, why, nil)
		return nil
	case d.action == leave:
		b.leave(m)
		return nil
	case b.cramped[m.source.ID] && bringsFiles(d.mail):
		b.hold(m.source, noRoom, errNoRoom)
		return b.stored.AwaitingRoom().Add(ctx, []string{m.source.ID}, 24*time.Hour)
	}
	return b.take(ctx, m, d)
}

// holdIfPassing keeps a mail in the inbox if its error concerns no other mail and may pass. It returns any other.
func (b *batch) holdIfPassing(ctx context.Context, entry mail.Entry, err error) error {
	_, passing := errors.AsType[notYet](err)
	switch {
	case passing || errors.Is(err, people.ErrBroken):
		zerolog.Ctx(ctx).Warn().Str("mail", entry.ID).Err(err).Msg("left in the inbox")
		b.hold(entry, undecided, err)
		return b.countFailure(ctx, entry)
	case errors.Is(err, mail.ErrGone): // Somebody moved it while it was being read.
		b.hold(entry, unfetched, err)
		return nil
	case errors.Is(err, queue.ErrFull):
		b.hold(entry, noRoom, err)
		return nil
	}
	return err
}

// leave lets a mail stay in the inbox for people. It is for a mailbox with unmatched = "leave".
func (b *batch) leave(m fetched) { b.left = append(b.left, m.source) }

// putOff lets a mail stay in the inbox, and has it decided afresh when the time has come.
func (b *batch) putOff(entry mail.Entry, until time.Time) {
	b.hold(entry, postponed, nil)
	b.putOffUntil[until] = append(b.putOffUntil[until], entry)
}

func (b *batch) putAway(ctx context.Context) error {
	if err := b.noteFates(ctx); err != nil {
		return err
	}
	if err := b.noteLeft(ctx, b.left); err != nil {
		return err
	}
	for until, entries := range b.putOffUntil {
		if err := b.putOffList().Add(ctx, ids(entries), max(until.Sub(b.Settings.Now()), time.Millisecond)); err != nil {
			return err
		}
	}
	if err := b.moveTo(ctx, b.archived, b.mailbox.Reading.Archive); err != nil {
		return err
	}
	return b.moveTo(ctx, b.rejected, b.mailbox.Reading.Rejected)
}

func (b *batch) moveTo(ctx context.Context, entries []mail.Entry, folder string) error {
	if len(entries) == 0 {
		return nil
	}
	if err := b.inbox.Move(ctx, ids(entries), folder); err != nil {
		return errors.Join(err, b.countFailure(ctx, entries...))
	}
	for _, entry := range entries { // A server may say OK and leave it, which must not make a loop.
		b.hold(entry, unmoved, errors.New("the server did not move it"))
	}
	b.done.Add(len(entries))
	return nil
}
