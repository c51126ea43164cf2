package main

import (
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/mailer"
	"github.com/mailrun/mailrun/worker"
)

type runCmd struct {
	Console bool       `help:"Also serve the console. It needs $MAILRUN_CONSOLE_TOKEN, or [[access]] in the settings."`
	Tags    []string   `placeholder:"TAG" help:"Run the steps that are on these tags. Default: the tag default, which steps without on have."`
	Web     consoleCmd `embed:""`
}

func (c *runCmd) Validate() error {
	if c.Web.Listen != "" && !c.Console {
		return errors.New("--listen goes with --console")
	}
	return nil
}

func (c *runCmd) Run(a *app) error {
	stages, ctx := errgroup.WithContext(a.ctx)
	if c.Console {
		serve, err := c.Web.open(a)
		if err != nil {
			return err
		}
		stages.Go(func() error { return serve(ctx) })
	}
	stages.Go(func() error { return dispatcher.Run(ctx, dispatcher.Options{Config: a.config, Follow: true}) })
	stages.Go(func() error { return worker.Run(ctx, worker.Options{Config: a.config, Tags: c.Tags, Follow: true}) })
	stages.Go(func() error { return mailer.Run(ctx, mailer.Options{Config: a.config, Follow: true}) })
	return stages.Wait()
}
