package main

import (
	"slices"
	"strconv"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
	"github.com/mailrun/mailrun/internal/text/clip"
)

type jobsCmd struct {
	State    string `placeholder:"STATE" help:"Only those that are queued, running, delayed, waiting, failed, completed, rejected or cancelled."`
	Process  string `placeholder:"NAME" help:"Only those of this process."`
	From     string `placeholder:"ADDR" help:"Only those of this requester: an address, a part of it, or *@example.com."`
	Approver string `placeholder:"ADDR" help:"Only those that this person approved or refused."`
	Search   string `placeholder:"TEXT" help:"Only those with each of these words in the subject, the sender, the sender's name or a value."`
	bounds
	Parent string `placeholder:"ID" help:"List this batch's rows instead."`
	JSON   bool   `xor:"form" help:"Print one JSON object on each line."`
	CSV    bool   `xor:"form" help:"Print a CSV file for Excel."`
}

func (c *jobsCmd) Run(a *app) error {
	query := records.Query{State: queue.State(c.State), Process: c.Process, From: c.From, Approver: c.Approver, Search: c.Search, Parent: c.Parent}
	if c.State != "" && !slices.Contains(queue.States(), query.State) {
		return usage("--state must be one of %s", queue.States())
	}
	return a.withReader(func(e engine.Engine, r *records.Reader) (err error) {
		if query.Period, err = c.period(e.Settings.Zone); err != nil {
			return err
		}
		if err := a.knowsProcess(e, r, c.Process); err != nil {
			return err
		}
		if c.CSV {
			return r.WriteCSV(a.ctx, a.out, query)
		}
		if c.JSON {
			return a.warnIfIncomplete(r.EachJob(a.ctx, query, func(j records.Job) error { return a.printJSON(e.Wrap(j.Job).JSON()) }))
		}
		t := a.longTable("ID", "CREATED", "PROCESS", "STATE", "STEP", "FROM", "SUBJECT", "REASON")
		defer t.flush()
		return a.warnIfIncomplete(r.EachJob(a.ctx, query, func(j records.Job) error {
			subject := j.Subject
			if j.Parent != "" {
				subject = "row " + strconv.Itoa(j.Row)
			}
			t.add(j.ID, clock(j.Created, e.Settings.Zone), j.Process, j.State, j.Step, j.From, clip.Characters(subject, 30), clip.Characters(j.Reason, 100))
			return nil
		}))
	})
}

// knowsProcess keeps a misspelt name from reading as "no jobs". A process that has left the settings may still have some.
func (a *app) knowsProcess(e engine.Engine, r *records.Reader, name string) error {
	if name == "" || e.Settings.Process(name) != nil {
		return nil
	}
	if page, err := r.Jobs(a.ctx, records.Query{Process: name, Limit: 1}); len(page.Jobs) > 0 || err != nil {
		return err
	}
	_, err := named(e.Settings, name)
	return err
}
