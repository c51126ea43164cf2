package main

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
	"github.com/mailrun/mailrun/internal/text/clip"
)

type mailsCmd struct {
	Action string `placeholder:"ACTION" help:"Only those with this fate: queue, reply, reject or ignore."`
	From   string `placeholder:"ADDR" help:"Only those of this sender: an address, a part of it, or *@example.com."`
	Search string `placeholder:"TEXT" help:"Only those with each of these words in the subject, the sender or the sender's name."`
	bounds
	JSON bool `help:"Print one JSON object on each line."`
}

func (c *mailsCmd) Run(a *app) error {
	if c.Action != "" && !slices.Contains(records.Actions(), c.Action) {
		return usage("--action must be one of %s", strings.Join(records.Actions(), ", "))
	}
	return a.withReader(func(e engine.Engine, r *records.Reader) error {
		period, err := c.period(e.Settings.Zone)
		if err != nil {
			return err
		}
		query := records.MailQuery{Action: c.Action, From: c.From, Search: c.Search, Period: period}
		if c.JSON {
			return a.warnIfIncomplete(r.EachMail(a.ctx, query, func(m queue.Mail) error { return a.printJSON(records.FateOf(m)) }))
		}
		t := a.longTable("WHEN", "FROM", "SUBJECT", "ACTION", "JOB", "REASON")
		defer t.flush()
		return a.warnIfIncomplete(r.EachMail(a.ctx, query, func(m queue.Mail) error {
			t.add(clock(m.At, e.Settings.Zone), m.From, clip.Characters(m.Subject, 40), m.Action, m.Job, clip.Characters(m.Reason, 100))
			return nil
		}))
	})
}
