package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/records"
	"github.com/mailrun/mailrun/internal/request/value"
)

// target is the job that a steering command changes.
type target struct {
	ID        string      `arg:"" help:"The job's id."`
	IfVersion seenVersion `placeholder:"N" help:"Refuse, as a conflict, unless the job is still at this version."`
}

// seenVersion is the value of --if-version, which is 0 only if the flag is absent.
type seenVersion int

func (v *seenVersion) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if err != nil || n < 1 {
		return errors.New("versions are whole numbers from 1")
	}
	*v = seenVersion(n)
	return nil
}

// steer makes one change, and says where it leaves the job.
func (t target) steer(a *app, change func(engine.Engine, engine.Order) (*engine.Job, error)) error {
	return a.withReader(func(e engine.Engine, r *records.Reader) error {
		id, err := r.ResolveKept(a.ctx, t.ID)
		if err != nil {
			return err
		}
		j, err := change(e, engine.Order{ID: id, By: operator(), Version: int(t.IfVersion)})
		if _, wrong := errors.AsType[job.WrongValues](err); wrong {
			return usageError{err}
		}
		if err == nil {
			printState(a, j)
		}
		return err
	})
}

func printState(a *app, j *engine.Job) {
	a.printf("%s\n", strings.TrimSuffix(j.ID+" is "+string(j.State)+" at step "+j.Step, " at step "))
}

// pairs reads the values of --set.
func pairs(assignments []string) ([]value.Pair, error) {
	given := make([]value.Pair, len(assignments))
	for i, assignment := range assignments {
		name, text, found := strings.Cut(assignment, "=")
		if !found {
			return nil, usage("--set %s: write NAME=VALUE", assignment)
		}
		given[i] = value.Pair{Name: name, Value: text}
	}
	return given, nil
}
