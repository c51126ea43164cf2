package main

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os/signal"
	"syscall"

	"github.com/rs/zerolog"
)

// servingFlags keep `demo` or `try` up.
type servingFlags struct {
	Serve  bool   `help:"Stay up, for a browser, a mail client and redis-cli."`
	Listen string `placeholder:"ADDR" help:"With --serve: where the console listens. Default: a free port on 127.0.0.1."`
}

func (f servingFlags) check() error {
	if f.Listen != "" && !f.Serve {
		return errors.New("--listen goes with --serve")
	}
	return nil
}

func (f servingFlags) listen(a *app) (net.Listener, error) {
	return listen(a, cmp.Or(f.Listen, "127.0.0.1:0"))
}

// inSandbox runs something that has a temporary folder to remove, which neither `| head` nor a closed terminal may
// leave behind. If it is interrupted and fails, the error is context.Canceled.
func inSandbox(a *app, run func(context.Context) error) error {
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(a.ctx, syscall.SIGHUP)
	defer stop()
	if log := zerolog.Ctx(ctx); log.GetLevel() > zerolog.DebugLevel { // without --verbose, the mail tells the story
		ctx = log.Level(zerolog.ErrorLevel).WithContext(ctx)
	}
	err := run(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Canceled
	}
	return err
}
