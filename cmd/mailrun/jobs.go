package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
)

type jobsCmd struct {
	State   string `placeholder:"STATE" help:"Only those that are queued, running, delayed, waiting, failed, completed, rejected or cancelled."`
	Process string `placeholder:"NAME" help:"Only those of this process."`
	From    string `placeholder:"ADDR" help:"Only those of this requester."`
	Parent  string `placeholder:"ID" help:"List this batch's rows instead."`
	JSON    bool   `help:"Print one JSON object on each line."`
}

// jobJSON is a job as `jobs --json` prints it.
type jobJSON struct {
	ID        string            `json:"id"`
	Process   string            `json:"process"`
	State     queue.State       `json:"state"`
	Step      string            `json:"step"`
	Version   int               `json:"version"`
	Revision  int               `json:"revision"`
	From      string            `json:"from"`
	Subject   string            `json:"subject"`
	Params    map[string]string `json:"params"`
	Reason    string            `json:"reason"`
	Failure   queue.Failure     `json:"failure"`
	CreatedAt time.Time         `json:"created_at"`
	UpdatedAt time.Time         `json:"updated_at"`
	EndedAt   *time.Time        `json:"ended_at"`
	Rows      *queue.Rows       `json:"rows,omitempty"`
	Parent    string            `json:"parent,omitempty"`
	Row       int               `json:"row,omitempty"`
}

func toJSON(j *queue.Job) jobJSON {
	return jobJSON{
		j.ID, j.Process, j.State, j.Step, j.Version, j.Revision, j.From, j.Subject, j.Params, j.Reason, j.Failure,
		j.Created, j.Updated, orNull(j.Ended), j.Rows, j.Parent, j.Row,
	}
}

func (c *jobsCmd) Run(a *app) error {
	filter := queue.Filter{State: queue.State(c.State), Process: c.Process, From: strings.ToLower(c.From), Parent: c.Parent}
	if c.State != "" && !slices.Contains(queue.States(), filter.State) {
		return usage("--state must be one of %s", queue.States())
	}
	return a.withFlow(func(f engine.Flow) error {
		if err := a.knowsProcess(f, c.Process); err != nil {
			return err
		}
		if c.JSON {
			return f.Queue.Each(a.ctx, filter, func(j *queue.Job) error { return a.printJSON(toJSON(j)) })
		}
		var t table
		t.add("ID", "CREATED", "PROCESS", "STATE", "STEP", "FROM", "SUBJECT", "REASON")
		err := f.Queue.Each(a.ctx, filter, func(j *queue.Job) error {
			subject := cmp.Or(j.Subject, "row "+strconv.Itoa(j.Row))
			t.add(j.ID, clock(j.Created, f.Settings.Zone), j.Process, j.State, j.Step, j.From, shorten(subject, 30), shorten(j.Reason, 100))
			return nil
		})
		if len(t) > 1 {
			a.printf("%s", t)
		}
		return err
	})
}

// knowsProcess keeps a misspelt name from reading as "no jobs". A process that has left the settings may still have some.
func (a *app) knowsProcess(f engine.Flow, name string) error {
	if name == "" || f.Settings.Process(name) != nil {
		return nil
	}
	if jobs, _, err := f.Queue.Jobs(a.ctx, queue.Filter{Process: name, Limit: 1}); len(jobs) > 0 || err != nil {
		return err
	}
	_, err := named(f.Settings, name)
	return err
}
