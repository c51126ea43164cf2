package main

import (
	"golang.org/x/sync/errgroup"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/mailer"
	"github.com/mailrun/mailrun/worker"
)

type runCmd struct{}

func (c *runCmd) Run(a *app) error {
	stages, ctx := errgroup.WithContext(a.ctx)
	stages.Go(func() error { return dispatcher.Run(ctx, dispatcher.Options{Config: a.config, Follow: true}) })
	stages.Go(func() error { return worker.Run(ctx, worker.Options{Config: a.config, Follow: true}) })
	stages.Go(func() error { return mailer.Run(ctx, mailer.Options{Config: a.config, Follow: true}) })
	return stages.Wait()
}
