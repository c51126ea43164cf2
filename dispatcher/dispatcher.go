package dispatcher

import (
	"context"
	"errors"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/mail/imap"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
)

// Options say how to run.
type Options struct {
	// Config is the settings file. Default: $MAILRUN_CONFIG, else ./mailrun.toml.
	Config string
	// Follow stays up until the context ends, and outlasts servers that are down.
	Follow bool
	// DryRun, if set, is given the verdict on each mail in the inbox. Nothing is changed, and Redis is not needed.
	DryRun func(Verdict)
	// Progress, if set, is told how many mails have been dealt with so far.
	Progress func(done int)
}

const (
	// longestIdle ends IDLE now and then, which is how a dead connection is noticed.
	longestIdle = 2 * time.Minute
	// soon is when to look again at mail that was locked or could not be fetched yet.
	soon = time.Second
)

// Run deals with the mail in the inbox, and returns when none is left. It logs to the context's zerolog logger.
func Run(ctx context.Context, options Options) error {
	s, err := settings.Load(options.Config)
	if err == nil {
		err = s.Need("imap", &s.IMAP.Account)
	}
	if err != nil {
		return err
	}
	if options.DryRun != nil {
		return dryRun(ctx, s, options.DryRun)
	}
	return service.Run(ctx, s, "dispatch", options.Follow, func(q *queue.Queue) error {
		box, err := imap.Open(ctx, imap.Options{Account: &s.IMAP.Account, Inbox: s.IMAP.Inbox})
		if err != nil {
			return err
		}
		defer box.Close()
		d := &dispatcher{Flow: engine.Flow{Settings: s, Queue: q}, box: box, options: options, held: map[uint32]hold{}, faults: map[string]bool{}}
		return d.run(ctx)
	})
}

// dispatcher is one connection to the inbox and one to Redis.
type dispatcher struct {
	engine.Flow
	box     *imap.Inbox
	options Options
	done    int
	// held has the mails that stay in the inbox for now.
	held          map[uint32]hold
	faults        map[string]bool
	beat, counted time.Time
}

func (d *dispatcher) run(ctx context.Context) error {
	for {
		busy, err := d.drain(ctx)
		if err == nil && !busy {
			err = d.report(ctx)
		}
		if err != nil || !d.options.Follow {
			return errors.Join(err, d.heldError())
		}
		wait := min(d.Settings.IMAP.Poll.Duration, longestIdle, d.Settings.Alerts.StageAfter.Duration/2)
		if busy || d.holds(unfetched) > 0 {
			wait = min(wait, soon)
		}
		if err := d.box.Wait(ctx, wait); err != nil {
			return err
		}
	}
}

// drain deals with mail until none is left. It reports busy if another dispatcher has the mailbox.
func (d *dispatcher) drain(ctx context.Context) (busy bool, err error) {
	if entries, err := d.due(ctx); len(entries) == 0 {
		return false, err
	}
	imap, owner := d.Settings.IMAP, engine.NewID()
	name := imap.Username + "@" + imap.Addr() + "/" + imap.Inbox
	lock := func(ctx context.Context) error {
		if held, err := d.Queue.Lock(ctx, name, owner); held || err != nil {
			return err
		}
		return queue.ErrConflict
	}
	if err = lock(ctx); err == nil {
		held, release := service.Hold(ctx, d.Settings.Lease.Duration, lock)
		if err = d.drainLocked(held); held.Err() != nil {
			err = context.Cause(held)
		}
		release()
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = d.Queue.Unlock(brief, name, owner) // else it runs out
	}
	if errors.Is(err, queue.ErrConflict) {
		return true, nil
	}
	return false, err
}

func (d *dispatcher) drainLocked(ctx context.Context) error {
	for {
		entries, err := d.due(ctx) // afresh: the last holder may have moved some
		if len(entries) == 0 {
			return err
		}
		for len(entries) > 0 {
			if entries, err = d.takeBatch(ctx, entries); err != nil {
				return err
			}
			if err := d.worked(ctx); err != nil {
				return err
			}
		}
	}
}

// earliest is when the oldest mail that is the robot's to take may have arrived.
func earliest(s *settings.Settings) time.Time {
	if oldest := time.Now().Add(-s.IMAP.MaxAge.Duration); oldest.After(s.IMAP.Since) {
		return oldest
	}
	return s.IMAP.Since
}

func dryRun(ctx context.Context, s *settings.Settings, each func(Verdict)) error {
	box, err := imap.Open(ctx, imap.Options{Account: &s.IMAP.Account, Inbox: s.IMAP.Inbox, ReadOnly: true})
	if err != nil {
		return err
	}
	defer box.Close()
	entries, err := box.List(ctx, earliest(s))
	for err == nil && len(entries) > 0 {
		var batch []imap.Entry
		var mails map[uint32]fetched
		batch, entries = nextBatch(entries)
		mails, err = fetch(ctx, s, box, batch)
		for _, entry := range batch {
			if m, found := mails[entry.UID]; found && err == nil {
				var verdict Verdict
				if verdict, err = explain(s, m); err == nil {
					each(verdict)
				}
			}
		}
	}
	return err
}
