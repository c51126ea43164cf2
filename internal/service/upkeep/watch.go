package upkeep

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

const remindedJobs = 20

// watch alerts the lasting faults that have begun or cleared.
func (k *Keeper) watch(ctx context.Context) error {
	status, err := k.q.Status(ctx)
	if err != nil {
		return err
	}
	if own, hasRun := status.Stages[k.stage]; hasRun && own.Error == "" { // it is running, however long it had stopped
		own.Worked = status.Now
		status.Stages[k.stage] = own
	}
	watched := []string{alert.Stopped, alert.Unserved, alert.Backlog, alert.Outbox}
	present := map[string]bool{}
	for _, problem := range alert.Problems(k.s, status) {
		present[problem.Name()] = true
		if _, known := status.Faults[problem.Name()]; !known && slices.Contains(watched, problem.Kind) {
			if err := alert.Raise(ctx, k.s, k.q, problem); err != nil {
				return err
			}
		}
	}
	for name := range status.Faults {
		kind, _, _ := strings.Cut(name, ":")
		hidden := present[alert.Stopped+":work"] && (kind == alert.Unserved || kind == alert.Backlog)
		if !present[name] && !hidden && slices.Contains(watched, kind) {
			if err := alert.Clear(ctx, k.s, k.q, name); err != nil {
				return err
			}
		}
	}
	return k.remind(ctx, status)
}

// remind lists the failed jobs once each working day, when one has been unsettled for a day.
func (k *Keeper) remind(ctx context.Context, status *queue.Status) error {
	if status.OldestFailed.IsZero() || status.Now.Sub(status.OldestFailed) < 24*time.Hour || !k.s.Calendar.Open(status.Now) {
		return nil
	}
	once := "reminder:" + status.Now.In(k.s.Zone).Format(time.DateOnly)
	if reminded, err := k.q.Seen(ctx, once); reminded || err != nil {
		return err
	}
	jobs, _, err := k.q.Jobs(ctx, queue.Filter{State: queue.Failed, Limit: remindedJobs})
	if err != nil {
		return err
	}
	total := 0
	for _, process := range status.Processes {
		total += process.Jobs[queue.Failed]
	}
	var lines []string
	for _, job := range jobs {
		lines = append(lines, job.ID+"  "+job.Process+" / "+job.Step+"  "+job.From+"  "+job.Reason)
	}
	alarm := notice.Alarm{
		Subject:  catalog.UnsettledTitle.With(total),
		Text:     catalog.UnsettledText.With(strings.Join(lines, "\n")),
		Remedies: []notice.Remedy{{Command: "mailrun jobs --state failed"}},
	}
	_, err = k.q.Add(ctx, engine.System, queue.Entry{Once: once, Notices: alarm.Notices(k.s, "")})
	return err
}
