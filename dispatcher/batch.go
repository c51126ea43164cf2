package dispatcher

import (
	"context"
	"errors"
	"runtime/debug"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/mail/imap"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/route"
)

// batch is mail on its way from the inbox to Redis, and then to a folder.
type batch struct {
	*dispatcher
	pending []pending
	// The mails whose jobs and answers Redis has, by folder.
	archived, rejected []imap.Entry
}

// pending is a decision that Redis does not have yet.
type pending struct {
	decision
	source imap.Entry
	entry  queue.Entry
}

const storedAtOnce = 50

// takeBatch deals with the first of entries, as many as make a batch, and returns the rest.
func (d *dispatcher) takeBatch(ctx context.Context, entries []imap.Entry) (rest []imap.Entry, err error) {
	entries, rest = nextBatch(entries)
	if entries, err = d.admit(ctx, entries); len(entries) == 0 {
		return rest, err
	}
	if entries[0].Size > batchBytes {
		defer debug.FreeOSMemory() // else the next large mail is allocated beside this one
	}
	b := &batch{dispatcher: d}
	if err = b.store(ctx, entries); err == nil {
		err = b.move(ctx)
	}
	return rest, err
}

func (b *batch) store(ctx context.Context, entries []imap.Entry) error {
	mails, err := fetch(ctx, b.Settings, b.box, entries)
	if err != nil {
		return err
	}
	decisions, stop := decideAhead(b.Settings, entries, mails)
	defer stop()
	for _, entry := range entries {
		m, found := mails[entry.UID]
		if !found {
			b.hold(entry, unfetched, errors.New("the server did not give it"))
			continue
		}
		next := <-decisions
		err := next.err
		if err == nil {
			err = b.take(ctx, entry, m, next.decision)
		}
		if _, passing := errors.AsType[notYet](err); passing {
			zerolog.Ctx(ctx).Warn().Uint32("uid", entry.UID).Err(err).Msg("left in the inbox")
			b.hold(entry, undecided, err)
			err = b.countFailure(ctx, entry)
		} else if errors.Is(err, queue.ErrFull) {
			b.hold(entry, noRoom, err)
			err = nil
		}
		if err == nil && len(b.pending) >= storedAtOnce {
			err = b.flush(ctx)
		}
		if err != nil {
			return err
		}
	}
	return b.flush(ctx)
}

func (b *batch) take(ctx context.Context, entry imap.Entry, m fetched, d decision) (err error) {
	if d.ref != nil {
		if err := b.hear(ctx, entry, d); !errors.Is(err, engine.ErrStranger) {
			return err
		}
		d = d.to(ignore, notAllowed(d.mail.From))
	}
	next := pending{decision: d, source: entry}
	if next.entry, err = b.entry(ctx, d, m); err == nil {
		b.pending = append(b.pending, next)
	}
	return err
}

// entry is what Redis is to store for a mail that answers no notice.
func (b *batch) entry(ctx context.Context, d decision, m fetched) (queue.Entry, error) {
	mail := d.mail
	ignored := &queue.Ignored{From: mail.From, Subject: excerpt(mail.Subject), Reason: d.reason}
	if d.action == ignore {
		return queue.Entry{Once: "ignored:" + hash(m.raw), Ignored: ignored}, nil
	}
	if d.checked != nil {
		return b.Entry(ctx, engine.Request{
			ID: id(mail), From: mail.From, Subject: mail.Subject, Text: mail.Text, Thread: thread(mail),
			Process: d.process, Files: attachments(mail), Checked: *d.checked,
		})
	}
	event, content := notice.Help, notice.Content{Subject: excerpt(mail.Subject), Thread: thread(mail), Offers: engine.Offers(b.Settings, mail.From)}
	if d.action == reject {
		event, content.Reason = notice.Rejected, d.reason
	}
	ignored.Reason = "past the hourly cap on answers: " + d.reason
	return queue.Entry{Once: "answer:" + id(mail), Notices: engine.Answer(event, mail.From, content), Ignored: ignored}, nil
}

// hear acts on a reply, after the mails before it: one of them may be what it concerns.
func (b *batch) hear(ctx context.Context, entry imap.Entry, d decision) error {
	if err := b.flush(ctx); err != nil {
		return err
	}
	mail := d.mail
	outcome, err := b.Hear(ctx, engine.Reply{
		ID: id(mail), From: mail.From, Subject: excerpt(mail.Subject), Text: mail.Text, Thread: thread(mail), Files: attachments(mail),
		Ref: *d.ref, Arrived: entry.Arrived, Allowed: d.allowed, Unreadable: d.unreadable,
		Request: d.process != nil && !route.IsReply(mail.Subject) && notice.Untagged(mail.Subject) == mail.Subject,
	})
	if errors.Is(err, queue.ErrConflict) || errors.Is(err, queue.ErrNotFound) {
		return notYet{errors.New(err.Error())}
	}
	if err == nil {
		b.archived = append(b.archived, entry)
		zerolog.Ctx(ctx).Info().Str("from", mail.From).Str("job", d.ref.Job).Str("outcome", outcome).Msg(reply)
	}
	return err
}

// flush stores the pending decisions.
func (b *batch) flush(ctx context.Context) error {
	entries := make([]queue.Entry, len(b.pending))
	for i, p := range b.pending {
		entries[i] = p.entry
	}
	outcomes, err := b.Queue.Add(ctx, "dispatch", entries...)
	for i, outcome := range outcomes {
		p := b.pending[i]
		if p.action == reply || p.action == enqueue && outcome != queue.Refused {
			b.archived = append(b.archived, p.source)
		} else {
			b.rejected = append(b.rejected, p.source)
		}
		p.log(ctx, outcome)
	}
	b.pending = nil
	return err
}

func (p pending) log(ctx context.Context, outcome queue.Outcome) {
	line := zerolog.Ctx(ctx).Info().Str("from", p.mail.From).Str("subject", excerpt(p.mail.Subject))
	if p.entry.Job != nil {
		line.Str("job", p.entry.Job.ID)
	}
	if outcome != queue.Added {
		line.Str("outcome", string(outcome))
	}
	line.Str("reason", p.reason).Msg(p.action)
}

func (b *batch) move(ctx context.Context) error {
	if err := b.moveTo(ctx, b.archived, b.Settings.IMAP.Archive); err != nil {
		return err
	}
	return b.moveTo(ctx, b.rejected, b.Settings.IMAP.Rejected)
}

func (b *batch) moveTo(ctx context.Context, entries []imap.Entry, folder string) error {
	if len(entries) == 0 {
		return nil
	}
	uids := make([]uint32, len(entries))
	for i, entry := range entries {
		uids[i] = entry.UID
	}
	if err := b.box.Move(ctx, uids, folder); err != nil {
		return errors.Join(err, b.countFailure(ctx, entries...))
	}
	for _, entry := range entries { // a server may say OK and leave it, which must not make a loop
		b.hold(entry, unmoved, errors.New("the server did not move it"))
	}
	if b.done += len(entries); b.options.Progress != nil {
		b.options.Progress(b.done)
	}
	return nil
}

// excerpt bounds a subject that is stored or logged without a job.
func excerpt(subject string) string {
	const limit = 300
	if runes := []rune(subject); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return subject
}
