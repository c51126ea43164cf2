package worker

import (
	"context"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/settings"
)

// A stop command has as long as its step, within these bounds.
const (
	shortestStop = 30 * time.Second
	longestStop  = 5 * time.Minute
)

// runStop runs a step's stop command, if it has one, and adds what came of that to the step's outcome.
// An RPA tool goes on working when the client that started it is ended, so it has to be told.
func (e *executor) runStop(ctx context.Context, step *settings.Step, job Job, o *outcome) {
	if step.Stop == nil {
		return
	}
	limit := min(max(step.Timeout.Duration, shortestStop), longestStop)
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), limit, fmt.Errorf("timed out after %s", limit))
	defer cancel()
	result := e.runner.Run(ctx, e.jobCommand(step.Stop, step, job))
	_, log := e.withoutGarble(step, "", result.Stdout+result.Stderr)
	o.log += "\n--- stop\n" + log
	if result.Err == nil {
		return
	}
	o.err = fmt.Errorf("%w; its stop command failed (%w), so the robot may still be working", o.err, result.Err)
	// The log of a cancelled job can no longer be written, so this may be the only trace.
	zerolog.Ctx(ctx).Error().Str("job", job.ID).Str("step", step.Name).Err(result.Err).Msg("the stop command failed, so the robot may still be working")
}
