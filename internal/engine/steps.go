package engine

import (
	"fmt"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

const (
	logLimit    = 64 << 10
	longestWait = 24 * time.Hour
)

// Plan takes a running job as far as it goes without running anything. It returns the step to run, which for a
// request may be its first per_row step, or nil once the job is completed, failed or waiting for an approver.
// params are what a `when` is judged on.
func (j *Job) Plan(params map[string]string) *settings.Step {
	if j.damaged != nil {
		j.Fail(queue.NotStarted, j.damaged.Error())
		return nil
	}
	if p := &j.Progress; !j.IsRow() && len(p.Done)+len(p.Tries) == 0 && j.Spec.Step(p.Next) != nil {
		p.Next = j.Spec.Steps[0].Name // a step may have been put in front since the mail came
	}
	for j.advance(); j.Step != ""; {
		step := j.Spec.Step(j.Step)
		if step == nil || j.IsRow() && !step.PerRow {
			j.Fail(queue.NotStarted, fmt.Sprintf("step %q has vanished from the settings", j.Step))
			return nil
		}
		if step.PerRow && !j.IsRow() {
			return step
		}
		switch applies, err := step.Applies(settings.Facts{Values: params, From: j.From, People: j.s.People}); {
		case err != nil:
			j.Fail(queue.NotStarted, fmt.Sprintf("the condition `%s` cannot be judged: %v", step.When, err))
			return nil
		case !applies:
			j.note("passed over %s", step.Name)
			j.done(Done{How: Passed})
		case step.IsApproval():
			j.ask(step)
			return nil
		default:
			return step
		}
	}
	j.complete()
	return nil
}

// Begin records an attempt before it is made. From here on, a dead worker means an unknown outcome.
func (j *Job) Begin(step *settings.Step) {
	p := &j.Progress
	if p.Tries == nil {
		p.Tries = map[string]int{}
	}
	p.Tries[step.Name]++
	p.Begun = &Begun{step.Repeatable, int(step.Attempts), step.RetryDelay.Milliseconds(), j.Touched}
	j.Attempt, j.Touched, j.Reason = p.Tries[step.Name], j.Touched || !step.Repeatable, ""
	j.change.Durable = true
	j.announce()
	j.note("began %s (attempt %d)", step.Name, j.Attempt)
}

// Finish records a step's success, with its text and the output folder. uploaded are the files not yet kept.
func (j *Job) Finish(text string, files, uploaded []queue.File) {
	j.change.Files = uploaded
	j.note("finished %s", j.Step)
	j.Progress.Final = j.Progress.Final || !j.Progress.Begun.Repeatable
	j.done(Done{How: Ran, Text: text, Files: files})
}

// Requeue gives back a job whose step has not done anything.
func (j *Job) Requeue(why string) {
	j.undoAttempt()
	j.State = queue.Queued
	j.note("queued again: %s", why)
}

// Postpone delays a job whose step did nothing and asked for later. The pause grows with the time already spent.
func (j *Job) Postpone(step *settings.Step) {
	j.undoAttempt()
	p := &j.Progress
	if p.Postponed.IsZero() {
		p.Postponed = time.Now()
	}
	spent := time.Since(p.Postponed)
	if spent >= longestWait {
		j.Fail(queue.NotStarted, "the step has asked to be tried later (exit 75) for a day")
		return
	}
	j.delay(min(max(step.RetryDelay.Duration, min(spent/4, time.Hour)), longestWait-spent), "the step asked to be tried later")
}

// Refuse rejects a job whose step found the request wrong.
func (j *Job) Refuse(reason string) {
	j.Touched, j.Progress.Begun = j.Progress.Begun.Touched, nil
	j.note("rejected by %s", j.Step)
	j.reject(notice.Content{Kind: notice.ByStep, Reason: reason})
}

// Stumble records an attempt that went wrong: the step is tried again if it may be, and otherwise the job fails.
func (j *Job) Stumble(failure queue.Failure, reason string) {
	p, begun := &j.Progress, j.Progress.Begun
	if p.Begun = nil; failure == queue.NotStarted {
		j.Touched = begun.Touched
	}
	if p.Failures++; !begun.Repeatable || p.Failures >= begun.Attempts {
		j.Fail(failure, reason)
		return
	}
	pause := time.Duration(begun.RetryDelay) * time.Millisecond
	for i := 1; i < p.Failures && pause < longestWait; i++ {
		pause = min(2*pause, longestWait)
	}
	j.delay(pause, reason)
}

// AddLog keeps what a step wrote to stderr. The log keeps its last 64 KiB.
func (j *Job) AddLog(text string) {
	if text = strings.TrimRight(text, "\r\n"); text != "" {
		j.Log = tail(fmt.Sprintf("%s--- %s, attempt %d\n%s\n", j.Log, j.Step, j.Attempt, text), logLimit)
	}
}

func tail(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-limit:], "")
}

func (j *Job) undoAttempt() {
	if p := &j.Progress; p.Begun != nil {
		p.Tries[j.Step]--
		j.Attempt, j.Touched, p.Begun = p.Tries[j.Step], p.Begun.Touched, nil
	}
}

func (j *Job) delay(pause time.Duration, reason string) {
	j.State, j.Reason, j.change.After = queue.Delayed, reason, pause
	j.note("%s: %s; next try in %s", j.Step, reason, pause.Round(time.Millisecond))
}
