package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/console"
	"github.com/mailrun/mailrun/internal/console/access"
	"github.com/mailrun/mailrun/internal/settings"
)

const consoleAddress = "127.0.0.1:8025"

type consoleCmd struct {
	Listen string `placeholder:"ADDR" help:"Where the console listens. Default: 127.0.0.1:8025."`
}

func (c *consoleCmd) Run(a *app) error {
	serve, err := c.open(a)
	if err != nil {
		return err
	}
	return serve(a.ctx)
}

// open does all that can fail at once, so that `run` starts no stage beside a console that cannot start.
func (c *consoleCmd) open(a *app) (serve func(context.Context) error, err error) {
	token := strings.TrimSpace(os.Getenv(settings.ConsoleToken))
	if token != "" && len(token) < access.ShortestToken {
		return nil, needToken()
	}
	s, err := settings.Load(a.config)
	if err == nil {
		err = access.Check(s, token)
	}
	if errors.Is(err, access.ErrNoWayIn) {
		return nil, needToken()
	}
	if err != nil {
		return nil, err
	}
	listener, err := listen(a, cmp.Or(c.Listen, consoleAddress))
	if err != nil {
		return nil, err
	}
	zerolog.Ctx(a.ctx).Info().Msgf("the console is at http://%s", listener.Addr())
	return func(ctx context.Context) error {
		return console.Serve(ctx, listener, console.Options{Settings: s, Token: token})
	}, nil
}

func needToken() error {
	return usage("the console needs a secret of %d characters or more in $%s, or an [[access]] block in the settings. "+
		"Make one with: export %[2]s=$(openssl rand -hex 16), or in PowerShell: $env:%[2]s = (New-Guid).Guid", access.ShortestToken, settings.ConsoleToken)
}

func listen(a *app, address string) (net.Listener, error) {
	_, port, _ := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, usage("--listen %s: write HOST:PORT, as in %s", address, consoleAddress)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("the console cannot start: %w; --listen gives it another address", err)
	}
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
		zerolog.Ctx(a.ctx).Warn().Msg("the console speaks plain HTTP beyond this machine: put a TLS proxy in front of it")
	}
	return listener, nil
}
