package job

import (
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// OwnSteps lists the steps that the job goes through, in the file's order. A row has only the per_row steps, and in
// its request the first of those stands for them all.
func (j *Job) OwnSteps() []*settings.Step {
	if j.Spec == nil {
		return nil
	}
	steps := make([]*settings.Step, 0, len(j.Spec.Steps))
	afterRowStep := false
	for _, step := range j.Spec.Steps {
		if j.IsRow() && step.PerRow || !j.IsRow() && (!step.PerRow || !afterRowStep) {
			steps = append(steps, step)
		}
		afterRowStep = step.PerRow
	}
	return steps
}

// stepCalled returns the job's own step of that name, or nil.
func (j *Job) stepCalled(name string) *settings.Step {
	if j.Spec == nil {
		return nil
	}
	step := j.Spec.Step(name)
	switch {
	case step == nil || j.IsRow() && !step.PerRow:
		return nil
	case j.kindOf(step) == rowsKind:
		return j.Spec.RowSteps()[0]
	}
	return step
}

// stepOf returns the step that has ended with done, or nil if the settings no longer have it as that kind of step.
func (j *Job) stepOf(done Done) *settings.Step {
	if done.Kind == rowsKind && j.Spec != nil && len(j.Spec.Columns) > 0 {
		return j.Spec.RowSteps()[0]
	}
	step := j.stepCalled(done.Step)
	if step == nil || done.Kind != "" && done.Kind != j.kindOf(step) {
		return nil
	}
	return step
}

// IsDone reports whether one of the job's own steps is behind it.
func (j *Job) IsDone(step *settings.Step) bool {
	return slices.ContainsFunc(j.Progress.Done, func(done Done) bool { return j.stepOf(done) == step })
}

// hasEnded reports whether a step of that name is behind the job, whether or not the settings still have it.
func (j *Job) hasEnded(name string) bool {
	return slices.ContainsFunc(j.Progress.Done, func(done Done) bool {
		return done.Step == name || slices.Contains(done.Covers, name)
	})
}

// nextStep returns the first step in the file that is not behind the job, or nil.
func (j *Job) nextStep() *settings.Step {
	for _, step := range j.OwnSteps() {
		if !j.IsDone(step) {
			return step
		}
	}
	return nil
}

// atVanishedStep reports whether the job stands at an unfinished step that the settings no longer have.
func (j *Job) atVanishedStep() bool {
	return j.Spec != nil && j.Step != "" && j.stepCalled(j.Step) == nil && !j.hasEnded(j.Step)
}

// advance points the job at its next step. Where the process is unknown, that is left to a worker.
func (j *Job) advance() {
	if j.Spec == nil || j.atVanishedStep() {
		return
	}
	j.voidStaleApprovals()
	j.Step = ""
	if step := j.nextStep(); step != nil {
		j.Step = step.Name
	}
	j.Attempt = j.Progress.Tries[j.Step]
}

// finishStep puts the step at which the job stands behind it, with the values that it gave.
func (j *Job) finishStep(done Done) {
	p := &j.Progress
	done.Step = j.Step
	if j.State == queue.Waiting {
		done.Since = j.WaitingSince()
		done.At = j.now
	}
	p.Done = append(p.Done, done)
	p.Steps = include(p.Steps, done.Step)
	p.Final = p.Final || done.Once
	delete(p.Timers, done.Step)
	delete(p.Children, done.Step)
	j.takeValues(done.Values)
	j.forgetTrouble()
	j.admitNewSteps()
	j.advance()
}

// forgetTrouble forgets what went wrong at the step, as when it has ended or a person has stepped in.
func (j *Job) forgetTrouble() {
	p := &j.Progress
	p.Failures = 0
	p.Dropped = 0
	p.Postponed = time.Time{}
	p.Begun = nil
	p.Left = nil
	j.Failure = ""
	j.setReason(catalog.Text{}, catalog.English)
}

// setReason stores why the job has stopped. The job's own field holds one language.
func (j *Job) setReason(why catalog.Text, language string) {
	j.Progress.Why = why
	j.Reason = why.In(language)
}

// Why returns the job's reason in both languages.
func (j *Job) Why() catalog.Text {
	if why := j.Progress.Why; why.EN == j.Reason || why.JA == j.Reason {
		return why
	}
	return catalog.Plain(j.Reason) // Redis itself has set or cleared it
}

// resume queues the job at its next step.
func (j *Job) resume() {
	j.outdateAsk()
	j.forgetTrouble()
	j.advance()
	j.stopWaiting(queue.Queued)
}

// goOn lets a job go on whose wait has ended its step. With no step left it completes, and needs no worker.
func (j *Job) goOn() {
	if j.Spec != nil && j.Step == "" && j.businessKey() == j.Key {
		j.complete()
		return
	}
	j.stopWaiting(queue.Queued)
}

// risk notes that work which cannot be repeated may begin now.
func (j *Job) risk() {
	j.Touched = true
	j.Progress.Risked = append(j.Progress.Risked, j.Step)
}

// unrisk undoes the last risk, since the step is known to have done nothing. wasTouched is the job's mark before it.
func (j *Job) unrisk(wasTouched bool) {
	j.Touched = wasTouched
	if risked := j.Progress.Risked; len(risked) > 0 {
		j.Progress.Risked = risked[:len(risked)-1]
	}
}
