package job

import (
	"fmt"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service/backoff"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

const (
	logLimit    = 64 << 10
	longestWait = 24 * time.Hour
	// droppedLimit stops a job that kills every worker before its step begins, as a sheet too large for memory would.
	droppedLimit = 30
)

// work is a command or a Go function. A worker runs it, and reports with the events in this file.
type work struct{}

func (work) begin(j *Job, step *settings.Step) {
	isAutomaticRetry := j.Progress.Failures > 0 && j.Reason != ""
	if isAutomaticRetry && !step.Repeatable {
		j.breakDown(queue.Unknown, catalog.StepNoLongerRepeatable.With(step.Name))
	}
}

func (work) check(*Job, *settings.Step, Due) {} // it never waits

func (work) setAlarm(*Job) {}

// Begun holds the step's retry rules, so that any machine can deal with a worker that died.
type Begun struct {
	Repeatable bool  `json:"repeatable,omitempty"`
	Attempts   int   `json:"attempts"`
	RetryDelay int64 `json:"retry_delay_ms"`
	// Touched is the job's mark before this attempt.
	Touched bool `json:"touched,omitempty"`
}

// Begin records an attempt before it is made. From here on, a dead worker means an unknown outcome.
type Begin struct{}

func (Begin) apply(j *Job) error {
	p := &j.Progress
	step := j.stepCalled(j.Step)
	j.Attempt = p.Tries[step.Name] + 1
	set(&p.Tries, step.Name, j.Attempt)
	p.Begun = &Begun{Repeatable: step.Repeatable, Attempts: int(step.Attempts), RetryDelay: step.RetryDelay.Milliseconds(), Touched: j.Touched}
	if !step.Repeatable {
		j.risk()
		j.withdrawOutdated()
	}
	j.setReason(catalog.Text{}, catalog.English)
	j.change.Durable = true
	j.announce()
	j.note(catalog.StepBegan.With(step.Name, j.Attempt))
	return nil
}

// Finished is a step's success.
type Finished struct {
	Text, Log string
	// Files is the output folder, and Uploaded those of its files that the job does not keep yet.
	Files, Uploaded []queue.File
	// Values are those that the step gave, as it wrote them.
	Values map[string]string
}

func (e Finished) apply(j *Job) error {
	j.addLog(e.Log)
	j.keep(e.Uploaded)
	given := j.readGiven(j.stepCalled(j.Step), nil, pairs(e.Values))
	done := Done{Kind: settings.Work, How: Ran, Once: !j.Progress.Begun.Repeatable, Text: e.Text, Files: e.Files, Values: given.Values}
	if len(given.Problems) == 0 {
		j.note(catalog.StepFinished.With(j.Step))
		j.finishStep(done)
		return nil
	}
	failure := queue.Errored
	if done.Once { // its work is done, so a person must look before it runs again
		failure = queue.Unknown
	}
	j.Progress.Left = &done
	j.breakDown(failure, catalog.WrongValueGiven.With(catalog.JoinWith(given.Problems, catalog.Plain(" "))))
	return nil
}

// Refused is a step's finding that the request is wrong. The step has done nothing.
type Refused struct{ Reason, Log string }

func (e Refused) apply(j *Job) error {
	j.addLog(e.Log)
	j.endHarmlessAttempt()
	j.note(catalog.StepRefused.With(j.Step))
	j.reject(rejection{kind: notice.ByStep, reason: catalog.Plain(e.Reason)})
	return nil
}

// Postponed is a step's wish to be tried later. It has done nothing. The pause grows with the time already spent.
type Postponed struct{ Log string }

func (e Postponed) apply(j *Job) error {
	p := &j.Progress
	j.addLog(e.Log)
	j.undoAttempt()
	if p.Postponed.IsZero() {
		p.Postponed = j.now
	}
	spent := j.now.Sub(p.Postponed)
	if spent >= longestWait {
		j.breakDown(queue.NotStarted, catalog.PostponedForADay)
		return nil
	}
	pause := max(j.stepCalled(j.Step).RetryDelay.Duration, min(spent/4, time.Hour))
	j.delay(min(pause, longestWait-spent), catalog.StepPostponed)
	return nil
}

// AttemptFailed is an attempt that went wrong. The step is tried again if it may be, and otherwise the job fails.
type AttemptFailed struct {
	Failure queue.Failure
	Reason  error
	Log     string
}

func (e AttemptFailed) apply(j *Job) error {
	p := &j.Progress
	begun := p.Begun
	j.addLog(e.Log)
	if e.Failure == queue.NotStarted {
		j.endHarmlessAttempt()
	}
	p.Begun = nil
	p.Failures++
	if !begun.Repeatable || p.Failures >= begun.Attempts {
		j.breakDown(e.Failure, textOf(e.Reason))
		return nil
	}
	pauses := backoff.Doubling{First: time.Duration(begun.RetryDelay) * time.Millisecond, Longest: longestWait}
	j.delay(pauses.After(p.Failures), textOf(e.Reason))
	return nil
}

// Stopped fails a running job for a cause that another attempt would not mend.
type Stopped struct {
	Failure queue.Failure
	Reason  error
	Log     string
}

func (e Stopped) apply(j *Job) error {
	j.addLog(e.Log)
	j.breakDown(e.Failure, textOf(e.Reason))
	return nil
}

// Requeued gives back a job whose step has not done anything.
type Requeued struct {
	Reason error
	Log    string
}

func (e Requeued) apply(j *Job) error {
	j.addLog(e.Log)
	j.undoAttempt()
	j.State = queue.Queued
	j.note(catalog.QueuedAgain.With(textOf(e.Reason)))
	return nil
}

// LeaseLost is the finding that a job's worker has stopped renewing its lease.
type LeaseLost struct{}

func (LeaseLost) apply(j *Job) error {
	if !j.damage.IsZero() {
		j.fail(queue.Unknown, j.damage)
		return nil
	}
	if j.Progress.Begun != nil {
		return AttemptFailed{Failure: queue.Unknown, Reason: catalog.WorkerDiedInStep}.apply(j)
	}
	j.Progress.Dropped++
	if j.Progress.Dropped >= droppedLimit {
		return Stopped{Failure: queue.NotStarted, Reason: catalog.WorkersKeepDying.With(droppedLimit)}.apply(j)
	}
	return Requeued{Reason: catalog.WorkerDiedBeforeStep}.apply(j)
}

// addLog keeps what a step wrote to stderr. The log keeps its last 64 KiB.
func (j *Job) addLog(text string) {
	text = strings.TrimRight(text, "\r\n")
	if text != "" {
		j.Log = clip.Tail(fmt.Sprintf("%s--- %s, attempt %d\n%s\n", j.Log, j.Step, j.Attempt, text), logLimit)
	}
}

// endHarmlessAttempt ends an attempt that is known to have done nothing.
func (j *Job) endHarmlessAttempt() {
	if begun := j.Progress.Begun; !begun.Repeatable {
		j.unrisk(begun.Touched)
	}
	j.Progress.Begun = nil
}

// undoAttempt forgets an attempt that did nothing, if one has begun.
func (j *Job) undoAttempt() {
	if j.Progress.Begun != nil {
		j.endHarmlessAttempt()
		j.Progress.Tries[j.Step]--
		j.Attempt = j.Progress.Tries[j.Step]
	}
}

func (j *Job) delay(pause time.Duration, reason catalog.Text) {
	j.State = queue.Delayed
	j.change.After = pause
	j.setReason(reason, catalog.English)
	j.note(catalog.NextTry.With(j.Step, reason, pause.Round(time.Millisecond).String()))
}
