package job

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// An operator's commands are events too. Each has a May method, which returns the [catalog.Text] that says why the
// job cannot take it, or nil.

// WrongValues is a refusal for the values that an operator gave, and not for the job's state.
type WrongValues struct{ catalog.Text }

func (w WrongValues) Unwrap() error { return w.Text }

// mayBe refuses a job that cannot be steered in its state, or with these settings. verb is what is to be done.
func (j *Job) mayBe(verb catalog.Text, states ...queue.State) error {
	switch {
	case !slices.Contains(states, j.State):
		return catalog.WrongState.With(catalog.State(string(j.State)), verb)
	case j.WaitsFor == queue.ForRows:
		return catalog.NotWhileRowsRun.With(verb)
	case j.WaitsFor == queue.ForChild:
		return catalog.NotWhileChildRuns.With(verb, j.Child)
	case !j.damage.IsZero():
		return catalog.CancelDamaged.With(j.damage)
	case j.Spec == nil:
		return catalog.ProcessNotInSettings.With(j.Process, j.settings.Path)
	}
	return nil
}

// MayChangeRow says why one of this batch's rows cannot be steered by itself, if it cannot.
func (j *Job) MayChangeRow(row *Job) error {
	failedAtRows := j.State == queue.Failed && j.HasRows() && !j.Progress.RowsDone()
	switch {
	case !failedAtRows && j.WaitsFor != queue.ForRows:
		return catalog.BatchNotAtRows.With(catalog.State(string(j.State)), j.ID)
	case row.State == queue.Rejected:
		return catalog.RejectedRowIsRequesters
	}
	return nil
}

// Cancel stops a job that has not ended, and any step of it that is running.
type Cancel struct{}

// MayCancel says why the job cannot be cancelled, if it cannot.
func (j *Job) MayCancel() error {
	if j.State.Ended() {
		return catalog.AlreadyEnded.With(catalog.State(string(j.State)))
	}
	return nil
}

func (Cancel) apply(j *Job) error {
	if err := j.MayCancel(); err != nil {
		return err
	}
	j.cancel("")
	return nil
}

// Reassign gives the job's approval or task to other people. The request that is out no longer counts.
type Reassign struct{ People []string }

// MayReassign says why the job cannot be reassigned, if it cannot.
func (j *Job) MayReassign() error {
	if err := j.mayBe(catalog.Reassigned, queue.Waiting, queue.Failed, queue.Queued); err != nil {
		return err
	}
	if j.stepToReassign() == nil {
		return catalog.NotAtApproval
	}
	return nil
}

func (j *Job) stepToReassign() *settings.Step {
	switch {
	case j.Progress.Ask != nil:
		return j.waitingStep()
	case j.State != queue.Waiting && (j.AtApproval() || j.AtTask()):
		return j.nextStep()
	}
	return nil
}

func (e Reassign) apply(j *Job) error {
	if err := j.MayReassign(); err != nil {
		return err
	}
	if _, err := j.settings.People(); err != nil {
		return err
	}
	step := j.stepToReassign()
	var named []string
	for _, typed := range e.People {
		address := strings.ToLower(typed)
		if err := j.mayAssign(address, step); err != nil {
			return err
		}
		named = append(named, address)
	}
	set(&j.Progress.Assigned, step.Name, people.Unique(named))
	if _, _, err := j.listed(step); err != nil {
		return err
	}
	j.note(catalog.StepReassigned.With(step.Name, catalog.List(named)))
	if j.State == queue.Waiting {
		j.ask(step, j.WaitsFor)
	} else {
		j.resume()
	}
	return nil
}

func (j *Job) mayAssign(address string, step *settings.Step) error {
	switch {
	case step.IsApproval() && people.Same(address, j.From):
		return catalog.RequesterCannotApprove
	case !people.IsAddress(address) || !j.mayAsk(address) || j.isRobot(address):
		return catalog.NotARecipient.With(address)
	case j.isBarred(address, step):
		return catalog.MayNotApprove.With(address)
	}
	return nil
}
