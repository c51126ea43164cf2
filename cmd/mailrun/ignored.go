package main

import (
	"slices"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/text/clip"
)

type ignoredCmd struct {
	JSON bool `help:"Print one JSON object on each line."`
}

func (c *ignoredCmd) Run(a *app) error {
	return a.withEngine(func(e engine.Engine) error {
		mails, err := e.Queue.Ignored(a.ctx, 0)
		var t table
		t.add("WHEN", "FROM", "SUBJECT", "REASON")
		for _, mail := range slices.Backward(mails) {
			if !c.JSON {
				t.add(clock(mail.At, e.Settings.Zone), mail.From, clip.Characters(mail.Subject, 40), mail.Reason)
			} else if err := a.printJSON(mail); err != nil {
				return err
			}
		}
		if len(t) > 1 {
			a.printf("%s", t)
		}
		return err
	})
}
