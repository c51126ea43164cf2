package worker

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// runCommand runs a step that is a program, started for this job alone.
func (e *executor) runCommand(ctx context.Context, step *settings.Step, job Job) outcome {
	return e.outcomeOf(step, e.runner.Run(ctx, e.jobCommand(step.Command, step, job)))
}

// jobCommand is one of a step's programs, with the job in its environment and on its stdin.
func (e *executor) jobCommand(args []string, step *settings.Step, job Job) program.Command {
	c := e.stepCommand(args, step, job.Secrets)
	c.Env = append(c.Env, jobVariables(job)...)
	stdin, _ := json.Marshal(job) // Plain data can always be encoded.
	c.Stdin = append(stdin, '\n')
	return c
}

// stepCommand is one of a step's programs, with what is the same for every job.
func (e *executor) stepCommand(args []string, step *settings.Step, secrets map[string]string) program.Command {
	const added = 12 // about how many variables a job adds
	env := make([]string, 0, len(e.secrets.environment())+len(secrets)+added)
	for _, variable := range e.secrets.environment() {
		if name, _, _ := strings.Cut(variable, "="); secrets[name] == "" {
			env = append(env, variable)
		}
	}
	env = append(env, "MAILRUN_STEP="+step.Name)
	for name, value := range secrets {
		env = append(env, name+"="+value)
	}
	return program.Command{
		Args: args, Dir: e.Settings.Dir, Env: env,
		Reading: program.Reading{Charset: step.OutputEncoding(), Mask: e.secrets.mask},
	}
}

func jobVariables(job Job) []string {
	env := []string{
		"MAILRUN_JOB=" + job.ID,
		"MAILRUN_ATTEMPT=" + strconv.Itoa(job.Attempt),
		"MAILRUN_REVISION=" + strconv.Itoa(job.Revision),
		"MAILRUN_FROM=" + job.From,
		"MAILRUN_INPUT=" + job.Input,
		"MAILRUN_OUTPUT=" + job.Output,
		"MAILRUN_VALUES=" + job.Values,
	}
	if job.Row != 0 {
		env = append(env, "MAILRUN_ROW="+strconv.Itoa(job.Row))
	}
	if job.Rows != "" {
		env = append(env, "MAILRUN_ROWS="+job.Rows)
	}
	for name, value := range job.Params {
		env = append(env, "MAILRUN_PARAM_"+strings.ToUpper(name)+"="+value)
	}
	return env
}

// outcomeOf gives a program's exit code its meaning.
func (e *executor) outcomeOf(step *settings.Step, result program.Result) outcome {
	o := outcome{err: result.Err}
	o.text, o.log = e.withoutGarble(step, result.Stdout, result.Stderr)
	switch {
	case result.Err == nil:
	case !result.Started:
		o.failure = queue.NotStarted
	case result.Exit == program.ExitWrongRequest:
		o.err = rejection(o.text)
	case result.Exit == program.ExitLater:
		o.err = ErrLater
	case result.Exit > 0:
		o.failure = queue.Errored
	default:
		o.failure = queue.Unknown
	}
	return o
}
