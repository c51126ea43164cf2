package office

import (
	"context"
	"errors"
	"net/http"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Action is something that an operator does to a job.
type Action string

// The actions.
const (
	Retry    Action = "retry"
	Rewind   Action = "rewind" // a retry from an earlier step
	Skip     Action = "skip"
	Edit     Action = "edit"
	Reassign Action = "reassign"
	Cancel   Action = "cancel"
)

// Actions lists them all.
func Actions() []Action { return []Action{Retry, Rewind, Skip, Edit, Reassign, Cancel} }

// Order asks for an action.
type Order struct {
	Action Action
	ID     string
	// Version, unless 0, is the version that the caller saw. Any other is a conflict.
	Version int
	// FromStep is for a retry, Values for an edit or a skip, and People for a reassignment.
	FromStep string
	Values   Values
	People   []string
}

// May says why the caller cannot do that to the job now, if they cannot.
func (o *Office) May(ctx context.Context, j Job, action Action) error {
	if !o.Changes(j.Process) {
		return errRole()
	}
	if j.Purged {
		return errPurged()
	}
	var err error
	switch action {
	case Retry, Rewind:
		err = j.MayRetry(action == Rewind)
	case Skip:
		err = j.MaySkip()
	case Edit:
		err = j.MayEdit()
	case Reassign:
		err = j.MayReassign()
	case Cancel:
		err = j.MayCancel()
	}
	if err == nil {
		err = o.engine.MaySteer(ctx, j.Job)
	}
	return steeringError(j.ID, err)
}

// Steer carries out an order in the caller's name, and returns the job as that leaves it.
func (o *Office) Steer(ctx context.Context, order Order) (Job, error) {
	j, err := o.Kept(ctx, order.ID)
	if err != nil {
		return Job{}, err
	}
	if j.ID != order.ID { // An id that was cut short by mistake must not change some other job.
		return Job{}, NoSuchJob(order.ID)
	}
	if !o.Changes(j.Process) {
		return Job{}, errRole()
	}
	changed, err := o.carryOut(ctx, j, order)
	if err != nil {
		return Job{}, steeringError(j.ID, err)
	}
	return Job{Job: changed}, nil
}

func (o *Office) carryOut(ctx context.Context, j Job, order Order) (*engine.Job, error) {
	signed := engine.Order{ID: j.ID, By: o.caller.Signature(), Version: order.Version}
	switch order.Action {
	case Retry, Rewind:
		if order.Action == Rewind && order.FromStep == "" {
			return nil, wrong(catalog.Console("Choose a step."))
		}
		return o.engine.Retry(ctx, signed, order.FromStep)
	case Skip:
		given, err := order.pairs(j, j.Gives)
		if err != nil {
			return nil, err
		}
		return o.engine.Skip(ctx, signed, given...)
	case Edit:
		given, err := order.pairs(j, j.Fields)
		if err != nil {
			return nil, err
		}
		return o.engine.Edit(ctx, signed, given)
	case Reassign:
		if len(order.People) == 0 {
			return nil, wrong(catalog.Console("Name at least one person, by their address."))
		}
		return o.engine.Reassign(ctx, signed, order.People)
	case Cancel:
		return o.engine.Cancel(ctx, signed)
	}
	return nil, notFound(catalog.Console("There is no such action."))
}

func (order Order) pairs(j Job, fields func() []value.Field) ([]value.Pair, error) {
	if j.Spec == nil { // The engine refuses such a job, and says why.
		return nil, nil
	}
	given, problems := order.Values.pairs(fields(), j.Spec.Locale)
	if len(problems) > 0 {
		return nil, wrong(problems...)
	}
	return given, nil
}

func steeringError(id string, err error) error {
	why, worded := errors.AsType[catalog.Text](err)
	switch {
	case errors.Is(err, queue.ErrConflict):
		return Refuse(http.StatusConflict, catalog.Console("Nothing was done, because the job has changed since you saw it."))
	case errors.Is(err, queue.ErrKeyTaken):
		return wrong(catalog.Console("Another job holds the same business key."))
	case errors.Is(err, queue.ErrTwin):
		return wrong(catalog.Console("The same request has failed. Retry or cancel that job instead."))
	case worded:
		return wrong(why)
	}
	return lookupError(id, err)
}

// Pause holds a process's queue, or frees it.
func (o *Office) Pause(ctx context.Context, process string, hold bool) error {
	if o.engine.Settings.Process(process) == nil || !o.caller.Knows().Has(process) {
		return notFound(noSuchProcess(process))
	}
	if !o.Changes(process) {
		return errRole()
	}
	return o.engine.Queue.Pause(ctx, process, o.caller.Signature(), hold)
}

func noSuchProcess(name string) catalog.Text {
	return catalog.Console("There is no process %q.", quoted(name))
}
