package job

import (
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Retry resumes a job at the step that stopped or, with FromStep, goes back to that step.
type Retry struct {
	FromStep string
	// Sheet is the job's sheet. It is needed only if the job is rejected.
	Sheet Reading
}

// MayRetry says why the job cannot be retried, if it cannot. More jobs can go back to a step than can resume.
func (j *Job) MayRetry(fromStep bool) error {
	states := []queue.State{queue.Failed, queue.Delayed, queue.Rejected}
	if fromStep {
		states = append(states, queue.Waiting, queue.Queued)
	}
	return j.mayBe(catalog.Retried, states...)
}

func (e Retry) apply(j *Job) error {
	err := j.MayRetry(e.FromStep != "")
	if err == nil && j.State == queue.Rejected {
		err = j.readmit(e.Sheet)
	}
	if err == nil && e.FromStep != "" {
		err = j.rewind(e.FromStep)
	}
	if err != nil {
		return err
	}
	if j.HasRows() && !j.Progress.RowsDone() {
		j.Progress.Batch.Reopen = true
	}
	wasRejected := j.State == queue.Rejected
	j.resume()
	if wasRejected {
		j.change.Repeat = j.Repeat()
	}
	j.note(catalog.RetriedFrom.With(j.Step))
	return nil
}

// readmit lets a rejected job go on, if its request is now in order. One that was held as a repeat runs anyway.
func (j *Job) readmit(sheet Reading) error {
	p := &j.Progress
	checked := Checked{Result: j.rereadParams(j.Params, nil)}.With(sheet)
	if len(checked.Problems) > 0 {
		return catalog.StillWrong.With(catalog.Join(checked.Problems))
	}
	if checked.sheet != nil && !j.HasRows() {
		j.countSheet(checked.sheet)
	}
	j.Params = checked.Values
	j.Key = j.businessKey()
	p.Wrong = nil
	p.Anyway = p.Anyway || p.Repeats != ""
	p.Repeats = ""
	p.Refusal = nil
	p.Offered = nil
	return nil
}

// rewind goes back to a step already reached, and so to the text, files and values that the job had before it.
// It also settles any doubt about that step: the operator has asked for it to run.
func (j *Job) rewind(name string) error {
	p := &j.Progress
	step := j.stepCalled(name)
	switch {
	case step == nil:
		return catalog.NoSuchStep.With(j.Process, name)
	case !j.IsDone(step) && step != j.nextStep() && step != j.stepCalled(j.Step):
		return catalog.CannotGoForward.With(name)
	case j.OpenChild() != "" && p.Children[step.Name] == "":
		return catalog.ChildUnfinished.With(j.OpenChild())
	}
	reached := false // a vanished step is later if it ended after this one
	j.void(func(done Done, _ *settings.Step) bool {
		namesake := j.stepCalled(done.Step)
		reached = reached || namesake == step
		if namesake == nil {
			return reached
		}
		return j.Spec.Index(namesake.Name) >= j.Spec.Index(step.Name)
	})
	for i := range p.Done {
		p.Done[i].Covers = exclude(p.Done[i].Covers, step.Name)
	}
	p.Steps = include(p.Steps, step.Name)
	p.Gone = exclude(p.Gone, step.Name)
	p.Timers = nil
	j.Step = step.Name
	return nil
}
