package records

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
	"github.com/mailrun/mailrun/internal/settings"
)

const (
	expireEvery  = 10 * time.Second
	erasedAtOnce = 200
)

// expire erases the records that are past their `keep`, and finishes any erasing that was cut short.
func (r *recorder) expire(ctx context.Context, db *database.DB) error {
	if time.Since(r.expired) < expireEvery {
		return nil
	}
	if hasKeep(r.s) {
		processes, err := db.Processes(ctx)
		if err != nil {
			return err
		}
		for _, process := range processes {
			if err := r.expireProcess(ctx, db, process); err != nil {
				return err
			}
		}
	}
	if _, err := r.removeReleased(ctx, db); err != nil {
		return err
	}
	r.expired = time.Now()
	return nil
}

func hasKeep(s *settings.Settings) bool {
	return s.Keep("") > 0 || slices.ContainsFunc(s.Processes, func(p *settings.Process) bool { return s.Keep(p.Name) > 0 })
}

func (r *recorder) expireProcess(ctx context.Context, db *database.DB, process string) error {
	keep := r.s.Keep(process)
	if keep == 0 {
		return nil
	}
	before := time.Now().Add(-keep)
	for after := int64(0); ; {
		expired, err := db.Expired(ctx, process, before, after, erasedAtOnce)
		if err != nil {
			return err
		}
		if len(expired) == 0 {
			break
		}
		after = expired[len(expired)-1].Ordinal
		if _, err := erase(ctx, r.q, db, jobsOf(expired)); err != nil {
			return err
		}
	}
	for {
		if n, err := db.ExpireMails(ctx, process, before); err != nil || n == 0 {
			return err
		}
	}
}

// Why an ended request cannot be erased yet.
const (
	noticeUnsent = "a notice about it has not been sent yet"
	stillNeeded  = "it has just changed, or the job that started it has not ended"
)

// erase deletes ended requests from Redis, and then from db unless that is nil. It returns why it left any, by id.
func erase(ctx context.Context, q *queue.Queue, db *database.DB, jobs []*queue.Job) (left map[string]string, err error) {
	unsent, err := q.UnsentByJob(ctx)
	if err != nil {
		return nil, err
	}
	left = map[string]string{}
	gone := map[string]bool{}
	var erased []*queue.Job
	for _, job := range jobs {
		if slices.ContainsFunc(unsent[job.ID], isPending) {
			left[job.ID] = noticeUnsent
			continue
		}
		err := q.Erase(ctx, job, false)
		if errors.Is(err, queue.ErrConflict) {
			left[job.ID] = stillNeeded
			continue
		}
		if err == nil {
			err = q.Discard(ctx, unsent[job.ID])
		}
		if err != nil {
			return nil, err
		}
		gone[job.ID] = true
		erased = append(erased, job)
	}
	if len(erased) == 0 {
		return left, nil
	}
	if _, err := q.EraseMails(ctx, func(mail queue.Mail) bool { return gone[mail.Job] }); err != nil || db == nil {
		return left, err
	}
	return left, db.Erase(ctx, erased)
}

// eraseAgain deals with an ended job of which the database has no record, though Redis was told that it has.
func (r *recorder) eraseAgain(ctx context.Context, db *database.DB, job *queue.Job) error {
	wasErased, err := db.WasErased(ctx, job)
	if err != nil {
		return err
	}
	if !wasErased { // Its record was deleted by hand.
		return r.q.RecordAgain(ctx, job.ID)
	}
	left, err := erase(ctx, r.q, nil, []*queue.Job{job})
	if err != nil || len(left) == 0 {
		return err
	}
	return r.q.FreeLater(ctx, job.ID, noticesAwaited)
}
