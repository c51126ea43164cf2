package main

import (
	"cmp"
	"errors"
	"os/signal"
	"syscall"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/demo"
)

type demoCmd struct {
	Serve  bool   `help:"Stay up, for a browser, a mail client and redis-cli."`
	Listen string `placeholder:"ADDR" help:"With --serve: where the console listens. Default: a free port on 127.0.0.1."`
}

func (c *demoCmd) Validate() error {
	if c.Listen != "" && !c.Serve {
		return errors.New("--listen goes with --serve")
	}
	return nil
}

func (c *demoCmd) Run(a *app) error {
	// Neither `demo | head` nor a closed terminal may leave the demo's folder behind.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(a.ctx, syscall.SIGHUP)
	defer stop()
	if log := zerolog.Ctx(ctx); log.GetLevel() > zerolog.DebugLevel { // without --verbose, the mail tells the story
		ctx = log.Level(zerolog.ErrorLevel).WithContext(ctx)
	}
	var err error
	if !c.Serve {
		err = demo.Run(ctx, a.out)
	} else if listener, refused := listen(a, cmp.Or(c.Listen, "127.0.0.1:0")); refused != nil {
		err = refused
	} else {
		err = demo.Serve(ctx, a.out, listener)
	}
	if ctx.Err() != nil || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}
