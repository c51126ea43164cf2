package main

import "github.com/mailrun/mailrun/internal/flow"

type skipCmd struct {
	Target target `embed:""`
}

func (c *skipCmd) Run(a *app) error {
	return c.Target.steer(a, func(f flow.Flow, o flow.Order) (*flow.Job, error) { return f.Skip(a.ctx, o) })
}
