package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/setup/checkup"
)

type checkCmd struct {
	Timeout time.Duration `default:"20s" help:"How long the servers have to answer."`
	SendTo  string        `placeholder:"ADDR" help:"Also send one test mail to this address, which recipients.allow must allow."`
	Mailbox string        `placeholder:"NAME" help:"The mailbox that sends the test mail. Default: main."`
}

func (c *checkCmd) Run(a *app) error {
	if c.Timeout <= 0 {
		return usage("--timeout must be more than zero, such as 20s")
	}
	if c.SendTo != "" && !people.IsAddress(c.SendTo) {
		return usage("--send-to %s: give a bare address", c.SendTo)
	}
	if c.Mailbox != "" && c.SendTo == "" {
		return usage("--mailbox says where the test mail leaves from: add --send-to")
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
	box := s.Mailbox(c.Mailbox)
	if box == nil {
		return usage("--mailbox %s: the settings have no such mailbox", c.Mailbox)
	}
	ctx, cancel := context.WithTimeout(a.ctx, c.Timeout)
	defer cancel()
	findings := checkup.Run(ctx, s)
	if c.SendTo != "" {
		ctx, cancel := context.WithTimeout(a.ctx, c.Timeout)
		defer cancel()
		findings = append(findings, checkup.SendTest(ctx, s, box, strings.ToLower(c.SendTo))...)
	}
	if problems := a.printFindings(findings); problems > 0 {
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
