package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// Edit changes a job's parameters. Its approvals are asked again, and its finished commands do not run again.
// A failed or rejected job stays so until it is retried.
func (f Flow) Edit(ctx context.Context, o Order, given []value.Pair) (*Job, error) {
	return f.operate(ctx, o, func(j *Job) error {
		if err := j.usable("edited", queue.Queued, queue.Delayed, queue.Waiting, queue.Failed, queue.Rejected); err != nil {
			return err
		}
		if j.IsRow() && slices.ContainsFunc(j.Spec.Steps[:max(j.Spec.Index(j.Step), 0)], (*settings.Step).IsApproval) {
			return errors.New("the sheet was approved as it is, so its rows cannot be edited")
		}
		result, err := j.edited(given)
		if err != nil || maps.Equal(result.Values, j.Params) && len(result.Wrong) == len(j.Progress.Wrong) {
			return err
		}
		for _, field := range j.fields() {
			if was, now := j.Params[field.Name], result.Values[field.Name]; was != now || j.Progress.Wrong[field.Name] != result.Wrong[field.Name] {
				j.note("edited %s from %q to %q", field.Name, was, now)
			}
		}
		j.Params, j.Progress.Wrong = result.Values, result.Wrong
		j.Revision++
		j.addTwin()
		j.voidApprovals()
		if j.State != queue.Rejected {
			j.Key = keyOf(j.Spec, j.Params)
		}
		if j.State != queue.Rejected && j.State != queue.Failed {
			j.resume()
		}
		return nil
	})
}

// edited returns the job's parameters with the given ones. What else a rejected job lacks is no reason to refuse.
func (j *Job) edited(given []value.Pair) (value.Result, error) {
	var named []value.Field
	for i, pair := range given {
		field, known := value.Named(j.fields(), pair.Name)
		if !known {
			return value.Result{}, value.Resolve(j.fields(), nil, given[i:i+1], j.Spec.Locale).Problems[0]
		}
		if given[i].Name = field.Name; !slices.ContainsFunc(named, func(f value.Field) bool { return f.Name == field.Name }) {
			named = append(named, field)
		}
	}
	if problems := value.Resolve(named, nil, given, j.Spec.Locale).Problems; len(problems) > 0 {
		return value.Result{}, catalog.Join(problems)
	}
	return j.recheck(given).Result, nil
}
