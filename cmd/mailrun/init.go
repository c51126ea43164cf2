package main

import "github.com/mailrun/mailrun/internal/setup/scaffold"

type initCmd struct {
	Dir      string  `arg:"" optional:"" default:"." help:"The robot's folder. Default: this one."`
	Provider string  `enum:"imap,graph,microsoft365,google" default:"imap" help:"Who hosts the mailbox: imap (any server), graph (Microsoft 365), microsoft365 (the same, over IMAP and SMTP) or google."`
	Language string  `enum:"en,ja" default:"en" help:"The language that people mail the robot in: en or ja."`
	Lang     *string `enum:"sh,python,powershell,bat,go" placeholder:"sh" help:"The starter process's language: sh, python, powershell, bat or go. Default: sh; on Windows, powershell."`
}

func (c *initCmd) Run(a *app) error {
	if a.config != "" {
		return usage("init writes mailrun.toml in a folder: name the folder, and leave out --config")
	}
	options := scaffold.Options{Dir: c.Dir, Provider: c.Provider, Language: c.Language}
	if c.Lang != nil {
		options.Lang = *c.Lang
	}
	result, err := scaffold.Write(options, scaffold.ThisMachine())
	if err != nil {
		return err
	}
	var files table
	for _, file := range result.Files {
		if file.Kept {
			files.add("kept", file.Name)
		} else {
			files.add("wrote", file.Name)
		}
	}
	a.printf("In %s:\n%s\n%s", result.Dir, indent(files.String()), result.NextSteps)
	return nil
}
