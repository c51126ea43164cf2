package job

import (
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// Skip passes over the step at which a job has stopped or waits, because its work is done or is not wanted.
type Skip struct {
	By string
	// Set supplies the values that the step would have given.
	Set []value.Pair
}

// MaySkip says why the job's step cannot be skipped, if it cannot.
func (j *Job) MaySkip() error {
	if step := j.stepCalled(j.Step); j.WaitsFor == queue.ForApproval || step != nil && step.IsApproval() {
		return catalog.ApprovalCannotBeSkipped
	}
	states := []queue.State{queue.Failed, queue.Delayed}
	if j.WaitsFor == queue.ForTask || j.WaitsFor == queue.ForTime {
		states = append(states, queue.Waiting)
	}
	if err := j.mayBe(catalog.Skipped, states...); err != nil {
		return err
	}
	if j.Step == "" {
		return catalog.NoStepToSkip
	}
	return nil
}

// Gives lists the values that a skip of the job's step can supply.
func (j *Job) Gives() []value.Field {
	if step := j.stepCalled(j.Step); step != nil && j.kindOf(step) != rowsKind {
		return step.Gives
	}
	return nil
}

func (e Skip) apply(j *Job) error {
	if err := j.MaySkip(); err != nil {
		return err
	}
	done := j.skipped()
	given := value.Resolve(j.Gives(), done.Values, e.Set, j.Spec.Locale)
	if len(given.Problems) > 0 {
		return WrongValues{catalog.SkipNeedsValues.With(catalog.Join(given.Problems))}
	}
	j.note(catalog.StepSkipped.With(j.Step))
	for _, pair := range e.Set {
		field, _ := value.Named(j.Gives(), pair.Name)
		j.note(catalog.ValueSupplied.With(field.Name, given.Values[field.Name]))
		j.noteCorrector(e.By)
	}
	done.How = Skipped
	done.By = e.By
	done.Values = given.Values
	j.finishStep(done)
	j.resume()
	return nil
}

// skipped returns what is known of a step that is being skipped. It counts as having done its work.
func (j *Job) skipped() Done {
	step := j.stepCalled(j.Step)
	switch {
	case step == nil:
		return Done{Once: true}
	case j.kindOf(step) == rowsKind && j.Progress.Batch != nil:
		return j.rowsDone(Skipped)
	case j.Progress.Left != nil:
		return *j.Progress.Left
	}
	done := Done{Kind: j.kindOf(step), Once: !j.canRepeat(step)}
	if ask := j.Progress.Ask; step.Kind == settings.Task && ask != nil && ask.Report != nil {
		done.Values = ask.Report.Values
	}
	return done
}
