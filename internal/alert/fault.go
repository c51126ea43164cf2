package alert

import (
	"context"
	"strings"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Raise alerts a lasting fault, unless it is known already.
func Raise(ctx context.Context, s *settings.Settings, q *queue.Queue, p Problem) error {
	alarm := notice.Alarm{Subject: title(p.Name()), Text: p.Text, Remedies: []notice.Remedy{{Command: p.Fix}}}
	news, err := setFault(ctx, s, q, p.Name(), p.Text.In(s.Language), alarm)
	if news {
		zerolog.Ctx(ctx).Warn().Str("fault", p.Name()).Msg(p.Text.EN)
	}
	return err
}

// Clear says that a lasting fault is over, if there was one.
func Clear(ctx context.Context, s *settings.Settings, q *queue.Queue, name string) error {
	alarm := notice.Alarm{Kind: notice.Cleared, Subject: catalog.ClearedTitle.With(title(name)), Text: catalog.ClearedText}
	_, err := setFault(ctx, s, q, name, "", alarm)
	return err
}

// setFault words the alarm only if it is news. Stages call this at every tick, and wording reads the people file.
func setFault(ctx context.Context, s *settings.Settings, q *queue.Queue, name, text string, alarm notice.Alarm) (news bool, err error) {
	if news, err := q.FaultUnlessNews(ctx, name, text); !news {
		return false, err
	}
	return q.Fault(ctx, name, text, alarm.Notices(s, ""))
}

func title(name string) catalog.Text {
	switch kind, of, _ := strings.Cut(name, ":"); kind {
	case Stopped:
		return catalog.StageStoppedTitle.With(of)
	case Unserved:
		if process, tag, tagged := strings.Cut(of, ":"); tagged {
			return catalog.TagUnservedTitle.With(process, tag)
		}
		return catalog.ProcessUnservedTitle.With(of)
	case Backlog:
		return catalog.BacklogTitle.With(of)
	case Outbox:
		return catalog.OutboxTitle
	case Records:
		return catalog.RecordsDelayed
	case Reconcile:
		return catalog.RedisBehind
	case People:
		return catalog.PeopleFileTitle
	case Gone:
		return catalog.ProcessGoneTitle.With(of)
	case Mailbox:
		return catalog.MailboxTrouble.With(of)
	default:
		return catalog.InboxTitle.With(of)
	}
}
