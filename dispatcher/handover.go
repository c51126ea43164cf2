package dispatcher

import (
	"context"
	"errors"
	"slices"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// pending is a decision that Redis does not have yet.
type pending struct {
	decision
	fetched fetched
	entry   queue.Entry
}

// take hands one decision to the engine. The mail ends up pending, archived, rejected, left or put off.
func (b *batch) take(ctx context.Context, m fetched, d decision) (err error) {
	if d.ref != nil {
		if err := b.hear(ctx, m, d); !errors.Is(err, engine.ErrStranger) {
			return err
		}
		if b.mailbox.Leaves() {
			b.leave(m)
			return nil
		}
		d = d.to(ignore, notAllowed(d.mail.From))
	}
	next := pending{decision: d, fetched: m}
	switch {
	case d.action == ignore:
		next.entry = queue.Entry{Once: "ignored:" + b.mailbox.Key() + queue.IDOf(m.raw), Ignored: d.ignored(d.reason, d.missed)}
	case d.checked == nil:
		next.entry, err = b.answer(d)
	default:
		if waits, err := b.waitsForQuota(ctx, m, d); waits || err != nil {
			return err
		}
		next.entry, err = b.request(ctx, m, d)
	}
	if err == nil {
		b.pending = append(b.pending, next)
	}
	return err
}

// ignored is the line for a mail that gets no answer. With tellAdmins, they hear of it.
func (d decision) ignored(reason string, tellAdmins bool) *queue.Ignored {
	if !d.mailbox.IsMain() {
		reason = "mailbox " + d.mailbox.Name + ": " + reason
	}
	return &queue.Ignored{From: d.mail.From, Subject: d.shownSubject(), Reason: reason, Unanswered: tellAdmins}
}

// request is what Redis is to store for a mail that makes a job.
func (b *batch) request(ctx context.Context, m fetched, d decision) (queue.Entry, error) {
	mail := d.mail
	echo, err := b.isEcho(ctx, d)
	if err != nil {
		return queue.Entry{}, err
	}
	automatic := echo || d.automatic != ""
	entry, err := b.Entry(ctx, engine.Request{
		ID: d.jobID(), Process: d.process, Files: attachments(mail), Checked: *d.checked,
		From: mail.From, FromName: mail.FromName, Subject: mail.Subject, Text: mail.Text, Thread: thread(mail),
		Mailbox: b.mailbox.Key(), To: mail.To, Cc: mail.Cc, ForwardedFrom: mail.ForwardedFrom, Arrived: m.source.Arrived,
		Automatic: automatic,
	})
	if automatic && d.action == reject && len(d.process.ReportTo) == 0 {
		// A system that has gone wrong sends many such mails. They go on the daily list, in place of an alert for each.
		entry.Notices = nil
		entry.Ignored = d.ignored("job "+d.jobID()+" was rejected: "+d.reason, true)
	}
	return entry, err
}

// answer is what Redis is to store for a mail that asks for help, or is refused without a job.
func (b *batch) answer(d decision) (queue.Entry, error) {
	mail := d.mail
	entry := queue.Entry{Once: "answer:" + d.jobID()}
	if may, err := d.mayAnswer(b.Settings); !may {
		entry.Ignored = d.ignored("its sender may not be answered: "+d.reason, true)
		return entry, err
	}
	event := notice.Help
	content := notice.Content{Subject: excerpt(mail.Subject), Thread: thread(mail), Offers: engine.Offers(b.Settings, b.mailbox.Name, mail.From)}
	content.Name, content.Language = b.Settings.Reader(mail.From, nil)
	if d.action == reject {
		event = notice.Rejected
		content.Reason = d.refusal.In(content.Language)
	}
	entry.Notices = engine.Answer(event, mail.From, content)
	entry.Notices[0].Mailbox = b.mailbox.Key()
	entry.Ignored = d.ignored("past the hourly cap on answers: "+d.reason, false)
	return entry, nil
}

// hear acts on a reply, after the mails before it: one of them may be what it concerns.
func (b *batch) hear(ctx context.Context, m fetched, d decision) error {
	if err := b.flush(ctx); err != nil {
		return err
	}
	mail := d.mail
	outcome, err := b.hearWithin(ctx, d, engine.Reply{
		ID: d.mailID, From: mail.From, Subject: excerpt(mail.Subject), Text: mail.Text, Thread: thread(mail), Files: attachments(mail),
		Written: mail.Written, FromName: mail.FromName, Mailbox: b.mailbox.Key(),
		Wanted: slices.ContainsFunc(mail.Files, isAttached) && d.firstFit(b.Settings) != nil,
		Ref:    *d.ref, Arrived: m.source.Arrived, Allowed: d.allowed, Unreadable: d.unreadable.In(b.Settings.Language),
		Request: d.process != nil && !route.IsReply(mail.Subject) && notice.Untagged(mail.Subject) == mail.Subject,
	})
	if errors.Is(err, queue.ErrConflict) || errors.Is(err, queue.ErrNotFound) {
		return notYet{errors.New(err.Error())}
	}
	if err == nil {
		b.archived = append(b.archived, m.source)
		b.fates = append(b.fates, d.fateOfReply(m, outcome))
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
	outcomes, err := b.Add(ctx, stage, entries...)
	for i, outcome := range outcomes {
		p := b.pending[i]
		if p.action == reply && len(p.entry.Notices) > 0 || p.action == enqueue && outcome != queue.Refused {
			b.archived = append(b.archived, p.fetched.source)
		} else {
			b.rejected = append(b.rejected, p.fetched.source)
		}
		b.fates = append(b.fates, p.fateAfter(outcome))
		p.log(ctx, outcome)
	}
	b.pending = b.pending[:0]
	return err
}

func (p pending) log(ctx context.Context, outcome queue.Outcome) {
	line := zerolog.Ctx(ctx).Info().Str("from", p.mail.From).Str("subject", p.shownSubject())
	if p.entry.Job != nil {
		line.Str("job", p.entry.Job.ID)
	}
	if outcome != queue.Added {
		line.Str("outcome", string(outcome))
	}
	line.Str("reason", p.reason).Msg(p.action)
}

// excerpt bounds a subject that is stored or logged without a job.
func excerpt(subject string) string { return clip.Characters(subject, 300) }
