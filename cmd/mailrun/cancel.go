package main

import "github.com/mailrun/mailrun/internal/flow"

type cancelCmd struct {
	Target target `embed:""`
}

func (c *cancelCmd) Run(a *app) error {
	return c.Target.steer(a, func(f flow.Flow, o flow.Order) (*flow.Job, error) { return f.Cancel(a.ctx, o) })
}
