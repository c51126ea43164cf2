package worker

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// The exit codes with a meaning, from sysexits.h.
const (
	exitWrongRequest = 65 // EX_DATAERR
	exitLater        = 75 // EX_TEMPFAIL
)

// command runs a step that is a program.
func (l *lane) command(ctx context.Context, args []string, job Job) outcome {
	stdin, _ := json.Marshal(job) // plain data
	result := l.runner.Run(ctx, program.Command{Args: args, Dir: l.Settings.Dir, Env: slices.Concat(l.environment(), variables(job)), Stdin: append(stdin, '\n')})
	o := outcome{text: uncoloured(result.Stdout), log: uncoloured(result.Stderr), err: result.Err}
	switch {
	case result.Err == nil:
	case !result.Started:
		o.failure = queue.NotStarted
	case result.Exit == exitWrongRequest:
		o.err = rejection(o.text)
	case result.Exit == exitLater:
		o.err = ErrLater
	case result.Exit > 0:
		o.failure = queue.Errored
	default:
		o.failure = queue.Unknown
	}
	return o
}

var terminalCode = lazy.Regexp(`\x1b\[[0-9;?]*[A-Za-z]`)

// uncoloured drops the codes that programs write for a terminal, even where there is none.
func uncoloured(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCode().ReplaceAllString(text, "")
}

func variables(job Job) []string {
	env := []string{
		"MAILRUN_JOB=" + job.ID, "MAILRUN_STEP=" + job.Step, "MAILRUN_ATTEMPT=" + strconv.Itoa(job.Attempt),
		"MAILRUN_REVISION=" + strconv.Itoa(job.Revision), "MAILRUN_FROM=" + job.From,
		"MAILRUN_INPUT=" + job.Input, "MAILRUN_OUTPUT=" + job.Output,
	}
	if job.Row != 0 {
		env = append(env, "MAILRUN_ROW="+strconv.Itoa(job.Row))
	}
	for name, value := range job.Params {
		env = append(env, "MAILRUN_PARAM_"+strings.ToUpper(name)+"="+value)
	}
	return env
}
