package main

import (
	"fmt"
	"os"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/settings"
)

type explainCmd struct {
	Files   []string `arg:"" name:"file" type:"existingfile" help:"Mails saved as .eml, or - for stdin."`
	Mailbox string   `placeholder:"NAME" help:"The mailbox that the mails are in. Default: the one that each is addressed to."`
	JSON    bool     `help:"Print one JSON object for each file."`
}

func (c *explainCmd) Run(a *app) error {
	for _, path := range c.Files {
		verdict, err := explainFile(a.config, c.Mailbox, path)
		if err == nil && c.JSON {
			err = a.printJSON(verdict)
		} else if err == nil {
			printVerdict(a, path, verdict)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func explainFile(config, mailbox, path string) (dispatcher.Verdict, error) {
	if path == "-" {
		return dispatcher.ExplainIn(config, mailbox, os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return dispatcher.Verdict{}, err
	}
	defer file.Close()
	return dispatcher.ExplainIn(config, mailbox, file)
}

func printVerdict(a *app, path string, v dispatcher.Verdict) {
	var t table
	if v.Mailbox != settings.MainMailbox {
		t.add("mailbox", v.Mailbox)
	}
	t.add("from", v.From)
	t.add("verified", fmt.Sprintf("%t: %s", v.Verified, v.Verification))
	if v.Header != "" {
		t.add("header", v.Header)
	}
	t.add("subject", v.Subject)
	if v.Process != "" {
		t.add("process", v.Process)
	}
	if v.ForwardedFrom != "" {
		t.add("forwarded from", v.ForwardedFrom)
	}
	for _, source := range v.Sources {
		t.add("parameter", fmt.Sprintf("%s = %s (%s)", source.Name, v.Params[source.Name], describeSource(source)))
	}
	for _, file := range v.Attachments {
		t.add("file", fmt.Sprintf("%s (%d bytes)", file.Name, file.Size))
	}
	for _, line := range v.Sheet {
		t.add("sheet", line)
	}
	for _, rule := range v.Rules {
		if rule.Fits {
			t.add("rule", rule.Process+": yes, "+rule.Reason)
		} else {
			t.add("rule", rule.Process+": no, "+rule.Reason)
		}
	}
	for _, passed := range v.PassedOver {
		t.add("passed over", fmt.Sprintf("%s (%s)", passed.Text, passed.Reason))
	}
	for _, note := range v.Notes {
		t.add("note", note)
	}
	a.printf("%s: %s\n%s\n%s\nIts own words:\n%s\n", path, v.Action, indent(v.Reason), indent(t.String()), indent(v.Text))
}

func describeSource(source dispatcher.Source) string {
	switch source.In {
	case "text":
		return fmt.Sprintf("line %d: %s", source.Line, source.Layout)
	case "forward":
		return fmt.Sprintf("line %d of the forwarded mail: %s", source.Line, source.Layout)
	}
	return "from the " + source.In
}
