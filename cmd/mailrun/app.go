package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/user"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"
	"golang.org/x/term"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
)

// app is what every command is given. Results go to out, and logs to the context's logger.
type app struct {
	ctx    context.Context
	config string
	out    io.Writer
	// screen is nil unless stderr is a terminal.
	screen *screen
}

func newApp(ctx context.Context, config string, verbose bool) *app {
	a := &app{config: config, out: os.Stdout}
	var logs io.Writer = os.Stderr
	if term.IsTerminal(int(os.Stderr.Fd())) {
		a.screen = &screen{out: os.Stderr}
		logs = zerolog.ConsoleWriter{Out: a.screen, TimeFormat: time.TimeOnly, NoColor: os.Getenv("NO_COLOR") != ""}
	}
	log := zerolog.New(logs).With().Timestamp().Logger().Level(zerolog.InfoLevel)
	if verbose {
		log = log.Level(zerolog.DebugLevel)
	}
	redis.SetLogger(redisLog{log})
	a.ctx = log.WithContext(ctx)
	return a
}

// redisLog takes go-redis's remarks, which repeat the errors that it returns.
type redisLog struct{ log zerolog.Logger }

func (r redisLog) Printf(_ context.Context, format string, args ...any) {
	r.log.Debug().Msgf(format, args...)
}

func (a *app) complain(err error) {
	if a.screen == nil {
		zerolog.Ctx(a.ctx).Error().Msg(err.Error())
		return
	}
	fmt.Fprintln(a.screen, "mailrun:", printable(err.Error()))
}

// withEngine calls do with the settings and a connection to Redis.
func (a *app) withEngine(do func(engine.Engine) error) error {
	s, err := settings.Load(a.config)
	if err != nil {
		return err
	}
	q, err := service.Connect(a.ctx, s)
	if err != nil {
		return err
	}
	defer q.Close()
	return do(engine.Engine{Settings: s, Queue: q})
}

func (a *app) printf(format string, args ...any) {
	fmt.Fprint(a.out, printable(fmt.Sprintf(format, args...)))
}

// printJSON prints one object on one line.
func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// operator names whoever runs the command, for the history.
func operator() string {
	name := "operator"
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return cmp.Or(os.Getenv("SUDO_USER"), name) + " on " + service.Host()
}
