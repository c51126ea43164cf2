package queue

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Client is the queue's own connection.
func (q *Queue) Client() redis.UniversalClient { return q.client }

// Stutter makes Redis receive a script twice whenever again says so, as it does when a reply is lost.
func (q *Queue) Stutter(again func() bool) { q.client.AddHook(stutter(again)) }

type stutter func() bool

func (stutter) DialHook(next redis.DialHook) redis.DialHook { return next }

func (stutter) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (again stutter) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		if err == nil && strings.HasPrefix(cmd.Name(), "eval") && again() {
			return next(ctx, cmd)
		}
		return err
	}
}
