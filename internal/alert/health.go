// Package alert judges from the status what needs a person. `status --check`, the console and alerts all use it.
package alert

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/settings/hours"
)

// The kinds of problem. Failed jobs, dead notices and paused queues are alerted as they happen.
const (
	Failed = "failed"
	Dead   = "dead"
	Paused = "paused"
	// The upkeep alerts these when they begin and when they clear.
	Stopped  = "stopped"
	Unserved = "unserved"
	Backlog  = "backlog"
	Outbox   = "outbox"
	// Inbox problems are found and alerted by dispatch.
	Inbox = "inbox"
	// Mailbox problems are found and alerted by dispatch and send, when one of several mailboxes keeps failing.
	Mailbox = "mailbox"
	// Records and Reconcile are found and alerted by send: the records cannot be written, or know more than Redis.
	Records   = "records"
	Reconcile = "reconcile"
	// Memory is not alerted: dispatch says so when mail has to wait for room.
	Memory = "memory"
)

// Problem is something that needs a person.
type Problem struct {
	Kind string
	// Of is the stage or process concerned, if any.
	Of   string
	Text catalog.Text
	// Fix is the command to start with.
	Fix string
}

// Name identifies a lasting fault.
func (p Problem) Name() string { return strings.TrimSuffix(p.Kind+":"+p.Of, ":") }

// Problems lists what needs a person now.
func Problems(s *settings.Settings, status *queue.Status) []Problem {
	problems := stopped(s, status)
	workStopped := slices.ContainsFunc(problems, func(p Problem) bool { return p.Of == "work" })
	for _, process := range status.Processes {
		if n := process.Jobs[queue.Failed]; n > 0 {
			problems = append(problems, Problem{Failed, process.Name,
				catalog.FailedJobs.With(s.TitleOf(process.Name), n), "mailrun jobs --state failed --process " + process.Name})
		}
		if strings.HasPrefix(process.Paused, "after ") {
			problems = append(problems, Problem{Paused, process.Name,
				catalog.PausedItself.With(s.TitleOf(process.Name)), "mailrun resume " + process.Name})
		}
		if !workStopped {
			problems = append(problems, queued(s, status, process)...)
		}
	}
	return slices.Concat(problems, gone(s, status), outbox(s, status), inbox(status), records(status), NearlyFull(s, status.Memory))
}

func stopped(s *settings.Settings, status *queue.Status) (problems []Problem) {
	for _, name := range queue.Stages() {
		stage, hasRun := status.Stages[name]
		if !hasRun || s.Calendar.Between(stage.Worked, status.Now) <= s.Alerts.StageAfter.Duration {
			continue
		}
		text := catalog.StageNotRun.With(name, clock(s, stage.Ran), stage.Host)
		if stage.Error != "" {
			text = catalog.StageFailing.With(name, clock(s, stage.Worked), stage.Host, stage.Error)
		}
		problems = append(problems, Problem{Stopped, name, text, "mailrun check"})
	}
	return problems
}

func calendarOf(s *settings.Settings, process string) hours.Calendar {
	if p := s.Process(process); p != nil {
		return p.Calendar
	}
	return s.Calendar
}

func outbox(s *settings.Settings, status *queue.Status) (problems []Problem) {
	if status.Dead > 0 {
		problems = append(problems, Problem{Dead, "", catalog.DeadNotices.With(status.Dead), "mailrun outbox --dead"})
	}
	if oldest := status.OldestNotice; !oldest.IsZero() && s.Calendar.Between(oldest, status.Now) > s.Alerts.BacklogAfter.Duration {
		problems = append(problems, Problem{Outbox, "", catalog.NoticeUnsent.With(clock(s, oldest)), "mailrun outbox"})
	}
	return problems
}

func inbox(status *queue.Status) (problems []Problem) {
	for _, name := range slices.Sorted(maps.Keys(status.Faults)) {
		if kind, of, _ := strings.Cut(name, ":"); kind == Inbox || kind == Mailbox || kind == People {
			problems = append(problems, Problem{kind, of, catalog.Plain(status.Faults[name]), "mailrun check"})
		}
	}
	return problems
}

// nearlyFull is a percentage of maxmemory. It leaves time to act before mail has to wait, at 80.
const nearlyFull = 70

// NearlyFull returns a problem if Redis is close to its maxmemory.
func NearlyFull(s *settings.Settings, memory queue.Memory) []Problem {
	if memory.Percent() < nearlyFull {
		return nil
	}
	text := catalog.RedisNearlyFull.With(memory.Percent(), memory.Limit>>20)
	if s.Records == nil {
		text = catalog.JoinWith([]catalog.Text{text, catalog.RecordsFreeRedis}, catalog.Plain(" "))
	}
	return []Problem{{Memory, "", text, "mailrun check"}}
}

func records(status *queue.Status) (problems []Problem) {
	if text, present := status.Faults[Records]; present {
		problems = append(problems, Problem{Records, "", catalog.Plain(text), "mailrun check"})
	}
	if text, present := status.Faults[Reconcile]; present {
		problems = append(problems, Problem{Reconcile, "", catalog.Plain(text), "mailrun reconcile"})
	}
	return problems
}

func clock(s *settings.Settings, t time.Time) string {
	return t.In(s.Zone).Format("2006-01-02 15:04 MST")
}
