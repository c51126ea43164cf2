package main

import (
	"errors"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/records"
	"github.com/mailrun/mailrun/internal/text/clip"
)

type reconcileCmd struct {
	Done []string `placeholder:"ID" help:"Instead, complete a job that you know did its work after the backup. Its key stays held, and nobody is mailed. Needs no records."`
}

func (c *reconcileCmd) Run(a *app) error {
	if len(c.Done) > 0 {
		return c.markDone(a)
	}
	return a.withEngine(func(e engine.Engine) error {
		done, err := records.Reconcile(a.ctx, e.Settings, e.Queue, operator())
		if errors.Is(err, records.ErrNoRecords) {
			return usage("%v, so there is nothing to compare Redis with; --done settles a job by hand", err)
		}
		printUnknown(a, done, e.Settings.Zone) // Even after an error: a second run would not list these again.
		printLost(a, done, e.Settings.Zone)
		if err != nil {
			return err
		}
		var t table
		t.add("jobs settled as ended", done.Settled)
		t.add("ended jobs put back", done.Returned)
		t.add("jobs failed as unknown", len(done.Unknown))
		t.add("unended jobs lost", len(done.Lost))
		t.add("jobs erased again", done.Erased)
		t.add("outdated notices dropped", done.Notices)
		t.add("business keys held", done.Keys)
		a.printf("%s", t)
		return nil
	})
}

func (c *reconcileCmd) markDone(a *app) error {
	return a.withReader(func(e engine.Engine, r *records.Reader) error {
		for _, given := range c.Done {
			id, err := r.ResolveKept(a.ctx, given)
			if err != nil {
				return err
			}
			if err := records.MarkDone(a.ctx, e.Queue, id, operator()); err != nil {
				return err
			}
			a.printf("%s is completed\n", id)
		}
		return nil
	})
}

func printUnknown(a *app, done records.Reconciled, zone *time.Location) {
	if len(done.Unknown) == 0 {
		return
	}
	var t table
	t.add("ID", "CREATED", "PROCESS", "STEP", "FROM", "SUBJECT")
	for _, j := range done.Unknown {
		t.add(j.ID, clock(j.Created, zone), j.Process, j.Step, j.From, clip.Characters(j.Subject, 40))
	}
	a.printf("These jobs have failed as unknown. Find out what each did, then retry, skip or cancel it.\n%s\n", indent(t.String()))
}

func printLost(a *app, done records.Reconciled, zone *time.Location) {
	if len(done.Lost) == 0 {
		return
	}
	var t table
	t.add("ID", "CREATED", "PROCESS", "LAST KNOWN", "FROM", "SUBJECT", "MAIL", "WHAT NOW")
	for _, lost := range done.Lost {
		j := lost.Job
		mail := "none"
		next := "submit it again"
		if lost.Mail != nil {
			mail = lost.Mail.Mailbox + " <" + lost.Mail.MessageID + ">"
			next = "move its mail back to the inbox"
		}
		if j.Touched {
			next = "work had begun: see above"
		}
		t.add(j.ID, clock(j.Created, zone), j.Process, string(j.State)+" "+j.Step, j.From, clip.Characters(j.Subject, 40), mail, next)
	}
	a.printf("Redis lost these jobs before they ended. One may have gone on after it was last recorded, so check first.\n%s\n", indent(t.String()))
}
