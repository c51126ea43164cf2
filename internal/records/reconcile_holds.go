package records

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

// eraseAgain erases from Redis the jobs that were erased after the backup was made.
func (c *reconciling) eraseAgain(ctx context.Context) error {
	for after := ""; ; {
		erased, err := c.database.Erased(ctx, after, defaultLimit)
		if err != nil || len(erased) == 0 {
			return err
		}
		after = erased[len(erased)-1].ID
		var ids, recent []string
		for _, job := range erased {
			ids = append(ids, job.ID)
			if job.Created.After(c.remembered()) {
				recent = append(recent, job.ID)
			}
		}
		snapshots, err := c.q.Snapshots(ctx, ids...)
		if err != nil {
			return err
		}
		back := map[string]bool{}
		for i, snapshot := range snapshots {
			if job, err := snapshot.Job(); err == nil && !job.Created.After(erased[i].Created) {
				back[job.ID] = true
				if err := c.eraseOne(ctx, snapshot, job); err != nil {
					return err
				}
			}
		}
		if len(back) > 0 {
			if _, err := c.q.EraseMails(ctx, func(mail queue.Mail) bool { return back[mail.Job] }); err != nil {
				return err
			}
		}
		if err := c.q.Remember(ctx, recent, nil); err != nil {
			return err
		}
	}
}

// eraseOne first ends the job, which the backup may have as unended, and parts it from its owner.
func (c *reconciling) eraseOne(ctx context.Context, snapshot queue.Snapshot, job *queue.Job) error {
	job.State = queue.Cancelled
	job.Owner = ""
	if err := c.q.PutBack(ctx, queue.Recovered{Snapshot: snapshot.With(job), Replaces: job.Version}); err != nil {
		return err
	}
	c.Erased++
	return errors.Join(c.drop(ctx, job.ID, c.unsent[job.ID]), c.q.Erase(ctx, job, true))
}

// holdKeys gives every business key back to the first job that took it, and stops any that has taken one since.
func (c *reconciling) holdKeys(ctx context.Context) error {
	displaced := map[string]string{}
	err := c.database.EachKeys(ctx, func(keys []queue.HeldKey) error {
		others, err := c.q.HoldKeys(ctx, keys)
		maps.Copy(displaced, others)
		c.Keys += len(keys)
		return err
	})
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(displaced)) {
		if err := c.stopRepeat(ctx, id, displaced[id]); err != nil {
			return err
		}
	}
	return nil
}

func (c *reconciling) stopRepeat(ctx context.Context, id, holder string) error {
	snapshots, err := c.q.Snapshots(ctx, id)
	if err != nil {
		return err
	}
	job, _ := snapshots[0].Job()
	if job == nil || job.State.Ended() || job.State == queue.Failed {
		return nil
	}
	if held, err := c.q.KeyHolder(ctx, job.Process, job.Key); err != nil || held == id {
		return err
	}
	recovered := c.recovered(snapshots[0], job, catalog.KeyWasHeld.With(holder))
	if err := c.q.PutBack(ctx, recovered); err != nil {
		return err
	}
	failed, err := recovered.Job()
	c.Unknown = append(c.Unknown, failed)
	return err
}

// rememberMails keeps the mails that were answered without a job from being answered again.
func (c *reconciling) rememberMails(ctx context.Context) error {
	names, err := c.database.Onces(ctx, c.remembered())
	if err != nil {
		return err
	}
	return c.q.Remember(ctx, nil, names)
}
