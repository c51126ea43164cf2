package main

import "github.com/mailrun/mailrun/internal/engine"

type skipCmd struct {
	Target target `embed:""`
}

func (c *skipCmd) Run(a *app) error {
	return c.Target.steer(a, func(f engine.Flow, o engine.Order) (*engine.Job, error) { return f.Skip(a.ctx, o) })
}
