package office

import (
	"context"
	"slices"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Status is the state of the processes that the caller reads.
type Status struct {
	*queue.Status
	// IsWhole is set for a caller who reads every process. Only they are told what all processes share.
	IsWhole  bool
	Problems []alert.Problem
}

// Status reads the queues, the stages and the outbox, and says what needs a person.
func (o *Office) Status(ctx context.Context) (Status, error) {
	if err := o.needReader(); err != nil {
		return Status{}, err
	}
	s := o.engine.Settings
	isWhole := o.caller.Reads().All
	status, err := o.engine.Queue.Status(ctx, s.Names()...)
	if err == nil && !isWhole {
		status, err = o.narrowed(ctx, status)
	}
	if err != nil {
		return Status{}, err
	}
	return Status{status, isWhole, alert.Problems(s, status)}, nil
}

// narrowed copies what the caller may know, so that whatever is later added to a status stays hidden until it is
// named here. An error's own words may speak of any process or mail, and are left out.
func (o *Office) narrowed(ctx context.Context, whole *queue.Status) (*queue.Status, error) {
	hidden := catalog.Console("An administrator can see the cause.").In(o.engine.Settings.Language)
	status := &queue.Status{Now: whole.Now, Stages: map[string]queue.Stage{}, Faults: map[string]string{}}
	for _, p := range whole.Processes {
		if o.Reads(p.Name) {
			status.Processes = append(status.Processes, p)
		}
	}
	for name, stage := range whole.Stages {
		if stage.Error != "" {
			stage.Error = hidden
		}
		status.Stages[name] = stage
	}
	faults := []alert.Problem{{Kind: alert.People, Text: catalog.PeopleFileTitle}}
	for _, box := range o.mailboxes() {
		faults = append(faults, alert.Problem{Kind: alert.Mailbox, Of: box.Name, Text: catalog.MailboxTrouble.With(box.Name)})
	}
	for _, fault := range faults {
		if _, present := whole.Faults[fault.Name()]; present {
			status.Faults[fault.Name()] = fault.Text.In(o.engine.Settings.Language)
		}
	}
	return status, o.countNotices(ctx, status)
}

func (o *Office) countNotices(ctx context.Context, status *queue.Status) error {
	unsent, err := o.Outbox(ctx, false, 0)
	if err != nil {
		return err
	}
	status.Outbox = len(unsent)
	if len(unsent) > 0 {
		status.OldestNotice = unsent[0].Created
	}
	dead, err := o.Outbox(ctx, true, 0)
	status.Dead = len(dead)
	return err
}

// Day returns the outcomes of the last 24 hours. They are not kept by process, so a limited caller gets none.
func (o *Office) Day(ctx context.Context) ([]queue.Hour, error) {
	if !o.caller.Reads().All {
		return nil, nil
	}
	return o.engine.Queue.Day(ctx)
}

// Mailbox is a mailbox with the state of its reading.
type Mailbox struct {
	Name, Address string
	queue.MailboxState
}

// Mailboxes lists the mailboxes of the processes that the caller reads.
func (o *Office) Mailboxes(ctx context.Context) (boxes []Mailbox, err error) {
	for _, box := range o.mailboxes() {
		state, err := o.engine.Queue.Mailbox(box.Name).State(ctx)
		if err != nil {
			return nil, err
		}
		boxes = append(boxes, Mailbox{box.Name, box.Robot.Address, state})
	}
	return boxes, nil
}

func (o *Office) mailboxes() (boxes []*settings.Mailbox) {
	for _, box := range o.engine.Settings.Mailboxes {
		if o.caller.Reads().All || slices.ContainsFunc(box.Processes, func(p *settings.Process) bool { return o.Reads(p.Name) }) {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// UnderWay returns up to limit of the oldest requests that are in a state, from each process that the caller reads.
// They are all in Redis, so it does not ask the records.
func (o *Office) UnderWay(ctx context.Context, state queue.State, limit int) (jobs []Job, more bool, err error) {
	reads := o.caller.Reads()
	processes := reads.Names
	if reads.All {
		processes = []string{""}
	}
	for _, process := range processes {
		found, next, err := o.engine.Queue.Jobs(ctx, queue.Filter{State: state, Process: process, Limit: limit})
		if err != nil {
			return nil, false, err
		}
		more = more || next != 0
		for _, stored := range found {
			jobs = append(jobs, Job{Job: o.engine.Wrap(stored)})
		}
	}
	return jobs, more, nil
}
