package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/setup/checkup"
)

type checkCmd struct {
	Timeout time.Duration `default:"20s" help:"How long the servers have to answer."`
}

func (c *checkCmd) Run(a *app) error {
	if c.Timeout <= 0 {
		return usage("--timeout must be more than zero, such as 20s")
	}
	s, err := settings.Load(a.config)
	if err != nil {
		var findings []checkup.Finding
		for line := range strings.SplitSeq(err.Error(), "\n") {
			findings = append(findings, checkup.Finding{Level: checkup.Problem, Topic: "settings", Text: line})
		}
		a.printFindings(findings)
		a.printf("Nothing else can be tried until the settings load.\n")
		return errors.Join(errReported, err)
	}
	ctx, cancel := context.WithTimeout(a.ctx, c.Timeout)
	defer cancel()
	if problems := a.printFindings(checkup.Run(ctx, s)); problems > 0 {
		return errReported
	}
	return nil
}

func (a *app) printFindings(findings []checkup.Finding) (problems int) {
	counts := map[checkup.Level]int{}
	for _, f := range findings {
		counts[f.Level]++
		a.printf("%-7s  %-10s  %s\n", f.Level, f.Topic, f.Text)
	}
	a.printf("\n%s, %s.\n", checkup.Count(counts[checkup.Problem], "problem"), checkup.Count(counts[checkup.Warning], "warning"))
	return counts[checkup.Problem]
}
