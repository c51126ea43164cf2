// Package service holds what dispatch, work and send have in common: connecting, staying up, and holding a lease.
package service

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Run connects to Redis and calls work, recording its error as the stage's last. With follow, it calls work again
// after any error but wrong settings, until ctx ends. The end of ctx is no error.
func Run(ctx context.Context, s *settings.Settings, name string, follow bool, work func(*queue.Queue) error) error {
	tries := retrying{stage: name}
	for {
		began := time.Now()
		err := once(ctx, s, name, work)
		if ctx.Err() != nil && (follow || errors.Is(err, context.Canceled)) {
			return nil
		}
		if err == nil || !follow || settings.Wrong(err) {
			return err
		}
		if !tries.await(ctx, began, err) {
			return nil
		}
	}
}

func once(ctx context.Context, s *settings.Settings, name string, work func(*queue.Queue) error) error {
	q, err := Connect(ctx, s)
	if ctx.Err() == nil && !settings.Wrong(err) {
		alert.Redis(ctx, s, err)
	}
	if err != nil {
		return err
	}
	defer q.Close()
	if s.Records != nil { // before the stage's upkeep can purge anything
		if err := q.ExpectRecords(ctx); err != nil {
			return err
		}
	}
	if err = work(q); err != nil && ctx.Err() == nil {
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = q.Beat(brief, name, Host(), nil, err) // Redis may be what failed
	}
	return err
}

// BeatEvery is how often a long run records that it works, and looks at the other stages.
func BeatEvery(s *settings.Settings) time.Duration {
	return min(15*time.Second, s.Alerts.StageAfter.Duration/4)
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Host names this machine.
func Host() string {
	if host, err := os.Hostname(); err == nil {
		return host
	}
	return "unknown"
}
