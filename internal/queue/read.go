package queue

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// mainMailbox is the mailbox of a job that names none.
const mainMailbox = "main"

var readScript = script("read")

// MarkRead notes that every mail which reached a mailbox before upTo has been dealt with. The mark never moves back.
// It reports whether that made jobs due that had [Change.AwaitRead], in which case [Queue.Upkeep] returns them.
func (q *Queue) MarkRead(ctx context.Context, mailbox string, upTo time.Time) (due bool, err error) {
	jobs, err := q.runNumber(ctx, readScript, args{
		"mailbox": cmp.Or(mailbox, mainMailbox), "up_to": strconv.FormatInt(upTo.UnixMilli(), 10),
	})
	return jobs > 0, err
}

// ReadUpTo returns a mailbox's mark, or the zero time if it has none.
func (q *Queue) ReadUpTo(ctx context.Context, mailbox string) (time.Time, error) {
	mark, err := q.client.HGet(ctx, q.key("read"), cmp.Or(mailbox, mainMailbox)).Result()
	if errors.Is(err, redis.Nil) {
		return time.Time{}, nil
	}
	return moment(mark), q.explain(err)
}
