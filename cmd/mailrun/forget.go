package main

import (
	"strconv"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/records"
)

type forgetCmd struct {
	Address string `arg:"" help:"The person's whole address."`
	Yes     bool   `help:"Erase. Without it, only count."`
}

func (c *forgetCmd) Run(a *app) error {
	if !people.IsAddress(c.Address) {
		return usage("%q is not a whole address, such as aiko@example.com", c.Address)
	}
	return a.withEngine(func(e engine.Engine) error {
		forgotten, err := records.Forget(a.ctx, e.Settings, e.Queue, c.Address, !c.Yes)
		if err != nil {
			return err
		}
		if !c.Yes {
			a.printf("Ended requests of %s, which would be erased with their mails and files: %d\n", c.Address, forgotten.Requests)
			printLeft(a, forgotten)
			return usage("nothing was erased: add --yes, which cannot be undone")
		}
		var t table
		t.add("requests, with their rows and mails", forgotten.Requests)
		t.add("mails that started nothing", forgotten.Mails)
		if e.Settings.Records != nil {
			t.add("files in the store", forgotten.Files)
		}
		a.printf("Erased\n%s", indent(t.String()))
		printLeft(a, forgotten)
		return nil
	})
}

func printLeft(a *app, forgotten records.Forgotten) {
	var t table
	for _, left := range forgotten.Left {
		t.add("job "+left.Job.ID, left.Why)
	}
	counted := func(what string, count int, why string) {
		if count > 0 {
			t.add(what+": "+strconv.Itoa(count), why)
		}
	}
	if forgotten.Keys > 0 {
		t.add("business keys", "any that these requests took stay held, so that the work is not done twice")
	}
	counted("files", forgotten.Shared, "another job has the same content")
	counted("decisions", forgotten.Decided, "they belong to the records of other people's requests")
	if len(t) > 0 {
		a.printf("\nLeft\n%s", indent(t.String()))
	}
	a.printf("\nThe mailbox, backups, logs and whatever the steps wrote are not mailrun's to erase.\n")
}
