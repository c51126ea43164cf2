package job

import (
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// followSettings brings the job's record into line with the settings as they are now.
func (j *Job) followSettings() {
	if j.Spec == nil || !j.damage.IsZero() || j.State == queue.Completed || j.State == queue.Cancelled {
		return
	}
	j.followRenames()
	j.noteGoneSteps()
	j.admitNewSteps()
	j.followAliases()
	j.applyNewDefaults()
}

// followRenames gives steps the names under which `was` knows them now.
func (j *Job) followRenames() {
	for _, old := range slices.Clone(j.Progress.Steps) {
		if step := j.Spec.StepOnceCalled(old); step != nil && step.Name != old {
			j.Progress.renameStep(old, step.Name)
			j.remark(catalog.StepRenamed.With(old, step.Name))
			if j.Step == old {
				j.Step = step.Name
			}
		}
	}
	// Once its rows have been made, a batch is at its rows whatever their steps are called.
	if j.HasRows() && !j.Progress.RowsDone() && j.atVanishedStep() && len(j.Spec.Columns) > 0 {
		j.Step = j.Spec.RowSteps()[0].Name
	}
}

func (p *Progress) renameStep(old, name string) {
	renameIn(p.Steps, old, name)
	renameIn(p.Gone, old, name)
	renameIn(p.Risked, old, name)
	renameIn(p.Foretold, old, name)
	renameKey(p.Tries, old, name)
	renameKey(p.Timers, old, name)
	renameKey(p.Children, old, name)
	renameKey(p.Assigned, old, name)
	for i := range p.Done {
		renameIn(p.Done[i].Covers, old, name)
		if p.Done[i].Step == old {
			p.Done[i].Step = name
		}
	}
}

func renameIn(names []string, old, name string) {
	for i := range names {
		if names[i] == old {
			names[i] = name
		}
	}
}

func renameKey[V any](m map[string]V, old, name string) {
	if value, found := m[old]; found {
		delete(m, old)
		m[name] = value
	}
}

func (j *Job) noteGoneSteps() {
	p := &j.Progress
	for _, name := range p.Steps {
		step := j.stepCalled(name)
		switch noted := slices.Contains(p.Gone, name); {
		case step == nil && !noted:
			p.Gone = append(p.Gone, name)
			j.remark(catalog.StepGone.With(name))
		case step != nil && noted && (j.IsDone(step) || j.doubtAbout(step).IsZero()):
			p.Gone = exclude(p.Gone, name)
		}
	}
}

// admitNewSteps gives the job the steps that have been added to the file, except those that it is in doubt about.
func (j *Job) admitNewSteps() {
	p := &j.Progress
	for _, step := range j.OwnSteps() {
		if j.wasGiven(step) || !j.doubtAbout(step).IsZero() {
			continue
		}
		if j.isBehind(step) && !j.runsWhereverAdded(step) {
			p.Done = append(p.Done, Done{Step: step.Name, Kind: j.kindOf(step), How: Bypassed})
			j.remark(catalog.StepBypassed.With(step.Name))
		}
		p.Steps = append(p.Steps, step.Name)
	}
}

func (j *Job) wasGiven(step *settings.Step) bool {
	return slices.ContainsFunc(j.Progress.Steps, func(name string) bool { return j.stepCalled(name) == step }) || j.IsDone(step)
}

// runsWhereverAdded reports whether a job goes back for a new step: an approval, or a harmless step whose values
// later ones count on.
func (j *Job) runsWhereverAdded(step *settings.Step) bool {
	return step.IsApproval() || j.canRepeat(step) && len(step.Gives) > 0
}

// isBehind reports whether the job has finished, or begun, a step that comes later in the file.
func (j *Job) isBehind(step *settings.Step) bool {
	own := j.OwnSteps()
	later := own[slices.Index(own, step)+1:]
	begun := j.State == queue.Waiting && j.WaitsFor != queue.ForPeople || j.Progress.Tries[j.Step] > 0 || j.atRows() && j.HasRows()
	return slices.ContainsFunc(later, func(other *settings.Step) bool {
		return j.IsDone(other) || begun && other == j.stepCalled(j.Step)
	})
}

// canRepeat reports whether the job may go through a step twice without harm.
func (j *Job) canRepeat(step *settings.Step) bool {
	if j.kindOf(step) == rowsKind {
		return !slices.ContainsFunc(j.Spec.RowSteps(), func(step *settings.Step) bool { return !step.Repeatable })
	}
	return step.CanRepeat()
}

// doubtAbout says why the job cannot tell whether it should run a step that is not behind it, if it cannot.
func (j *Job) doubtAbout(step *settings.Step) catalog.Text {
	if j.didInOtherForm(step) {
		return catalog.StepChangedForm.With(step.Name)
	}
	isNew := !j.wasGiven(step)
	isBack := slices.Contains(j.Progress.Gone, step.Name) // it may have run under another name meanwhile
	if !isNew && !isBack || j.runsWhereverAdded(step) {
		return catalog.Text{}
	}
	if isNew && j.isBehind(step) {
		if gone := j.goneAndNotDone(); gone != "" {
			return catalog.StepMayBeOwed.With(step.Name, gone)
		}
	} else if gone := j.goneAfterWork(); gone != "" && !j.canRepeat(step) {
		return catalog.StepMayBeDone.With(step.Name, gone)
	}
	return catalog.Text{}
}

// didInOtherForm reports whether the job did a step's work when it was another kind of step, or ran per row.
func (j *Job) didInOtherForm(step *settings.Step) bool {
	if j.canRepeat(step) {
		return false
	}
	return slices.ContainsFunc(j.Progress.Done, func(done Done) bool {
		sameName := j.stepCalled(done.Step) == step || slices.Contains(done.Covers, step.Name)
		return done.Once && sameName && j.stepOf(done) != step
	})
}

// goneAndNotDone names a step that the job was given, has not done, and cannot find.
func (j *Job) goneAndNotDone() string {
	for _, name := range j.Progress.Steps {
		if j.stepCalled(name) == nil && !j.hasEnded(name) {
			return name
		}
	}
	return ""
}

// goneAfterWork names a step that may have done work which cannot be repeated, and that the job cannot find.
func (j *Job) goneAfterWork() string {
	for _, done := range j.Progress.Done {
		if done.Once && j.stepOf(done) == nil {
			return done.Step
		}
		for _, name := range done.Covers {
			if done.Once && j.stepCalled(name) == nil {
				return name
			}
		}
	}
	for _, name := range j.Progress.Risked {
		if name != "" && j.stepCalled(name) == nil && !j.hasEnded(name) {
			return name
		}
	}
	return ""
}
