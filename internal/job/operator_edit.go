package job

import (
	"maps"
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// Edit changes a job's parameters. Its approvals are asked again, and its conditions judged again. Of its finished
// commands, only repeatable ones that gave values run again. A failed or rejected job stays so until it is retried.
type Edit struct {
	By  string
	Set []value.Pair
}

// MayEdit says why the job cannot be edited, if it cannot.
func (j *Job) MayEdit() error {
	if err := j.mayBe(catalog.Edited, queue.Queued, queue.Delayed, queue.Waiting, queue.Failed, queue.Rejected); err != nil {
		return err
	}
	if j.OpenChild() != "" {
		return catalog.ChildUnfinished.With(j.OpenChild())
	}
	if j.IsRow() && slices.ContainsFunc(j.Spec.Steps[:max(j.Spec.Index(j.Step), 0)], (*settings.Step).IsApproval) {
		return catalog.ApprovedRowsAreFixed
	}
	return nil
}

// Fields lists the values that an edit can set.
func (j *Job) Fields() []value.Field { return j.fields() }

func (e Edit) apply(j *Job) error {
	if err := j.MayEdit(); err != nil {
		return err
	}
	given, err := j.checkEdit(e.Set)
	if err != nil {
		return err
	}
	p := &j.Progress
	for _, pair := range given {
		if field, _ := value.Named(j.fields(), pair.Name); j.mayBeRenamed(field) != "" {
			j.note(catalog.ValueConfirmed.With(pair.Name))
		}
		p.Declared = include(p.Declared, pair.Name)
	}
	result := j.rereadParams(j.Params, given)
	if maps.Equal(result.Values, j.Params) && len(result.Wrong) == len(p.Wrong) {
		return nil
	}
	for _, name := range names(j.fields()) {
		if j.Params[name] != result.Values[name] || p.Wrong[name] != result.Wrong[name] {
			j.note(catalog.ValueEdited.With(name, j.Params[name], result.Values[name]))
		}
	}
	j.Params = result.Values
	p.Wrong = result.Wrong
	p.Left = nil
	j.Revision++
	j.noteCorrector(e.By)
	j.dropUndeclared()
	j.void(dependsOnValues)
	j.addFingerprint()
	if j.State != queue.Rejected {
		j.Key = j.businessKey()
	}
	if j.State != queue.Rejected && j.State != queue.Failed {
		j.resume()
	}
	return nil
}

// dependsOnValues reports whether a finished step is to be gone through again after an edit.
func dependsOnValues(done Done, step *settings.Step) bool {
	switch done.How {
	case Approved, Passed:
		return true
	case Ran:
		return step != nil && step.Repeatable && !done.Once && len(step.Gives) > 0
	case Waited:
		return step != nil && step.Until != ""
	}
	return false
}

// checkEdit returns the given values under their fields' names. What else a rejected job lacks is no reason to refuse.
func (j *Job) checkEdit(typed []value.Pair) ([]value.Pair, error) {
	var given []value.Pair
	var named []value.Field
	for _, pair := range typed {
		field, known := value.Named(j.fields(), pair.Name)
		if !known {
			return nil, WrongValues{value.Resolve(j.fields(), nil, []value.Pair{pair}, j.Spec.Locale).Problems[0]}
		}
		if !isGiven(given, field.Name) {
			named = append(named, field)
		}
		given = append(given, value.Pair{Name: field.Name, Value: pair.Value})
	}
	if problems := value.Resolve(named, nil, given, j.Spec.Locale).Problems; len(problems) > 0 {
		return nil, WrongValues{catalog.Join(problems)}
	}
	return given, nil
}
