// Webform registers visitors on a web form, in a headless browser, and mails back a screenshot of each. It is a
// mailrun worker or, with -session, a step that stays up for a sheet's rows. README.md says how to try it.
package main

import (
	"context"
	"flag"
	"os"
	"os/signal"
	"syscall"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/worker"
)

func main() {
	var site reception
	var options worker.Options
	flag.StringVar(&site.url, "form", "", "the form's address (default: a practice form on loopback)")
	flag.StringVar(&site.browser, "browser", "", "the browser's program (default: Chromium or Chrome, wherever it is found)")
	flag.StringVar(&options.Config, "config", "", "the settings file (default: $MAILRUN_CONFIG, else ./mailrun.toml)")
	flag.BoolVar(&options.Follow, "follow", false, "stay up")
	asSession := flag.Bool("session", false, "be a step with session = true, not a worker")
	flag.Parse()

	log := zerolog.New(os.Stderr).With().Timestamp().Logger().Level(zerolog.InfoLevel)
	if err := run(log.WithContext(context.Background()), site, options, *asSession); err != nil {
		log.Fatal().Msg(err.Error())
	}
}

func run(ctx context.Context, site reception, options worker.Options, asSession bool) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if site.url == "" {
		practice := startPractice()
		defer practice.Close()
		site.url = practice.URL
		site.flags = loopbackOnly
	}
	if asSession {
		return site.session(ctx, os.Stdin, os.Stdout)
	}
	return work(ctx, site, options)
}

func work(ctx context.Context, site reception, options worker.Options) error {
	options.Steps = map[string]worker.Step{"register_visitor": site.register}
	return worker.Run(ctx, options)
}
