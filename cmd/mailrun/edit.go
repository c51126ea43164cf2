package main

import (
	"errors"

	"github.com/mailrun/mailrun/internal/flow"
	"github.com/mailrun/mailrun/internal/phrase"
)

type editCmd struct {
	Target target   `embed:""`
	Set    []string `required:"" sep:"none" placeholder:"NAME=VALUE" help:"A new value; an empty one clears it. May be repeated."`
}

func (c *editCmd) Run(a *app) error {
	given, err := pairs(c.Set)
	if err != nil {
		return err
	}
	err = c.Target.steer(a, func(f flow.Flow, o flow.Order) (*flow.Job, error) { return f.Edit(a.ctx, o, given) })
	if _, wrongValue := errors.AsType[phrase.Text](err); wrongValue {
		return usageError{err}
	}
	return err
}
