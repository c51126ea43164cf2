// Webform is a mailrun worker that registers a visitor on a web form, in a headless browser, and mails back a
// screenshot. README.md says how to try it.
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
	flag.Parse()

	log := zerolog.New(os.Stderr).With().Timestamp().Logger().Level(zerolog.InfoLevel)
	if err := work(log.WithContext(context.Background()), site, options); err != nil {
		log.Fatal().Msg(err.Error())
	}
}

func work(ctx context.Context, site reception, options worker.Options) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if site.url == "" {
		practice := startPractice()
		defer practice.Close()
		site.url = practice.URL
	}
	options.Steps = map[string]worker.Step{"register_visitor": site.register}
	return worker.Run(ctx, options)
}
