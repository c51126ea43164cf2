package main

import (
	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/text/clip"
)

type dispatchCmd struct {
	Follow bool `xor:"mode" help:"Stay up, and take mail as it arrives."`
	DryRun bool `xor:"mode" help:"Only list what would be done with each mail."`
}

func (c *dispatchCmd) Run(a *app) error {
	collectAt(100) // it holds a batch of mails, and would need the most memory of the three
	options := dispatcher.Options{Config: a.config, Follow: c.Follow}
	if !c.Follow {
		options.Progress = a.screen.progress("mails")
	}
	var verdicts table
	if c.DryRun {
		options.DryRun = func(v dispatcher.Verdict) { verdicts.add(v.Action, v.From, clip.Characters(v.Subject, 40), v.Reason) }
	}
	err := dispatcher.Run(a.ctx, options)
	a.printf("%s", verdicts)
	return err
}
