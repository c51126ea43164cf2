package queue

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

var (
	eraseScript   = script("erase")
	discardScript = script("discard")
)

// Erase deletes an ended request with its rows and files. Its business keys stay held, and its mail does not act
// again. It returns ErrConflict if Redis has a later version, one that has not ended, or one that its owner needs,
// and also, unless evenUnrecorded is set, if the records lack its latest change.
func (q *Queue) Erase(ctx context.Context, job *Job, evenUnrecorded bool) error {
	arguments := args{"id": job.ID, "created_at": job.Created.UnixMilli(), "version": job.Version, "unrecorded": evenUnrecorded}
	for {
		more, err := q.runNumber(ctx, eraseScript, arguments)
		if err != nil || more == 0 {
			return err
		}
		if more < 0 {
			return ErrConflict
		}
	}
}

// Discard deletes unsent notices, dead or not.
func (q *Queue) Discard(ctx context.Context, notices []Unsent) error {
	for chunk := range slices.Chunk(notices, entriesPerScript) {
		ids := make([]string, len(chunk))
		for i, notice := range chunk {
			ids[i] = notice.ID
		}
		if _, err := q.run(ctx, discardScript, args{"ids": ids}); err != nil {
			return err
		}
	}
	return nil
}

// EraseMails deletes the fates that erase chooses, and returns how many.
func (q *Queue) EraseMails(ctx context.Context, erase func(Mail) bool) (erased int, err error) {
	within := MailRange{Before: math.MaxInt64, Limit: 1000}
	for {
		mails, err := q.Mails(ctx, within)
		if err != nil || len(mails) == 0 {
			return erased, err
		}
		pipe := q.client.Pipeline()
		for _, mail := range mails {
			within.After = mail.Ordinal
			if erase(mail) {
				pipe.ZRem(ctx, q.key("mails"), mail.ID)
				pipe.HDel(ctx, q.key("mails", "fates"), mail.ID)
				erased++
			}
		}
		if err := q.exec(ctx, pipe); err != nil {
			return erased, err
		}
	}
}

// EraseAddress deletes the traces of an address that belong to no job: its ignored mails, the answers that were sent
// to it, and the counters and marks by which it is not answered too often.
func (q *Queue) EraseAddress(ctx context.Context, address string) error {
	pipe := q.client.Pipeline()
	for _, find := range []func(context.Context, redis.Pipeliner, string) error{q.eraseIgnored, q.eraseAnswers, q.eraseMarks} {
		if err := find(ctx, pipe, address); err != nil {
			return err
		}
	}
	return q.exec(ctx, pipe)
}

func (q *Queue) eraseIgnored(ctx context.Context, deletions redis.Pipeliner, address string) error {
	for _, key := range []string{q.key("ignored"), q.key("unanswered")} {
		lines, err := q.client.LRange(ctx, key, 0, -1).Result()
		if err != nil {
			return q.explain(err)
		}
		for _, line := range lines {
			var entry logEntry
			if json.Unmarshal([]byte(line), &entry) == nil && strings.EqualFold(entry.From, address) {
				deletions.LRem(ctx, key, 0, line)
			}
		}
	}
	return nil
}

// eraseAnswers finds the sent notices about no job, which are kept for a while in case they bounce.
func (q *Queue) eraseAnswers(ctx context.Context, deletions redis.Pipeliner, address string) error {
	keys, err := q.scan(ctx, escapeGlob(q.key("delivered", ""))+"*")
	if err != nil {
		return err
	}
	pipe := q.client.Pipeline()
	replies := make([]*redis.SliceCmd, len(keys))
	for i, key := range keys {
		replies[i] = pipe.HMGet(ctx, key, "to", "job")
	}
	if err := q.exec(ctx, pipe); err != nil {
		return err
	}
	for i, reply := range replies {
		if fields := texts(reply.Val()); fields[0] == address && fields[1] == "" {
			deletions.Del(ctx, keys[i])
		}
	}
	return nil
}

func (q *Queue) eraseMarks(ctx context.Context, deletions redis.Pipeliner, address string) error {
	hasAddress := func(name string) bool { return strings.Contains(name+":", ":"+address+":") }
	keys, err := q.scan(ctx, escapeGlob(q.prefix)+"*"+escapeGlob(address)+"*")
	if err != nil {
		return err
	}
	for _, key := range keys {
		// The keys that last are the indexes and lanes of jobs and notices, and go when those do.
		if hasAddress(key) && q.client.PTTL(ctx, key).Val() > 0 {
			deletions.Del(ctx, key)
		}
	}
	marks := q.client.ZScan(ctx, q.key("seen"), 0, "*"+escapeGlob(address)+"*", 5000).Iterator()
	for mark := range marks.Vals(ctx) {
		if hasAddress(mark) {
			deletions.ZRem(ctx, q.key("seen"), mark)
		}
	}
	return q.explain(marks.Err())
}
