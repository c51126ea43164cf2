package main

import (
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/settings"
)

type pauseCmd struct {
	Process string `arg:"" help:"The process."`
}

func (c *pauseCmd) Run(a *app) error { return hold(a, c.Process, true, "is paused") }

type resumeCmd pauseCmd

func (c *resumeCmd) Run(a *app) error { return hold(a, c.Process, false, "goes on") }

func hold(a *app, process string, paused bool, result string) error {
	return a.withEngine(func(e engine.Engine) error {
		_, err := named(e.Settings, process)
		if err == nil {
			err = e.Queue.Pause(a.ctx, process, operator(), paused)
		}
		if err == nil {
			a.printf("%s %s\n", process, result)
		}
		return err
	})
}

// named finds the process that the command line names.
func named(s *settings.Settings, name string) (*settings.Process, error) {
	if p := s.Process(name); p != nil {
		return p, nil
	}
	return nil, usage("there is no process %q: name one of %s", name, strings.Join(s.Names(), ", "))
}
