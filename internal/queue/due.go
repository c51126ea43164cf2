package queue

import (
	"context"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// NextDue returns the first moment after a time at which a delayed or waiting job is to be looked at, or zero.
func (q *Queue) NextDue(ctx context.Context, after time.Time) (time.Time, error) {
	later := &redis.ZRangeBy{Min: "(" + strconv.FormatInt(after.UnixMilli(), 10), Max: "(+inf", Count: 1}
	pipe := q.client.Pipeline()
	delayed := pipe.ZRangeByScoreWithScores(ctx, q.key("delayed"), later)
	waiting := pipe.ZRangeByScoreWithScores(ctx, q.key("waiting"), later)
	if err := q.exec(ctx, pipe); err != nil {
		return time.Time{}, err
	}
	retry := firstTime(delayed)
	look := firstTime(waiting)
	if retry.IsZero() || !look.IsZero() && look.Before(retry) {
		return look, nil
	}
	return retry, nil
}
