package main

import "github.com/mailrun/mailrun/internal/engine"

type reassignCmd struct {
	Target    target   `embed:""`
	Approvers []string `arg:"" name:"address" help:"Who may decide instead. Any one of them does."`
}

func (c *reassignCmd) Run(a *app) error {
	return c.Target.steer(a, func(e engine.Engine, o engine.Order) (*engine.Job, error) { return e.Reassign(a.ctx, o, c.Approvers) })
}
