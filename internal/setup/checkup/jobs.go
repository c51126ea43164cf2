package checkup

import (
	"context"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// listedJobs is how many disturbed jobs are named.
const listedJobs = 50

// disturbedJobs names the jobs under way that these settings would disturb.
func (r *report) disturbedJobs(ctx context.Context, s *settings.Settings, q *queue.Queue) {
	disturbed := 0
	visit := func(stored *queue.Job) error {
		disturbances := job.Open(stored, s, "").Disturbances()
		if len(disturbances) == 0 {
			return nil
		}
		disturbed++
		if disturbed <= listedJobs {
			what := catalog.JoinWith(disturbances, catalog.HistorySeparator).EN
			r.add(Warning, "these settings disturb job %s of %s (%s): %s", stored.ID, stored.Process, stored.State, what)
		}
		return nil
	}
	for _, state := range queue.States() {
		if state.Ended() {
			continue
		}
		if err := q.Each(ctx, queue.Filter{State: state}, visit); err != nil {
			r.fail(err)
			return
		}
	}
	if disturbed > listedJobs {
		r.add(Warning, "they disturb %d more jobs", disturbed-listedJobs)
	}
}
