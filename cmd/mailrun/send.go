package main

import "github.com/mailrun/mailrun/mailer"

type sendCmd struct {
	Follow bool `help:"Stay up, and send notices as they come."`
}

func (c *sendCmd) Run(a *app) error {
	runOnOneCore()
	options := mailer.Options{Config: a.config, Follow: c.Follow}
	if !c.Follow {
		options.Progress = a.screen.progress("notices")
	}
	return mailer.Run(a.ctx, options)
}
