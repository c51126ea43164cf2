package main

import "github.com/mailrun/mailrun/internal/flow"

type reassignCmd struct {
	Target    target   `embed:""`
	Approvers []string `arg:"" name:"address" help:"Who may decide instead. Any one of them does."`
}

func (c *reassignCmd) Run(a *app) error {
	return c.Target.steer(a, func(f flow.Flow, o flow.Order) (*flow.Job, error) { return f.Reassign(a.ctx, o, c.Approvers) })
}
