package dispatcher

import (
	"context"
	"sync/atomic"

	"github.com/mailrun/mailrun/internal/settings"
)

type decided struct {
	decision
	err error
}

// decideAhead decides on the mails, in order, while the caller waits for Redis to store earlier ones.
// It may read from the inbox, so the caller must not, but for a mail's stream, until it has every decision or has called stop.
func decideAhead(ctx context.Context, s *settings.Settings, mails []fetched) (decisions <-chan decided, stop func()) {
	ready := make(chan decided, 2*storedAtOnce)
	var stopped atomic.Bool
	go func() {
		defer close(ready)
		for _, m := range mails {
			if !stopped.Load() {
				d, err := decide(ctx, s, m)
				ready <- decided{d, err}
			}
		}
	}()
	return ready, func() {
		stopped.Store(true)
		for range ready {
			continue
		}
	}
}
