package service

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/service/backoff"
)

var retryPauses = backoff.Doubling{First: 250 * time.Millisecond, Longest: 5 * time.Second}

// retrying paces a stage that stays up through failures, and logs each kind of failure once.
type retrying struct {
	stage    string
	failures int
	logged   string
}

// await waits for the next try, after one that began then has failed. It reports false if ctx ended first.
func (r *retrying) await(ctx context.Context, began time.Time, failure error) bool {
	took := time.Since(began)
	if took > time.Minute { // It worked in between.
		r.failures = 0
		r.logged = ""
	}
	r.failures++
	if failure.Error() != r.logged {
		r.logged = failure.Error()
		zerolog.Ctx(ctx).Error().Str("stage", r.stage).Err(failure).Msg("will keep trying")
	}
	return Sleep(ctx, max(retryPauses.After(r.failures)-took, retryPauses.First)) // A try that timed out has waited already.
}
