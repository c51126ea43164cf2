package main

import "github.com/mailrun/mailrun/internal/engine"

type skipCmd struct {
	Target target   `embed:""`
	Set    []string `sep:"none" placeholder:"NAME=VALUE" help:"A value that the step would have given. May be repeated."`
}

func (c *skipCmd) Run(a *app) error {
	given, err := pairs(c.Set)
	if err != nil {
		return err
	}
	return c.Target.steer(a, func(e engine.Engine, o engine.Order) (*engine.Job, error) { return e.Skip(a.ctx, o, given...) })
}
