package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/transport"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
)

// soon is when to look again at mail that was locked or could not be fetched yet.
const soon = time.Second

// longestWait ends a wait for mail now and then, which is how a dead connection is noticed. It is well inside the 29
// minutes that RFC 2177 allows an IDLE.
const longestWait = 2 * time.Minute

// A reader deals with the mail of one mailbox, over one connection to it.
type reader struct {
	engine.Engine
	mailbox *settings.Mailbox
	stored  queue.Mailbox
	follow  bool
	done    *service.Progress

	inbox mail.Mailbox
	// skew is how far Redis's clock is ahead of this machine's.
	skew time.Duration
	// readBefore is how far the mailbox had been read when this run began.
	readBefore time.Time
	// cursor is how far a mailbox that keeps people's mail has been listed.
	cursor string
	// held has the mails that stay in the inbox for now, by id.
	held map[string]hold
	// overQuota has the senders who are past senders.per_hour, with the end of their hour.
	overQuota map[string]time.Time

	faults        map[string]bool
	beat, counted time.Time
}

func newReader(s *settings.Settings, q *queue.Queue, box *settings.Mailbox, follow bool, done *service.Progress) *reader {
	return &reader{
		Engine: engine.Engine{Settings: s, Queue: q}, mailbox: box, stored: q.Mailbox(box.Name), follow: follow, done: done,
		held: map[string]hold{}, overQuota: map[string]time.Time{}, faults: map[string]bool{},
	}
}

// run reads the mailbox, unless its server has asked to be left alone. Such a request binds every dispatcher.
func (r *reader) run(ctx context.Context, worked func() error) error {
	state, err := r.stored.State(ctx)
	if err != nil {
		return err
	}
	r.skew = time.Until(state.Now)
	r.readBefore = state.ReadUpTo
	r.resume(state.Cursor)
	if state.Pause > 0 && !r.follow {
		return fmt.Errorf("the mail server is throttling the robot, so it is left alone for another %s", state.Pause.Round(time.Second))
	}
	if state.Pause > 0 && !service.Sleep(ctx, state.Pause) {
		return ctx.Err()
	}
	err = r.read(ctx, worked)
	if pause := mail.PauseOf(err); pause > 0 {
		return errors.Join(err, r.stored.Pause(ctx, pause))
	}
	return err
}

func (r *reader) read(ctx context.Context, worked func() error) (err error) {
	if r.inbox, err = transport.Open(ctx, r.mailbox, false); err != nil {
		return err
	}
	defer r.inbox.Close()
	for {
		busy, err := r.drain(ctx)
		if err == nil && !r.follow && r.holds(unfetched) > 0 {
			busy, err = r.drainAgain(ctx)
		}
		if err == nil && !busy {
			err = errors.Join(r.report(ctx), worked())
		}
		if err != nil || !r.follow {
			return errors.Join(err, r.heldError())
		}
		wait := min(r.mailbox.Reading.Poll.Duration, longestWait, r.Settings.Alerts.StageAfter.Duration/2)
		if busy {
			wait = min(wait, soon)
		}
		if err := r.inbox.Wait(ctx, min(wait, r.nextRelease())); err != nil {
			return err
		}
	}
}

// drainAgain gives mail that the server did not hand out a second chance. Exchange lists a new mail a moment before
// it can be fetched.
func (r *reader) drainAgain(ctx context.Context) (busy bool, err error) {
	if !service.Sleep(ctx, soon) {
		return false, ctx.Err()
	}
	r.release(unfetched)
	return r.drain(ctx)
}

// drain deals with mail until none is left. It reports busy if another dispatcher has the mailbox.
func (r *reader) drain(ctx context.Context) (busy bool, err error) {
	if entries, err := r.due(ctx); len(entries) == 0 {
		return false, err
	}
	name := r.mailbox.Source()
	owner := queue.NewID()
	lock := func(ctx context.Context) error {
		if held, err := r.Queue.Lock(ctx, name, owner); held || err != nil {
			return err
		}
		return queue.ErrConflict
	}
	if err = lock(ctx); err == nil {
		held, release := service.KeepLease(ctx, r.Settings.Lease.Duration, lock)
		err = r.drainLocked(held)
		if held.Err() != nil {
			err = context.Cause(held)
		}
		release()
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = r.Queue.Unlock(brief, name, owner) // If this fails, the lease runs out.
	}
	if errors.Is(err, queue.ErrConflict) {
		return true, nil
	}
	return false, err
}

func (r *reader) drainLocked(ctx context.Context) error {
	for {
		// The last holder of the lock may have moved some mail, so the first round lists afresh too.
		entries, err := r.due(ctx)
		if len(entries) == 0 {
			return err
		}
		for len(entries) > 0 {
			var next []mail.Entry
			next, entries = nextBatch(entries)
			if err := r.takeBatch(ctx, next); err != nil {
				return err
			}
			if err := r.beatNow(ctx); err != nil {
				return err
			}
		}
	}
}

// due lists the mail to deal with now. If there is none, it records that the mailbox has been read to its end.
func (r *reader) due(ctx context.Context) ([]mail.Entry, error) {
	began := time.Now().Add(r.skew)
	listing, err := r.inbox.List(ctx, r.mailbox.Reading.Earliest(), r.cursor)
	if err != nil {
		return nil, err
	}
	entries, err := r.withoutLeft(ctx, listing.Entries)
	if err != nil {
		return nil, err
	}
	allLeft := len(entries) == 0
	if entries, err = r.withoutHeld(ctx, entries); err != nil || len(entries) > 0 {
		return entries, err
	}
	if upTo := r.readUpTo(began); !upTo.IsZero() {
		if _, err := r.Queue.MarkRead(ctx, r.mailbox.Name, upTo); err != nil {
			return nil, err
		}
	}
	if allLeft {
		return nil, r.advance(ctx, listing.Cursor)
	}
	return nil, nil
}

func ids(entries []mail.Entry) []string {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	return ids
}
