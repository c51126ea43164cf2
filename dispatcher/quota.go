package dispatcher

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

// likeMailsPerHour is how many mails with the same words are answered before their sender is taken for a machine.
const likeMailsPerHour = 10

// waitsForQuota counts a request against senders.per_hour. It puts off one that is past the limit, and reports so.
func (b *batch) waitsForQuota(ctx context.Context, m fetched, d decision) (bool, error) {
	limit := int(b.mailbox.Senders.PerHour)
	if limit == 0 {
		return false, nil
	}
	sender := d.mail.From
	now := b.Settings.Now()
	if !b.overQuota[sender].After(now) {
		wait, err := b.stored.Spend(ctx, sender, d.jobID(), limit, now)
		if err != nil || wait == 0 {
			return false, err
		}
		if err := b.alertFlood(ctx, sender); err != nil {
			return false, err
		}
		b.overQuota[sender] = now.Add(wait)
	}
	b.putOff(m.source, b.overQuota[sender])
	return true, nil
}

// alertFlood tells the admins of one sender at most once a day.
func (b *batch) alertFlood(ctx context.Context, sender string) error {
	alarm := notice.Alarm{
		Subject: catalog.FloodTitle.With(sender),
		Text:    catalog.FloodText.With(sender, b.mailbox.Name, b.mailbox.Senders.PerHour),
	}
	once := strings.Join([]string{"flood", b.mailbox.Name, queue.IDOf([]byte(sender)), today(b.Settings)}, ":")
	_, err := b.Queue.Add(ctx, stage, queue.Entry{Once: once, Notices: alarm.Notices(b.Settings, "")})
	return err
}

// withoutFlood puts off, by their headers alone, further mails from senders who are known to be past their limit.
// Otherwise the whole of a flood would be downloaded again each hour.
func (b *batch) withoutFlood(ctx context.Context, entries []mail.Entry) ([]mail.Entry, error) {
	now := b.Settings.Now()
	for sender, until := range b.overQuota {
		if !until.After(now) {
			delete(b.overQuota, sender)
		}
	}
	if len(b.overQuota) == 0 {
		return entries, nil
	}
	waits := map[string]time.Time{}
	err := b.inbox.Headers(ctx, ids(entries), func(id string, header []byte) error {
		read, _ := parse.ReadHeader(header, b.mailbox.Reading.Encoding) // What could be read must do.
		if _, answers := notice.Find(read.Subject, read.Thread); !answers {
			waits[id] = b.overQuota[read.From]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(entry mail.Entry) bool {
		until := waits[entry.ID]
		if !until.IsZero() {
			b.putOff(entry, until)
		}
		return !until.IsZero()
	}), nil
}

// isEcho spots a responder that bears no sign of being one, and whose answers to notices fit a match. Each would
// start a job, whose notices it would answer again. It sends no files and says the same each time, but for numbers.
func (b *batch) isEcho(ctx context.Context, d decision) (bool, error) {
	if !d.byMatch || d.automatic != "" || len(d.process.ReportTo) > 0 || slices.ContainsFunc(d.mail.Files, isAttached) {
		return false, nil
	}
	words := strings.FieldsFunc(d.mail.Subject+"\n"+d.mail.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = slices.DeleteFunc(words, func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) })
	likeness := queue.IDOf([]byte(d.mail.From + " " + strings.Join(words, " ")))
	wait, err := b.stored.Spend(ctx, likeness, d.jobID(), likeMailsPerHour, b.Settings.Now())
	return wait > 0, err
}

func isAttached(file parse.File) bool { return !file.Embedded }
