package dispatcher

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/settings"
)

// mayAnswer reports whether the sender of a mail that makes no job may be written to.
func (d decision) mayAnswer(s *settings.Settings) (bool, error) {
	taken := d.process != nil && !d.closed
	if d.automatic != "" || taken && len(d.process.ReportTo) > 0 || isSilent(d.mailbox) {
		return false, nil
	}
	return s.MayWrite(d.mailbox.Name, d.mail.From)
}

// isSilent reports whether a mailbox only takes mail in, by match, for processes that write to no sender.
func isSilent(box *settings.Mailbox) bool {
	writesToSender := func(p *settings.Process) bool { return len(p.ReportTo) == 0 }
	return !box.HasOffers() && !slices.ContainsFunc(box.Processes, writesToSender)
}

// tellUnanswered lists for the admins the refused mail that nobody has heard of, unless they have had a list today.
func (r *reader) tellUnanswered(ctx context.Context) error {
	count, latest, err := r.Queue.Unanswered(ctx)
	if err != nil || count == 0 {
		return err
	}
	once := "unanswered:" + today(r.Settings)
	if told, err := r.Queue.Seen(ctx, once); told || err != nil {
		return err
	}
	lines := make([]string, len(latest))
	for i, mail := range latest {
		lines[i] = fmt.Sprintf("%s  %s\n    %s", mail.From, mail.Subject, strings.ReplaceAll(mail.Reason, "\n", "\n    "))
	}
	alarm := notice.Alarm{
		Subject:  catalog.UnansweredTitle.With(count),
		Text:     catalog.UnansweredText.With(strings.Join(lines, "\n")),
		Remedies: []notice.Remedy{{Command: "mailrun ignored"}},
	}
	return r.Queue.TellUnanswered(ctx, once, count, alarm.Notices(r.Settings, ""))
}

func today(s *settings.Settings) string { return s.Now().In(s.Zone).Format(time.DateOnly) }
