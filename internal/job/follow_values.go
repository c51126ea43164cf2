package job

import (
	"maps"
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// followAliases moves each value whose name is no longer declared to the field that has that name as an alias.
func (j *Job) followAliases() {
	fields := j.allFields()
	for _, old := range j.undeclared(fields) {
		field, found := value.Named(fields, old)
		if !found || j.Params[field.Name] != "" {
			continue
		}
		renameKey(j.Params, old, field.Name)
		j.Progress.renameValue(old, field.Name)
		j.remark(catalog.ValueRenamed.With(old, field.Name))
	}
	for _, old := range slices.Sorted(maps.Keys(j.Progress.Wrong)) {
		if field, found := value.Named(fields, old); found {
			renameKey(j.Progress.Wrong, old, field.Name)
		}
	}
}

func (p *Progress) renameValue(old, name string) {
	renameIn(p.Declared, old, name)
	for _, done := range p.Done {
		renameKey(done.Saw, old, name)
		renameKey(done.Values, old, name)
	}
	if p.Ask != nil {
		renameKey(p.Ask.Saw, old, name)
	}
}

// undeclared names the job's values that no field has as its name.
func (j *Job) undeclared(fields []value.Field) []string {
	var names []string
	for name := range j.Params {
		if !slices.ContainsFunc(fields, func(field value.Field) bool { return field.Name == name }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// applyNewDefaults fills in the defaults that have been added since the request came.
func (j *Job) applyNewDefaults() {
	for _, field := range j.fields() {
		_, wrong := j.Progress.Wrong[field.Name]
		if field.Default == "" || wrong || j.Params[field.Name] != "" || j.mayBeRenamed(field) != "" {
			continue
		}
		if standard, err := field.Absent(j.Spec.Locale); err == nil {
			set(&j.Params, field.Name, standard)
			j.remark(catalog.DefaultApplied.With(field.Name, standard))
		}
	}
}

// mayBeRenamed names a value that a new field could be under another name.
func (j *Job) mayBeRenamed(field value.Field) string {
	if j.Params[field.Name] != "" || slices.Contains(j.Progress.Declared, field.Name) {
		return ""
	}
	for _, name := range j.undeclared(j.allFields()) {
		if !j.Progress.wasGivenByStep(name) {
			return name
		}
	}
	return ""
}

func (p *Progress) wasGivenByStep(name string) bool {
	return slices.ContainsFunc(p.Done, func(done Done) bool { return done.Values[name] != "" })
}

// rereadParams reads given values over known ones. A parameter that may be a renamed one must be among them, since
// its default could differ from what the requester gave.
func (j *Job) rereadParams(known map[string]string, given []value.Pair) value.Result {
	wrong := maps.Clone(j.Progress.Wrong)
	for _, field := range j.fields() {
		if _, refused := wrong[field.Name]; !refused && j.mayBeRenamed(field) != "" {
			set(&wrong, field.Name, "")
		}
	}
	return j.reread(j.fields(), known, wrong, given)
}

// dropUndeclared forgets the requester's values that the settings no longer have, once none may be a renamed one.
func (j *Job) dropUndeclared() {
	if slices.ContainsFunc(j.fields(), func(field value.Field) bool { return j.mayBeRenamed(field) != "" }) {
		return
	}
	for _, name := range j.undeclared(j.allFields()) {
		if !j.Progress.wasGivenByStep(name) {
			delete(j.Params, name)
		}
	}
}

// doubtAboutValues says why the job cannot tell which values it has, if it cannot.
func (j *Job) doubtAboutValues() catalog.Text {
	for _, field := range j.fields() {
		if old := j.mayBeRenamed(field); old != "" {
			return catalog.ValueMayBeRenamed.With(field.Name, old)
		}
		decides := func(step *settings.Step) bool {
			return step.IsApproval() && slices.Contains(step.Mentions(), field.Name)
		}
		if field.Required && j.Params[field.Name] == "" && slices.ContainsFunc(j.Spec.Steps, decides) {
			return catalog.ValueNowRequired.With(field.Name)
		}
	}
	return catalog.Text{}
}

// voidStaleApprovals takes back each approval that was given, or passed, on other values or another condition.
func (j *Job) voidStaleApprovals() {
	j.void(func(done Done, step *settings.Step) bool {
		if step == nil || !step.IsApproval() {
			return false
		}
		if done.How != Approved {
			return done.When != step.When || j.differsFrom(done.Saw, step)
		}
		if !j.differsFrom(done.Saw, step) {
			return false
		}
		j.Progress.Revised = true
		j.note(catalog.ApprovalVoid.With(step.Name))
		return true
	})
}

// void makes the job go through some of its finished steps again. The values that they gave are forgotten.
// isVoid gets a nil step for one that the settings no longer have.
func (j *Job) void(isVoid func(Done, *settings.Step) bool) {
	var kept []Done
	for _, done := range j.Progress.Done {
		if !isVoid(done, j.stepOf(done)) {
			kept = append(kept, done)
			continue
		}
		for name := range done.Values {
			delete(j.Params, name)
		}
	}
	j.Progress.Done = kept
}

// differsFrom reports whether an approval would now be shown other values than it saw.
func (j *Job) differsFrom(saw map[string]string, approval *settings.Step) bool {
	shown := j.shown()
	for name, seen := range saw {
		if shown[name] != seen {
			return true
		}
	}
	return slices.ContainsFunc(j.fieldsBefore(approval), func(field value.Field) bool { return shown[field.Name] != saw[field.Name] })
}

// Disturbances says what the settings would change for the job, beyond what `was` and `aliases` carry over.
// The job is not to be stored afterwards.
func (j *Job) Disturbances() []catalog.Text {
	if j.Spec == nil {
		return []catalog.Text{catalog.ProcessGone.With(j.Process)}
	}
	if !j.damage.IsZero() || j.State.Ended() {
		return nil
	}
	j.followRenames()
	j.followAliases()
	j.history = nil
	j.followSettings()
	if doubt := j.doubtAboutValues(); !doubt.IsZero() {
		j.remark(catalog.WouldFail.With(doubt))
	}
	if j.atVanishedStep() && j.State != queue.Waiting {
		j.remark(catalog.WouldFail.With(catalog.StepVanished.With(j.Step)))
	}
	j.voidStaleApprovals()
	for _, step := range j.OwnSteps() {
		if doubt := j.doubtAbout(step); !doubt.IsZero() && !j.IsDone(step) {
			j.remark(catalog.WouldFail.With(doubt))
		} else if step.IsApproval() && step.When == "" && step.Name != j.Step && !j.IsDone(step) && j.isBehind(step) {
			j.remark(catalog.WouldAskApproval.With(step.Name))
		}
	}
	return j.history
}
