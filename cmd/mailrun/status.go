package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

type statusCmd struct {
	Check bool `help:"Exit 1 if something needs a person."`
	JSON  bool `help:"Print one JSON object."`
}

// statusJSON is what `status` shows, in either form.
type statusJSON struct {
	Processes []processJSON `json:"processes"`
	Batches   []job.JSON    `json:"batches"`
	Waiting   []waitJSON    `json:"waiting"`
	Tags      []tagJSON     `json:"tags"`
	Licences  []licenceJSON `json:"licences"`
	SlotsUsed int           `json:"slots_used"`
	Slots     int           `json:"slots,omitempty"`
	Outbox    int           `json:"outbox"`
	Memory    queue.Memory  `json:"redis_memory"`
	Dead      int           `json:"dead"`
	Ignored   int           `json:"ignored"`
	Stages    []stageJSON   `json:"stages"`
	Mailboxes []mailboxJSON `json:"mailboxes"`
	Problems  []problemJSON `json:"problems"`
}

type processJSON struct {
	Name      string              `json:"name"`
	Jobs      map[queue.State]int `json:"jobs"`
	SlotsUsed int                 `json:"slots_used"`
	Slots     int                 `json:"slots,omitempty"`
	Paused    string              `json:"paused,omitempty"`
	OpensAt   *time.Time          `json:"opens_at,omitempty"`
	NextRunAt *time.Time          `json:"next_run_at,omitempty"`
}

type mailboxJSON struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	// ReadAt is the time up to which all its mail has been dealt with.
	ReadAt       *time.Time `json:"read_at"`
	FailingSince *time.Time `json:"failing_since"`
}

type stageJSON struct {
	Name  string     `json:"name"`
	RanAt *time.Time `json:"ran_at"`
	Host  string     `json:"host"`
	Error string     `json:"error"`
}

type problemJSON struct {
	Kind string `json:"kind"`
	Of   string `json:"of"`
	Text string `json:"text"`
	Fix  string `json:"fix"`
}

func (c *statusCmd) Run(a *app) error {
	return a.withEngine(func(e engine.Engine) error {
		status, err := e.Queue.Status(a.ctx, e.Settings.Names()...)
		if err != nil {
			return err
		}
		view := summarise(e.Settings, status)
		if view.Mailboxes, err = mailboxStates(a.ctx, e); err != nil {
			return err
		}
		err = e.Queue.Each(a.ctx, queue.Filter{State: queue.Waiting}, func(stored *queue.Job) error {
			j := e.Wrap(stored)
			view.countWaiting(j)
			if j.Rows != nil && j.Rows.Left > 0 {
				view.Batches = append(view.Batches, j.JSON())
			}
			return nil
		})
		if err == nil && c.JSON {
			err = a.printJSON(view)
		} else if err == nil {
			view.print(a, e.Settings.Zone)
		}
		if err == nil && c.Check && len(view.Problems) > 0 {
			return errReported
		}
		return err
	})
}

func mailboxStates(ctx context.Context, e engine.Engine) (lines []mailboxJSON, err error) {
	for _, box := range e.Settings.Mailboxes {
		state, err := e.Queue.Mailbox(box.Name).State(ctx)
		if err != nil {
			return nil, err
		}
		lines = append(lines, mailboxJSON{box.Name, box.Robot.Address, orNull(state.ReadUpTo), orNull(state.FailingSince)})
	}
	return lines, nil
}

func summarise(s *settings.Settings, status *queue.Status) *statusJSON {
	view := &statusJSON{
		Processes: []processJSON{}, Batches: []job.JSON{}, Problems: []problemJSON{},
		Waiting: []waitJSON{}, Tags: tagsOf(s, status), Licences: licencesOf(s, status),
		Slots: int(s.Slots), Outbox: status.Outbox, Dead: status.Dead, Memory: status.Memory, Ignored: status.Ignored,
	}
	for _, p := range status.Processes {
		line := processJSON{Name: p.Name, Jobs: p.Jobs, SlotsUsed: p.Slots, Paused: p.Paused}
		if spec := s.Process(p.Name); spec != nil {
			line.Slots = int(spec.Slots)
			if !spec.Calendar.Open(s.Now()) {
				line.OpensAt = orNull(spec.Calendar.Next(s.Now()))
			}
			if spec.Timetable != nil {
				line.NextRunAt = orNull(spec.Timetable.After(s.Now()))
			}
		}
		view.Processes = append(view.Processes, line)
		view.SlotsUsed = view.SlotsUsed + p.Slots
	}
	for _, name := range queue.Stages() {
		stage := status.Stages[name]
		view.Stages = append(view.Stages, stageJSON{name, orNull(stage.Ran), stage.Host, stage.Error})
	}
	for _, p := range alert.Problems(s, status) {
		view.Problems = append(view.Problems, problemJSON{p.Kind, p.Of, p.Text.EN, p.Fix})
	}
	return view
}

func (v *statusJSON) print(a *app, zone *time.Location) {
	var queues, stages, rest table
	queues.add("PROCESS", "QUEUED", "RUNNING", "DELAYED", "WAITING", "FAILED", "COMPLETED", "REJECTED", "CANCELLED", "SLOTS", "")
	for _, p := range v.Processes {
		row := []any{p.Name}
		for _, state := range queue.States() {
			row = append(row, p.Jobs[state])
		}
		queues.add(append(row, fmt.Sprintf("%d/%d", p.SlotsUsed, p.Slots), p.remark(zone))...)
	}
	stages.add("STAGE", "LAST RUN", "HOST", "")
	for _, stage := range v.Stages {
		if stage.RanAt == nil {
			stages.add(stage.Name, "never")
		} else {
			stages.add(stage.Name, clock(*stage.RanAt, zone), stage.Host, stage.Error)
		}
	}
	for _, p := range v.Processes {
		if p.NextRunAt != nil {
			rest.add("schedule", p.Name+" runs next at "+clock(*p.NextRunAt, zone))
		}
	}
	for _, box := range v.Mailboxes {
		if len(v.Mailboxes) > 1 { // A lone mailbox is as well as the stages are.
			rest.add("mailbox", box.describe(zone))
		}
	}
	for _, batch := range v.Batches {
		rest.add("batch", batch.ID+" of "+batch.Process+": "+rowCounts(batch.Rows))
	}
	v.addRobots(&rest, zone)
	if v.Slots > 0 {
		rest.add("slots", fmt.Sprintf("%d of %d in use", v.SlotsUsed, v.Slots))
	}
	if m := v.Memory; m.Limit > 0 {
		rest.add("redis", fmt.Sprintf("%d of %d MB in use (%d%%)", m.Used>>20, m.Limit>>20, m.Percent()))
	} else if m.Used > 0 {
		rest.add("redis", fmt.Sprintf("%d MB in use, and no maxmemory is set", m.Used>>20))
	}
	rest.add("outbox", fmt.Sprintf("%d unsent, %d dead", v.Outbox, v.Dead))
	rest.add("ignored", fmt.Sprintf("%d (\"mailrun ignored\" says why)", v.Ignored))
	a.printf("%s\n%s\n%s\n%s\n", queues, stages, rest, cmp.Or(v.problems(), "Nothing needs a person."))
}

func (m mailboxJSON) describe(zone *time.Location) string {
	text := m.Name + " has not been read yet"
	if m.ReadAt != nil {
		text = m.Name + " is read up to " + clock(*m.ReadAt, zone)
	}
	if m.FailingSince != nil {
		text += ", and has been failing since " + clock(*m.FailingSince, zone)
	}
	return text
}

func (p processJSON) remark(zone *time.Location) string {
	switch {
	case p.Paused != "":
		return "paused " + p.Paused
	case p.OpensAt != nil:
		return "closed until " + clock(*p.OpensAt, zone)
	case p.Slots == 0:
		return "not in these settings"
	}
	return ""
}

func (v *statusJSON) problems() (text string) {
	for _, p := range v.Problems {
		text += "\n  " + p.Text + "\n    " + p.Fix
	}
	if text != "" {
		text = "Needs a person:" + text
	}
	return text
}
