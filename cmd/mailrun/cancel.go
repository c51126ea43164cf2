package main

import "github.com/mailrun/mailrun/internal/engine"

type cancelCmd struct {
	Target target `embed:""`
}

func (c *cancelCmd) Run(a *app) error {
	return c.Target.steer(a, func(f engine.Flow, o engine.Order) (*engine.Job, error) { return f.Cancel(a.ctx, o) })
}
