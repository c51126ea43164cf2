package job

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Proceed takes a running job as far as it goes without running anything. If it is then still running, [Job.Todo]
// says what its holder must do.
type Proceed struct {
	// Runs reports whether the holder can run a step. If it is nil, it can run any.
	Runs func(*settings.Step) bool
	// Batch is a row's request.
	Batch *Job
}

func (e Proceed) apply(j *Job) error {
	if !j.canProceed(e.Batch) {
		return nil
	}
	for j.State == queue.Running && !j.needsKey() {
		step := j.stepCalled(j.Step)
		switch {
		case j.Step == "":
			j.complete()
		case step == nil:
			j.breakDown(queue.NotStarted, catalog.StepVanished.With(j.Step))
		case !j.reach(step, e):
			return nil
		}
	}
	return nil
}

// canProceed fails a job that cannot go on under these settings, whatever its step.
func (j *Job) canProceed(batch *Job) bool {
	var trouble error
	switch {
	case !j.damage.IsZero():
		trouble = j.damage
	case j.Spec == nil:
		trouble = catalog.ProcessGone.With(j.Process)
	case j.IsRow() && batch == nil:
		trouble = catalog.BatchVanished
	default:
		trouble = cmp.Or(j.checkValues(batch), j.checkAudience())
		j.advance()
	}
	if trouble != nil {
		j.stopFor(trouble)
	}
	return trouble == nil
}

// checkValues refuses values that the job is in doubt about. A row's include its batch's.
func (j *Job) checkValues(batch *Job) error {
	doubt := j.doubtAboutValues()
	if batch != nil && batch.Spec != nil {
		batch.followAliases()
		if len(batch.Progress.Approvals()) == 0 { // else its rows go on with the values that were approved
			batch.applyNewDefaults()
		}
		doubt = cmp.Or(doubt, batch.doubtAboutValues())
	}
	if doubt.IsZero() {
		return nil
	}
	return doubt
}

// reach deals with the step at which the job stands, and reports whether that has put it behind the job.
func (j *Job) reach(step *settings.Step, e Proceed) (ended bool) {
	if doubt := j.doubtAbout(step); !doubt.IsZero() {
		j.breakDown(queue.Unknown, doubt)
		return false
	}
	applies, err := j.applies(step, e.Batch)
	switch {
	case err != nil:
		j.stopFor(err)
	case !applies:
		j.pass(step)
	case j.kindOf(step) == settings.Work && !j.canRunHere(step, e):
		j.State = queue.Queued
		j.note(catalog.QueuedFor.With(step.Name))
	default:
		j.Licence = j.licenceFor(step)
		kinds[j.kindOf(step)].begin(j, step)
	}
	return j.IsDone(step)
}

// applies judges a step's condition. The conditions of per_row steps are for each row to judge.
func (j *Job) applies(step *settings.Step, batch *Job) (bool, error) {
	if step.When == "" || j.kindOf(step) == rowsKind {
		return true, nil
	}
	applies, err := step.Applies(j.facts(batch))
	if err != nil && !isPeopleError(err) {
		return false, catalog.CannotJudge.With(step.When, textOf(err))
	}
	return applies, err
}

// pass puts a step behind the job because its condition is false. Values that it would have given get their defaults.
func (j *Job) pass(step *settings.Step) {
	done := Done{Kind: step.Kind, How: Passed, Values: j.readGiven(step, nil, nil).Values}
	if step.IsApproval() {
		done.Saw = j.shown()
		done.When = step.When
	}
	j.note(catalog.StepPassed.With(step.Name))
	j.finishStep(done)
}

// canRunHere reports whether the holder can run a step, and was given a seat of the licence that it uses.
func (j *Job) canRunHere(step *settings.Step, e Proceed) bool {
	return (e.Runs == nil || e.Runs(step)) && (step.Uses == "" || step.Uses == j.Licence)
}

func (j *Job) licenceFor(step *settings.Step) string {
	if j.kindOf(step) == settings.Work {
		return step.Uses
	}
	return ""
}

// chooseQueue names the queue in which the job waits for a worker, now or when it is next queued.
func (j *Job) chooseQueue() {
	if j.Spec == nil || !slices.Contains([]queue.State{queue.Queued, queue.Delayed, queue.Failed}, j.State) {
		return
	}
	j.Licence = ""
	step := j.stepCalled(j.Step)
	if step == nil { // any worker can complete or fail it, and the last one's machine is known to have one
		return
	}
	j.Tag = ""
	if applies, err := j.applies(step, nil); j.IsRow() || applies || err != nil {
		j.Tag = step.On
		j.Licence = j.licenceFor(step)
	}
}

// Todo is what the holder of a running job must do for it next.
type Todo int

// The things to do, and the events that report them.
const (
	Nothing    Todo = iota // the job is no longer running
	RunStep                // [Begin], then run the step
	StoreKey               // [ClaimKey]
	MakeRows               // [SheetRead], then [RowsMade]
	StartChild             // [ChildMade]
)

// Todo says what [Proceed] has left for the holder to do, and at which step.
func (j *Job) Todo() (Todo, *settings.Step) {
	if j.State != queue.Running {
		return Nothing, nil
	}
	step := j.stepCalled(j.Step)
	switch {
	case j.needsKey():
		return StoreKey, step
	case j.kindOf(step) == rowsKind:
		return MakeRows, step
	case step.Kind == settings.Child:
		return StartChild, step
	}
	return RunStep, step
}

// needsKey reports whether a step has given a business key that the job does not hold yet.
func (j *Job) needsKey() bool {
	return j.Progress.wasGivenByStep(j.Spec.Key) && j.businessKey() != j.Key
}

// stopFor stops a running job for an error. A broken people file decides nothing, so the job only waits for it.
func (j *Job) stopFor(err error) {
	if !isPeopleError(err) {
		j.breakDown(queue.NotStarted, textOf(err))
		return
	}
	j.waitFor(queue.ForPeople)
	j.note(catalog.WaitsForPeople)
}

func isPeopleError(err error) bool { return errors.Is(err, people.ErrBroken) }

// textOf returns an error's message in both languages, as far as it has them.
func textOf(err error) catalog.Text {
	if text, found := errors.AsType[catalog.Text](err); found && text.EN == err.Error() {
		return text
	}
	return catalog.Plain(err.Error())
}
