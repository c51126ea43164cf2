package main

import (
	"context"
	"errors"
	"syscall"

	"github.com/mailrun/mailrun/internal/demo"
)

type demoCmd struct {
	Serving servingFlags `embed:""`
}

func (c *demoCmd) Validate() error { return c.Serving.check() }

func (c *demoCmd) Run(a *app) error {
	err := inSandbox(a, func(ctx context.Context) error {
		if !c.Serving.Serve {
			return demo.Run(ctx, a.out)
		}
		listener, err := c.Serving.listen(a)
		if err != nil {
			return err
		}
		return demo.Serve(ctx, a.out, listener)
	})
	if errors.Is(err, context.Canceled) || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}
