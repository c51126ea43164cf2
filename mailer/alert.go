package mailer

import (
	"errors"
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// alerts tell of a dead notice: once for a job and recipient or, without a job, once an hour for a recipient.
func alerts(s *settings.Settings, n queue.Notice, cause error) []queue.Notice {
	all := deadAlert(s.Language, n, cause).Alert(s, n.Job)
	if n.Event == notice.Alert { // a mail about it might die in turn, and so on for ever
		all = slices.DeleteFunc(all, func(alert queue.Notice) bool { return alert.To != queue.AlertCommand })
	}
	for i := range all {
		about := "dead:" + n.Job + ":" + n.To + ":" + all[i].To
		if n.Job != "" {
			all[i].Once = about
		} else {
			all[i].Caps = map[string]int{about: 1}
		}
	}
	return all
}

func deadAlert(language string, n queue.Notice, cause error) notice.Content {
	say := func(en, ja string, args ...any) string { return catalog.New(en, ja, args...).In(language) }
	reason := cause.Error()
	if worded, ok := errors.AsType[catalog.Text](cause); ok {
		reason = worded.In(language)
	}
	c, _ := notice.Decode(n) // only to name it, and its content may be the trouble
	text := say(`The "%s" notice to %s was not sent, and is kept as dead. Others to that address may be too.`,
		"%[2]s 宛ての通知（%[1]s）を送信できなかったため、送信不能として保管しています。同じ宛先のほかの通知も送信できていない可能性があります。", n.Event, n.To)
	if c.Subject != "" {
		text += "\n" + say("Subject: %s", "件名: %s", c.Subject)
	}
	return notice.Content{
		Subject: say("A mail to %s could not be delivered", "%s 宛てのメールを送信できませんでした", n.To),
		Text:    text + "\n" + say("Cause: %s", "原因: %s", reason),
		Process: c.Process,
		Fixes: []notice.Fix{
			{When: say("To see every dead notice", "送信不能の通知を一覧するには"), Command: "mailrun outbox --dead"},
			{When: say("Once the cause is fixed, to send them", "原因を解消したあと再送するには"), Command: "mailrun outbox retry"},
			{When: say("To give up on this one", "この通知を破棄するには"), Command: "mailrun outbox drop " + n.ID},
		},
	}
}
