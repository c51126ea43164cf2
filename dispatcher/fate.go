package dispatcher

import (
	"context"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// fate is what `mails` shows of a mail. Its id is the same if the mail is read again before it has left the inbox.
func (d decision) fate(m fetched) queue.Mail {
	return queue.Mail{
		ID:      queue.IDOf([]byte(d.mailbox.Key() + " " + m.source.ID + " " + d.mailID)),
		Mailbox: d.mailbox.Name, From: excerpt(d.mail.From), Name: excerpt(d.mail.FromName), Subject: d.shownSubject(),
		MessageID: excerpt(d.mail.MessageID), Action: d.action, Reason: clip.Characters(d.reason, 1000),
	}
}

// fateOfReply is the fate of a mail that a job has heard.
func (d decision) fateOfReply(m fetched, outcome string) queue.Mail {
	fate := d.fate(m)
	fate.Action = reply
	fate.Reason = clip.Characters(outcome, 1000)
	fate.Job = d.ref.Job
	return fate
}

// fateAfter is the fate of a mail once Redis has said what came of it.
func (p pending) fateAfter(outcome queue.Outcome) queue.Mail {
	fate := p.fate(p.fetched)
	fate.Once = p.entry.Once
	if p.process != nil {
		fate.Process = p.process.Name
	}
	if p.entry.Job != nil {
		fate.Job = p.entry.Job.ID
	}
	unanswered := len(p.entry.Notices) == 0 || outcome == queue.Capped
	switch {
	case outcome == queue.Duplicate && p.action != ignore:
		fate.Reason = catalog.MailReadBefore.EN
	case outcome == queue.Refused && p.action == enqueue:
		fate.Action = reject
		fate.Reason = catalog.MailRepeats.EN
	case p.entry.Job == nil && p.action != ignore && unanswered:
		fate.Reason = clip.Characters(p.entry.Ignored.Reason, 1000)
	}
	return fate
}

// noteFates lists what became of the mails so far, before any of them leaves the inbox.
func (b *batch) noteFates(ctx context.Context) error {
	err := b.Queue.NoteMails(ctx, b.fates...)
	b.fates = nil
	return err
}

// shownSubject is the subject for logs and lists. That of an approver's automatic reply has their token.
func (d decision) shownSubject() string { return excerpt(notice.WithoutToken(d.mail.Subject)) }
