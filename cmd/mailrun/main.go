// Command mailrun turns mail into jobs, runs them, and answers in the same thread.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/mailrun/mailrun/internal/settings"
)

type cli struct {
	Config  string           `placeholder:"FILE" help:"Settings file. Default: $MAILRUN_CONFIG, else ./mailrun.toml."`
	Verbose bool             `help:"Also log each notice that is sent."`
	Version kong.VersionFlag `help:"Print the version."`

	Demo    demoCmd    `cmd:"" group:"Getting started" help:"Watch the whole pipeline on embedded servers. Needs nothing installed."`
	Init    initCmd    `cmd:"" group:"Getting started" help:"Write settings, a starter process and timer files. Overwrites nothing."`
	Check   checkCmd   `cmd:"" group:"Getting started" help:"Try the settings, programs and servers, and list every problem with its fix. Changes nothing."`
	Try     tryCmd     `cmd:"" group:"Getting started" help:"Play scenarios or saved mails through your settings and steps, on embedded servers."`
	Explain explainCmd `cmd:"" group:"Getting started" help:"Show what dispatch would do with saved mails, and why. Needs no server."`

	Dispatch dispatchCmd `cmd:"" group:"Stages" help:"Turn the mail in the inbox into jobs."`
	Work     workCmd     `cmd:"" group:"Stages" help:"Run queued jobs."`
	Send     sendCmd     `cmd:"" group:"Stages" help:"Send the notices in the outbox."`
	Run      runCmd      `cmd:"" group:"Stages" help:"Run all three stages, and stay up."`

	Status  statusCmd  `cmd:"" group:"Looking" help:"Show queues, slots, the outbox and each stage's last run."`
	Jobs    jobsCmd    `cmd:"" group:"Looking" help:"List or search jobs, oldest first."`
	Job     jobCmd     `cmd:"" group:"Looking" help:"Show one job with its history and log."`
	Mails   mailsCmd   `cmd:"" group:"Looking" help:"List what became of each mail."`
	Report  reportCmd  `cmd:"" group:"Looking" help:"Count a month's requests by process, with their times and the hours saved."`
	Outbox  outboxCmd  `cmd:"" group:"Looking" help:"List unsent notices, or give dead ones another try."`
	Ignored ignoredCmd `cmd:"" group:"Looking" help:"List the latest mails that got no answer, and why."`
	Console consoleCmd `cmd:"" group:"Looking" help:"Serve the operator's web pages, /metrics and /healthz. It needs $MAILRUN_CONSOLE_TOKEN, or [[access]] in the settings."`

	Retry    retryCmd    `cmd:"" group:"Steering" help:"Resume jobs at the step that stopped."`
	Skip     skipCmd     `cmd:"" group:"Steering" help:"Pass over the step at which a job stopped."`
	Cancel   cancelCmd   `cmd:"" group:"Steering" help:"Stop a job. Nothing is rolled back."`
	Edit     editCmd     `cmd:"" group:"Steering" help:"Change a job's parameters. Its approvals are asked again."`
	Reassign reassignCmd `cmd:"" group:"Steering" help:"Give a job's approval to other people."`
	Pause    pauseCmd    `cmd:"" group:"Steering" help:"Hold a process's queue. Mail is still accepted."`
	Resume   resumeCmd   `cmd:"" group:"Steering" help:"Let a paused queue go on."`
	Submit   submitCmd   `cmd:"" group:"Steering" help:"Start a job by hand, and print its id."`
	Notify   notifyCmd   `cmd:"" group:"Steering" help:"Ask the mailer to send stdin."`

	Forget    forgetCmd    `cmd:"" group:"Records" help:"Erase a person's ended requests, with their mails and files."`
	Reconcile reconcileCmd `cmd:"" group:"Records" help:"After Redis was restored or lost, bring it into line with the records."`
}

const description = `People mail a robot address; mailrun runs the work and answers in the same thread.

Try "mailrun demo", then "mailrun init".
Exit 0: the command did its work. 1: a server or the operation failed. 2: wrong usage or settings.`

// version is set by a release build. Otherwise the module's own is used.
var version string

func main() { os.Exit(execute(os.Args[1:])) }

func execute(args []string) int {
	tuneRuntime()
	var c cli
	parser := kong.Must(&c, kong.Name("mailrun"), kong.Description(description), kong.Vars{"version": "mailrun " + buildVersion()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "mailrun: %v\nSee \"mailrun --help\".\n", err)
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	a := newApp(ctx, c.Config, c.Verbose)
	return a.exit(command.Run(a))
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version)
	}
	return version
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported ends a command with exit 1 when it has already said what is wrong.
var errReported = errors.New("reported")

func (a *app) exit(err error) int {
	a.screen.clear()
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		a.complain(err)
	}
	if _, wrong := errors.AsType[usageError](err); wrong || settings.Wrong(err) {
		return 2
	}
	return 1
}
