package queue

import (
	"cmp"
	"context"
	"slices"
	"time"
)

var (
	mailboxScript = script("mailbox")
	noteScript    = script("note")
)

// Mailbox is what Redis remembers about one mailbox from one run to the next.
type Mailbox struct {
	q    *Queue
	name string
}

// MailboxState is where the reading of a mailbox stands.
type MailboxState struct {
	// Now is Redis's clock.
	Now time.Time
	// Cursor is what [Mailbox.SetCursor] was last given.
	Cursor string
	// Pause is how much longer its server is to be left unread.
	Pause time.Duration
	// ReadUpTo is the mark of [Queue.MarkRead], or zero.
	ReadUpTo time.Time
	// FailingSince is when dispatch, or else send, began to fail on the mailbox. It is zero while both work.
	FailingSince time.Time
}

// Mailbox returns the mailbox called name. The empty name is the main one's.
func (q *Queue) Mailbox(name string) Mailbox { return Mailbox{q, cmp.Or(name, mainMailbox)} }

// State reads where the reading of the mailbox stands.
func (m Mailbox) State(ctx context.Context) (MailboxState, error) {
	pipe := m.q.client.Pipeline()
	now := pipe.Time(ctx)
	fields := pipe.HGetAll(ctx, m.q.key("mailbox", m.name))
	marks := pipe.HGetAll(ctx, m.q.key("read"))
	if err := m.q.exec(ctx, pipe); err != nil {
		return MailboxState{}, err
	}
	pause := max(moment(fields.Val()["paused_until"]).Sub(now.Val()), 0)
	failing := cmp.Or(fields.Val()["failing:dispatch"], fields.Val()["failing:send"])
	return MailboxState{
		Now: now.Val(), Cursor: fields.Val()["cursor"], Pause: pause, ReadUpTo: moment(marks.Val()[m.name]), FailingSince: moment(failing),
	}, nil
}

// SetCursor stores how far the mailbox has been listed.
func (m Mailbox) SetCursor(ctx context.Context, cursor string) error {
	_, err := m.q.run(ctx, mailboxScript, args{"name": m.name, "cursor": cursor})
	return err
}

// Pause tells every dispatcher to leave the mailbox's server alone for a while.
func (m Mailbox) Pause(ctx context.Context, pause time.Duration) error {
	_, err := m.q.run(ctx, mailboxScript, args{"name": m.name, "pause": pause.Milliseconds()})
	return err
}

// Failing notes that a stage cannot use the mailbox, and returns for how long that has been so.
func (m Mailbox) Failing(ctx context.Context, stage string) (time.Duration, error) {
	milliseconds, err := m.q.runNumber(ctx, mailboxScript, args{"name": m.name, "failing": stage})
	return time.Duration(milliseconds) * time.Millisecond, err
}

// Working undoes Failing.
func (m Mailbox) Working(ctx context.Context, stage string) error {
	_, err := m.q.run(ctx, mailboxScript, args{"name": m.name, "working": stage})
	return err
}

// A MailList has the ids of mails that stay in an inbox, so that they are not fetched again.
type MailList struct {
	q   *Queue
	key string
}

// Left lists the mail that is left for people.
func (m Mailbox) Left() MailList { return MailList{m.q, "left:" + m.name} }

// AwaitingRoom lists the new requests that wait because Redis is nearly full.
func (m Mailbox) AwaitingRoom() MailList { return MailList{m.q, "no-room:" + m.name} }

// PutOff lists the mail that waits for its sender's next hour, under one edition of the settings.
func (m Mailbox) PutOff(edition string) MailList {
	return MailList{m.q, "put-off:" + m.name + ":" + edition}
}

// Add puts mails on the list for at least as long as keep.
func (l MailList) Add(ctx context.Context, ids []string, keep time.Duration) error {
	for chunk := range slices.Chunk(ids, 500) {
		if _, err := l.q.run(ctx, noteScript, args{"list": l.key, "mails": shortIDs(chunk), "keep": keep.Milliseconds()}); err != nil {
			return err
		}
	}
	return nil
}

// Among returns those of the mails that are on the list now.
func (l MailList) Among(ctx context.Context, ids []string) (map[string]bool, error) {
	listed := map[string]bool{}
	for chunk := range slices.Chunk(ids, 2000) {
		pipe := l.q.client.Pipeline()
		now := pipe.Time(ctx)
		scores := pipe.ZMScore(ctx, l.q.key(l.key), shortIDs(chunk)...)
		if err := l.q.exec(ctx, pipe); err != nil {
			return nil, err
		}
		for i, until := range scores.Val() {
			if until > float64(now.Val().UnixMilli()) {
				listed[chunk[i]] = true
			}
		}
	}
	return listed, nil
}

// shortIDs saves memory: an id of Microsoft's has up to 150 characters.
func shortIDs(ids []string) []string {
	short := make([]string, len(ids))
	for i, id := range ids {
		short[i] = IDOf([]byte(id))
	}
	return short
}
