package alert

import (
	"errors"
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Undelivered returns the alerts that tell of a dead notice: once for a job and recipient or, without a job, once
// an hour for a recipient.
func Undelivered(s *settings.Settings, n queue.Notice, cause error) []queue.Notice {
	alerts := undelivered(n, cause).Notices(s, n.Job)
	if n.Event == notice.Alert { // A mail about it might die in turn, and so on for ever.
		alerts = slices.DeleteFunc(alerts, func(alert queue.Notice) bool { return alert.To != queue.AlertCommand })
	}
	for i := range alerts {
		about := "dead:" + n.Job + ":" + n.To + ":" + alerts[i].To
		if n.Job != "" {
			alerts[i].Once = about
		} else {
			alerts[i].Caps = map[string]int{about: 1}
		}
	}
	return alerts
}

func undelivered(n queue.Notice, cause error) notice.Alarm {
	reason, worded := errors.AsType[catalog.Text](cause)
	if !worded {
		reason = catalog.Plain(cause.Error())
	}
	c, _ := notice.Decode(n) // It is only to be named, and its content may be the trouble.
	lines := []catalog.Text{catalog.DeadText.With(n.Event, n.To)}
	if c.Subject != "" {
		lines = append(lines, catalog.DeadSubject.With(c.Subject))
	}
	alarm := notice.Alarm{
		Subject: catalog.DeadTitle.With(n.To),
		Text:    catalog.Join(append(lines, catalog.DeadCause.With(reason))),
		Process: c.Process,
		Remedies: []notice.Remedy{
			{When: catalog.DeadList, Command: "mailrun outbox --dead"},
			{When: catalog.DeadRetry, Command: "mailrun outbox retry"},
			{When: catalog.DeadDrop, Command: "mailrun outbox drop " + n.ID},
		},
	}
	if n.Event == notice.Approval || n.Event == notice.Task {
		alarm.Remedies = append(alarm.Remedies, notice.Remedy{When: catalog.ToAskSomeoneElse, Command: "mailrun reassign " + n.Job + " ADDRESS"})
	}
	return alarm
}
