package main

import "github.com/mailrun/mailrun/internal/engine"

type editCmd struct {
	Target target   `embed:""`
	Set    []string `required:"" sep:"none" placeholder:"NAME=VALUE" help:"A new value; an empty one clears it. May be repeated."`
}

func (c *editCmd) Run(a *app) error {
	given, err := pairs(c.Set)
	if err != nil {
		return err
	}
	return c.Target.steer(a, func(e engine.Engine, o engine.Order) (*engine.Job, error) { return e.Edit(a.ctx, o, given) })
}
