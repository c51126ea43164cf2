// Package alert judges from the status what needs a person. `status --check`, the console and alerts all use it.
package alert

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/notice"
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

// Stages lists the stages in the order that a mail passes them.
func Stages() []string { return []string{"dispatch", "work", "send"} }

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
				catalog.New("Failed jobs of %s: %d.", "%s の失敗したジョブ: %d 件", process.Name, n), "mailrun jobs --state failed --process " + process.Name})
		}
		if strings.HasPrefix(process.Paused, "after ") {
			problems = append(problems, Problem{Paused, process.Name,
				catalog.New("The queue of %[1]s was paused %[2]s.", "%[1]s のキューは、失敗が続いたため一時停止しています。", process.Name, process.Paused), "mailrun resume " + process.Name})
		}
		if !workStopped {
			problems = append(problems, queued(s, status, process)...)
		}
	}
	return slices.Concat(problems, gone(s, status), outbox(s, status), inbox(status), records(status), NearlyFull(s, status.Memory))
}

func stopped(s *settings.Settings, status *queue.Status) (problems []Problem) {
	for _, name := range Stages() {
		stage, hasRun := status.Stages[name]
		if !hasRun || s.Calendar.Between(stage.Worked, status.Now) <= s.Alerts.StageAfter.Duration {
			continue
		}
		text := catalog.New("The %s stage has not run since %s, on %s.", "%s が %s から実行されていません（ホスト: %s）。", name, clock(s, stage.Ran), stage.Host)
		if stage.Error != "" {
			text = catalog.New("The %s stage has not worked since %s. Its last error, on %s: %s", "%s が %s から正常に動作していません。ホスト %s での最後のエラー: %s",
				name, clock(s, stage.Worked), stage.Host, stage.Error)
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
		problems = append(problems, Problem{Dead, "", catalog.New("Notices that could not be delivered: %d.", "配信できなかった通知: %d 件", status.Dead), "mailrun outbox --dead"})
	}
	if oldest := status.OldestNotice; !oldest.IsZero() && s.Calendar.Between(oldest, status.Now) > s.Alerts.BacklogAfter.Duration {
		problems = append(problems, Problem{Outbox, "", catalog.New("A notice has been unsent since %s.", "%s から未送信の通知があります。", clock(s, oldest)), "mailrun outbox"})
	}
	return problems
}

func inbox(status *queue.Status) (problems []Problem) {
	for _, name := range slices.Sorted(maps.Keys(status.Faults)) {
		if kind, of, _ := strings.Cut(name, ":"); kind == Inbox || kind == Mailbox || kind == People {
			text := status.Faults[name]
			problems = append(problems, Problem{kind, of, catalog.Text{EN: text, JA: text}, "mailrun check"})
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

// Raise alerts a lasting fault, unless it is known already.
func Raise(ctx context.Context, s *settings.Settings, q *queue.Queue, p Problem) error {
	text := p.Text.In(s.Language)
	alert := notice.Content{Subject: title(p.Name()).In(s.Language), Text: text, Fixes: []notice.Fix{{Command: p.Fix}}}
	news, err := q.Fault(ctx, p.Name(), text, alert.Alert(s, ""))
	if news {
		zerolog.Ctx(ctx).Warn().Str("fault", p.Name()).Msg(p.Text.EN)
	}
	return err
}

// Clear says that a lasting fault is over, if there was one.
func Clear(ctx context.Context, s *settings.Settings, q *queue.Queue, name string) error {
	_, err := q.Fault(ctx, name, "", notice.Content{
		Kind: notice.Cleared, Subject: catalog.New("Cleared: %s", "復旧: %s", title(name)).In(s.Language),
		Text: catalog.New("This is no longer so, and nothing needs to be done.", "この問題は解消しました。ご対応は不要です。").In(s.Language),
	}.Alert(s, ""))
	return err
}

func title(name string) catalog.Text {
	switch kind, of, _ := strings.Cut(name, ":"); kind {
	case Stopped:
		return catalog.New("The %s stage has stopped", "%s が停止しています", of)
	case Unserved:
		if process, tag, tagged := strings.Cut(of, ":"); tagged {
			return catalog.TagUnservedTitle.With(process, tag)
		}
		return catalog.New("No worker serves %s", "%s を担当するワーカーがありません", of)
	case Backlog:
		return catalog.New("The queue of %s is falling behind", "%s のキューが滞留しています", of)
	case Outbox:
		return catalog.New("Notices are not going out", "通知の送信が滞っています")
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
		return catalog.New("Mail is left in the inbox (%s)", "受信トレイに未処理のメールがあります（%s）", of)
	}
}
