package service

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/store"
	"github.com/mailrun/mailrun/internal/settings"
)

// Connect opens the queue for a program that may write to it. Data of the previous format is migrated first.
func Connect(ctx context.Context, s *settings.Settings) (*queue.Queue, error) {
	q, err := s.Queue(ctx)
	if err != nil {
		return nil, err
	}
	store.Attach(s, q)
	if !q.Outdated() {
		return q, nil
	}
	if err := q.Migrate(ctx, job.Upgrade); err != nil {
		_ = q.Close()
		return nil, err
	}
	zerolog.Ctx(ctx).Info().Msg("converted the data in Redis to this release's format")
	return q, nil
}
