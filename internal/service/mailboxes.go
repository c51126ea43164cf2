package service

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Mailboxes runs a stage's work on each mailbox side by side, so that one which is down or slow delays no other.
type Mailboxes struct {
	Settings *settings.Settings
	Queue    *queue.Queue
	Stage    string
	Follow   bool
	// Trouble words the alert about a mailbox that keeps failing. It takes the mailbox's name and the error.
	Trouble catalog.Text
	// Work is the stage's work on one mailbox. It calls worked whenever the mailbox has shown itself sound.
	Work func(ctx context.Context, box *settings.Mailbox, worked func() error) error
}

// Run returns the errors that the mailboxes ended with. With Follow, a mailbox that fails is tried again by itself.
// A lone mailbox has no health apart from the stage's, so its error goes straight to the caller.
func (m Mailboxes) Run(ctx context.Context) error {
	boxes := m.Settings.Mailboxes
	if len(boxes) == 1 {
		return m.Work(ctx, boxes[0], func() error { return nil })
	}
	group, ctx := errgroup.WithContext(ctx)
	allServed := make(chan struct{})
	var unserved atomic.Int32
	unserved.Store(int32(len(boxes)))
	runs := make([]*mailboxRun, len(boxes))
	for i, box := range boxes {
		runs[i] = &mailboxRun{Mailboxes: m, box: box}
		ctx := zerolog.Ctx(ctx).With().Str("mailbox", box.Name).Logger().WithContext(ctx)
		group.Go(func() error {
			if m.Follow {
				return runs[i].follow(ctx)
			}
			err := runs[i].try(ctx)
			if unserved.Add(-1) == 0 {
				close(allServed)
			}
			for err == nil && runs[i].rest(ctx, allServed) {
				err = runs[i].try(ctx)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	failures := make([]error, len(runs))
	for i, run := range runs {
		failures[i] = run.failure
	}
	return errors.Join(failures...)
}

// A mailboxRun is the work on one of several mailboxes. Its methods return only errors of Redis, which concern all.
type mailboxRun struct {
	Mailboxes
	box *settings.Mailbox
	// failure is how the last try ended.
	failure error
	// sound is set while Redis is known to hold no trouble against the mailbox.
	sound atomic.Bool
}

// rest waits for the mailbox's next turn, and reports whether another mailbox is still busy by then. A timer does
// not start a stage that is still running, so without further turns a slow mailbox would hold up the quick ones.
func (r *mailboxRun) rest(ctx context.Context, allServed <-chan struct{}) bool {
	select {
	case <-time.After(min(r.box.Reading.Poll.Duration, time.Minute)):
		return true
	case <-allServed:
	case <-ctx.Done():
	}
	return false
}

func (r *mailboxRun) follow(ctx context.Context) error {
	tries := retrying{stage: r.Stage}
	for {
		began := time.Now()
		if err := r.try(ctx); err != nil || r.failure == nil {
			return err
		}
		if !tries.await(ctx, began, r.failure) {
			return nil
		}
	}
}

func (r *mailboxRun) try(ctx context.Context) error {
	r.failure = nil
	err := r.Work(ctx, r.box, func() error { return r.worked(ctx) })
	if err == nil {
		return nil
	}
	r.failure = fmt.Errorf("mailbox %s: %w", r.box.Name, err)
	if ctx.Err() != nil {
		return r.failure
	}
	r.sound.Store(false)
	failing, stored := r.Queue.Mailbox(r.box.Name).Failing(ctx, r.Stage)
	if stored != nil || failing < r.Settings.Alerts.StageAfter.Duration {
		return stored
	}
	return alert.Raise(ctx, r.Settings, r.Queue, r.problem(r.Trouble.With(r.box.Name, err.Error())))
}

func (r *mailboxRun) worked(ctx context.Context) error {
	if r.sound.Swap(true) {
		return nil
	}
	if err := r.Queue.Mailbox(r.box.Name).Working(ctx, r.Stage); err != nil {
		return err
	}
	return alert.Clear(ctx, r.Settings, r.Queue, r.problem(catalog.Text{}).Name())
}

func (r *mailboxRun) problem(text catalog.Text) alert.Problem {
	return alert.Problem{Kind: alert.Mailbox, Of: r.Stage + " " + r.box.Name, Text: text, Fix: "mailrun check"}
}
