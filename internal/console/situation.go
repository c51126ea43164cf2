package console

import (
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// situation is the top of a job's page: what happened, or what the job waits for.
type situation struct {
	// Tone is the state whose colour it has.
	Tone   queue.State
	Title  catalog.Text
	Since  time.Time
	Reason catalog.Text
	// LogEnd has the last lines that a failed step logged, where its cause usually is.
	LogEnd string
	Notes  []catalog.Text
	// Alarms are about notices that did not arrive.
	Alarms []catalog.Text
}

func (s *situation) note(text catalog.Text) { s.Notes = append(s.Notes, text) }

func (v *visit) situationOf(j office.Job, deliveries []office.Delivery) (s situation, err error) {
	s = situation{Tone: j.State, Since: j.Updated, Reason: j.Why(), Alarms: alarms(deliveries)}
	step := stepTitle(j, j.Step)
	switch j.State {
	case queue.Queued:
		err = v.explainQueued(j, &s)
	case queue.Running:
		s.Title = say("Running step %s", step)
	case queue.Delayed:
		s.Title = say("Step %s will be tried again later", step)
		s.LogEnd = logEnd(j.Log)
	case queue.Waiting:
		v.explainWaiting(j, &s)
	case queue.Failed:
		explainFailed(j, &s)
	default:
		v.explainEnded(j, &s)
	}
	if j.Purged {
		s.note(say("Only the records still have this job, so it cannot be changed."))
	}
	return s, err
}

func (v *visit) explainQueued(j office.Job, s *situation) error {
	holdup, err := v.office.HoldupOf(v.ctx, j)
	now := v.Settings.Now()
	switch {
	case j.Spec == nil:
		s.Title = say("Its process is not in the settings")
		s.Tone = queue.Failed
	case holdup.Paused != "":
		s.Title = say("Held, because its queue is paused")
		s.Tone = queue.Delayed
		s.note(pausedBy(holdup.Paused))
	case !j.Spec.Calendar.Open(now):
		s.Title = say("Closed until %s", minute(v.Settings, j.Spec.Calendar.Next(now)))
	case holdup.Unserved:
		s.Title = say("No worker is serving its queue")
		s.Tone = queue.Delayed
	default:
		s.Title = say("Waiting for its turn")
	}
	if j.Tag != "" {
		s.note(say("It needs a worker with the tag %s.", j.Tag))
	}
	if j.Licence != "" {
		s.note(say("It needs a free licence of %s.", j.Licence))
	}
	return err
}

func (v *visit) explainWaiting(j office.Job, s *situation) {
	s.Since = j.WaitingSince()
	switch ask := j.Progress.Ask; {
	case ask != nil:
		s.Title = say("Waiting for approval by %s", catalog.List(ask.Pending()))
		if j.WaitsFor == queue.ForTask {
			s.Title = say("Waiting for %s to do a task", catalog.List(ask.Pending()))
		}
		if ask.Need > 1 {
			s.note(say("Approvals so far: %d of %d.", len(ask.Votes), ask.Need))
		}
		s.note(say("It expires at %s.", minute(v.Settings, ask.Expires)))
	case j.WaitsFor == queue.ForTime:
		s.Title = say("Waiting until %s", minute(v.Settings, j.Progress.Until))
	case j.WaitsFor == queue.ForChild:
		s.Title = say("Waiting for its child job")
	case j.WaitsFor == queue.ForPeople:
		s.Title = say("Waiting for the people file to be fixed")
		s.Tone = queue.Delayed
	default:
		s.Title = say("Waiting for its rows")
	}
	for _, question := range j.Progress.Questions {
		if question.AnsweredAt.IsZero() && question.Step == j.Step {
			s.note(say("%s has asked a question, which has not been answered.", question.By))
		}
	}
}

func explainFailed(j office.Job, s *situation) {
	s.Title = say("Failed at step %s", stepTitle(j, j.Step))
	s.LogEnd = logEnd(j.Log)
	switch {
	case failedAtRows(j):
		s.Reason = rowCounts(j.Rows)
		if j.Rows.Unknown > 0 {
			s.note(say("Rows whose outcome is unknown: %d. They may have done their work.", j.Rows.Unknown))
		}
	case j.Failure == queue.Unknown:
		s.note(say("The outcome is unknown: the step may have done its work."))
	case j.Failure == queue.NotStarted:
		s.note(say("The step did not run."))
	}
}

func (v *visit) explainEnded(j office.Job, s *situation) {
	s.Since = time.Time{}
	ended := minute(v.Settings, j.Ended)
	switch {
	case j.State == queue.Rejected:
		s.Title = say("Rejected at %s", ended)
	case j.State == queue.Cancelled:
		s.Title = say("Cancelled at %s", ended)
	case j.Rows != nil && j.Rows.Failed > 0:
		s.Title = say("Completed at %s, without its failed rows", ended)
		s.Tone = queue.Delayed
	default:
		s.Title = say("Completed at %s", ended)
	}
	if j.Rows != nil {
		s.note(rowCounts(j.Rows))
	}
}

// logEnd returns the last lines of a log.
func logEnd(log string) string {
	const lines, bytes = 5, 600
	all := strings.Split(strings.TrimSpace(log), "\n")
	return clip.Tail(strings.Join(all[max(len(all)-lines, 0):], "\n"), bytes)
}

func alarms(deliveries []office.Delivery) (said []catalog.Text) {
	for _, d := range deliveries {
		switch d.Fate {
		case office.Dropped:
			said = append(said, say("The request to %s was dropped, so they have not been asked. Reassign it to send a new one.", d.To))
		case office.Dead:
			said = append(said, say("The notice “%s” did not reach %s: %s", eventName(d.Event), d.To, brief(d.Error)))
		}
	}
	return said
}
