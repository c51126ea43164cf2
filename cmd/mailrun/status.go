package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/engine"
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
	Batches   []jobJSON     `json:"batches"`
	SlotsUsed int           `json:"slots_used"`
	Slots     int           `json:"slots,omitempty"`
	Outbox    int           `json:"outbox"`
	Dead      int           `json:"dead"`
	Ignored   int           `json:"ignored"`
	Stages    []stageJSON   `json:"stages"`
	Problems  []problemJSON `json:"problems"`
}

type processJSON struct {
	Name      string              `json:"name"`
	Jobs      map[queue.State]int `json:"jobs"`
	SlotsUsed int                 `json:"slots_used"`
	Slots     int                 `json:"slots,omitempty"`
	Paused    string              `json:"paused,omitempty"`
	OpensAt   *time.Time          `json:"opens_at,omitempty"`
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
	return a.withFlow(func(f engine.Flow) error {
		status, err := f.Queue.Status(a.ctx, f.Settings.Names()...)
		if err != nil {
			return err
		}
		view := summarise(f.Settings, status)
		err = f.Queue.Each(a.ctx, queue.Filter{State: queue.Waiting}, func(j *queue.Job) error {
			if j.Rows != nil && j.Rows.Left > 0 {
				view.Batches = append(view.Batches, toJSON(j))
			}
			return nil
		})
		if err == nil && c.JSON {
			err = a.printJSON(view)
		} else if err == nil {
			view.print(a, f.Settings.Zone)
		}
		if err == nil && c.Check && len(view.Problems) > 0 {
			return errReported
		}
		return err
	})
}

func summarise(s *settings.Settings, status *queue.Status) *statusJSON {
	view := &statusJSON{
		Processes: []processJSON{}, Batches: []jobJSON{}, Problems: []problemJSON{},
		Slots: int(s.Slots), Outbox: status.Outbox, Dead: status.Dead, Ignored: status.Ignored,
	}
	for _, p := range status.Processes {
		line := processJSON{Name: p.Name, Jobs: p.Jobs, SlotsUsed: p.Slots, Paused: p.Paused}
		if spec := s.Process(p.Name); spec != nil {
			if line.Slots = int(spec.Slots); !spec.Calendar.Open(status.Now) {
				line.OpensAt = orNull(spec.Calendar.Next(status.Now))
			}
		}
		view.Processes, view.SlotsUsed = append(view.Processes, line), view.SlotsUsed+p.Slots
	}
	for _, name := range alert.Stages() {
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
	for _, batch := range v.Batches {
		rest.add("batch", batch.ID+" of "+batch.Process+": "+rowCounts(batch.Rows))
	}
	if v.Slots > 0 {
		rest.add("slots", fmt.Sprintf("%d of %d in use", v.SlotsUsed, v.Slots))
	}
	rest.add("outbox", fmt.Sprintf("%d unsent, %d dead", v.Outbox, v.Dead))
	rest.add("ignored", fmt.Sprintf("%d (\"mailrun ignored\" says why)", v.Ignored))
	a.printf("%s\n%s\n%s\n%s\n", queues, stages, rest, cmp.Or(v.problems(), "Nothing needs a person."))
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
