package main

import "github.com/mailrun/mailrun/internal/engine"

type cancelCmd struct {
	Target target `embed:""`
}

func (c *cancelCmd) Run(a *app) error {
	return c.Target.steer(a, func(e engine.Engine, o engine.Order) (*engine.Job, error) { return e.Cancel(a.ctx, o) })
}
