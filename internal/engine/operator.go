package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Order says which job an operator means, and who they are.
type Order struct {
	ID, By string
	// Version, unless 0, is the version they saw. Any other is a conflict.
	Version int
}

// operate stores what decide makes of a job. A change in between is a conflict, and is never overwritten.
func (f Flow) operate(ctx context.Context, o Order, decide func(*Job) error) (*Job, error) {
	j, err := f.Job(ctx, o.ID)
	if err != nil {
		return nil, err
	}
	if o.Version != 0 && o.Version != j.Version {
		err = fmt.Errorf("%w (it is at version %d, not %d)", queue.ErrConflict, j.Version, o.Version)
	}
	if err == nil && j.IsRow() {
		err = f.mayChangeRow(ctx, j)
	}
	if err == nil {
		err = decide(j)
	}
	if err == nil && len(j.notes) > 0 {
		change := j.Change(o.By)
		change.Once = "call:" + NewID()
		_, err = f.Queue.Update(ctx, j.Job, change)
	}
	if err != nil {
		return nil, fmt.Errorf("job %s: %w", j.ID, err)
	}
	return j, nil
}

func (f Flow) mayChangeRow(ctx context.Context, row *Job) error {
	batch, err := f.Job(ctx, row.Parent)
	atRows := err == nil && batch.State == queue.Failed && batch.atRows() && batch.Progress.Batch != nil && batch.Progress.Batch.Sheet != nil
	switch {
	case err != nil:
		return err
	case !atRows && !batch.waitsForRows():
		return fmt.Errorf("its batch is %s and not at its rows, so change the batch: %s", batch.State, batch.ID)
	case row.State == queue.Rejected:
		return errors.New("a rejected row is the requester's to fix, by sending the sheet again")
	}
	return nil
}

// usable refuses a job that cannot be steered with these settings, or in this state.
func (j *Job) usable(verb string, states ...queue.State) error {
	switch {
	case !slices.Contains(states, j.State):
		return fmt.Errorf("a %s job cannot be %s", j.State, verb)
	case j.waitsForRows():
		return fmt.Errorf("it cannot be %s while its rows are running", verb)
	case j.damaged != nil:
		return fmt.Errorf("%w: cancel it", j.damaged)
	case j.Spec == nil:
		return fmt.Errorf("process %q is not in %s: use settings that have it, or cancel the job", j.Process, j.s.Path)
	}
	return nil
}

// Retry resumes a job at the step that stopped or, if fromStep is given, goes back to that step.
func (f Flow) Retry(ctx context.Context, o Order, fromStep string) (*Job, error) {
	return f.operate(ctx, o, func(j *Job) error {
		states := []queue.State{queue.Failed, queue.Delayed, queue.Rejected}
		if fromStep != "" {
			states = append(states, queue.Waiting, queue.Queued)
		}
		err := j.usable("retried", states...)
		if err == nil && j.State == queue.Rejected {
			err = f.readmit(ctx, j)
		}
		if err == nil && fromStep != "" {
			err = j.rewind(fromStep)
		}
		if err != nil {
			return err
		}
		if batch := j.Progress.Batch; batch != nil && batch.Sheet != nil && !slices.ContainsFunc(j.Progress.Done, isRows) {
			batch.Reopen = true
		}
		j.resume()
		j.note("retried from %s", j.Step)
		return nil
	})
}

func isRows(done Done) bool { return done.How == RanRows }

func (j *Job) resume() {
	j.startAfresh()
	j.advance()
	j.State = queue.Queued
}

// readmit lets a rejected job go on, if its request is now in order.
func (f Flow) readmit(ctx context.Context, j *Job) error {
	checked, err := j.recheck(nil).withSheet(j.s, j.Spec, f.stored(ctx, j.Files))
	if err != nil {
		return err
	}
	if len(checked.Problems) > 0 {
		return fmt.Errorf("the request is still wrong; `mailrun edit` changes its parameters:\n%s", checked.Reason("en"))
	}
	j.Params, j.Key = checked.Values, keyOf(j.Spec, checked.Values)
	return nil
}

// rewind goes back to a step already reached, and so to the text and files that the job had before it.
func (j *Job) rewind(name string) error {
	j.advance()
	p, at := &j.Progress, j.Spec.Index(name)
	if at < 0 {
		return fmt.Errorf("process %s has no step %q", j.Process, name)
	}
	if step := j.Spec.Steps[at]; step.PerRow && !j.IsRow() {
		name = j.Spec.RowSteps()[0].Name
		at = j.Spec.Index(name)
	}
	if !p.isDone(name) && name != p.Next && !slices.Contains(p.Again, name) {
		return fmt.Errorf("it has not reached step %q, and retry cannot go forward", name)
	}
	later := func(step string) bool { return j.Spec.Index(step) >= at }
	reached := false // a vanished step is later if it ended after this one
	p.Done = slices.DeleteFunc(p.Done, func(done Done) bool {
		reached = reached || done.Step == name
		return later(done.Step) || reached && j.Spec.Step(done.Step) == nil
	})
	p.Again, p.Next = slices.DeleteFunc(p.Again, later), name
	return nil
}

// Skip passes over the step at which a job stopped.
func (f Flow) Skip(ctx context.Context, o Order) (*Job, error) {
	return f.operate(ctx, o, func(j *Job) error {
		p, stopped := &j.Progress, j.Step
		edited := len(p.Again) > 0 && stopped == p.Next // approvals that an edit made void are still asked
		step := j.stepCalled(stopped)
		if p.Approval != nil || step != nil && step.IsApproval() {
			return errors.New("an approval cannot be skipped; `mailrun reassign` gives it to someone else")
		}
		if err := j.usable("skipped", queue.Failed, queue.Delayed); err != nil {
			return err
		}
		done := Done{How: Skipped, By: o.By}
		p.Final = p.Final || step == nil || !step.Repeatable // it is skipped because its work is done
		if edited {
			done.Step = stopped
			p.Done = append(p.Done, done)
		} else {
			j.done(done)
		}
		j.resume()
		j.note("skipped %s", stopped)
		return nil
	})
}

func (j *Job) stepCalled(name string) *settings.Step {
	if j.Spec == nil {
		return nil
	}
	return j.Spec.Step(name)
}

// Cancel stops a job that has not ended, and any step of it that is running.
func (f Flow) Cancel(ctx context.Context, o Order) (j *Job, err error) {
	for range conflictTries { // a busy job changes often, and is still the one that was meant
		j, err = f.operate(ctx, o, func(j *Job) error {
			if j.State.Ended() {
				return fmt.Errorf("it is already %s", j.State)
			}
			j.cancel("")
			return nil
		})
		if o.Version != 0 || !errors.Is(err, queue.ErrConflict) {
			break
		}
	}
	return j, err
}

// Reassign gives the job's current approval to other people. The request that is out no longer counts.
func (f Flow) Reassign(ctx context.Context, o Order, approvers []string) (*Job, error) {
	return f.operate(ctx, o, func(j *Job) error {
		if err := j.usable("reassigned", queue.Waiting, queue.Failed, queue.Queued); err != nil {
			return err
		}
		step := j.currentStep()
		if step == nil || !step.IsApproval() {
			return errors.New("it is not at an approval step")
		}
		named := make([]string, len(approvers))
		for i, approver := range approvers {
			if named[i] = strings.ToLower(approver); named[i] == j.From {
				return errors.New("the requester cannot approve their own request")
			}
			if !settings.IsAddress(approver) || !j.s.Recipients.Allow.Allows(approver) {
				return fmt.Errorf("%q is not an address that recipients.allow lets the robot mail", approver)
			}
		}
		if j.Progress.Assigned == nil {
			j.Progress.Assigned = map[string][]string{}
		}
		j.Progress.Assigned[step.Name] = named
		j.note("reassigned %s to %s", step.Name, strings.Join(named, ", "))
		if j.State == queue.Waiting {
			j.ask(step)
		} else {
			j.resume()
		}
		return nil
	})
}
