package main

import (
	"context"
	"errors"
	"os"

	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/try"
)

type tryCmd struct {
	Files   []string     `arg:"" optional:"" name:"file" help:"Scenarios (.toml), saved mails, or folders of them."`
	Quiet   bool         `help:"Print the conversation only of a scenario that fails."`
	Save    string       `placeholder:"DIR" help:"Also write each mail there, as an .eml file."`
	Serving servingFlags `embed:""`
}

func (c *tryCmd) Validate() error {
	switch {
	case c.Serving.Serve && len(c.Files) > 1:
		return errors.New("--serve plays one file at most")
	case !c.Serving.Serve && len(c.Files) == 0:
		return errors.New("give a scenario or a saved mail, or --serve")
	}
	return c.Serving.check()
}

func (c *tryCmd) Run(a *app) error {
	s, err := settings.Load(a.config)
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	options := try.Options{Settings: s, Program: program, Out: printer{a}, Quiet: c.Quiet, Save: c.Save}
	err = inSandbox(a, func(ctx context.Context) error {
		if !c.Serving.Serve {
			return try.Run(ctx, options, c.Files)
		}
		listener, err := c.Serving.listen(a)
		if err != nil {
			return err
		}
		first := ""
		if len(c.Files) > 0 {
			first = c.Files[0]
		}
		return try.Serve(ctx, options, first, listener)
	})
	if errors.Is(err, try.ErrUnmet) {
		return errReported
	}
	return err
}

// printer writes as [app.printf] does, so that a mail's control characters do not reach the terminal.
type printer struct{ *app }

func (p printer) Write(text []byte) (int, error) {
	p.printf("%s", text)
	return len(text), nil
}
