package records

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
)

// MarkDone completes a request that did its work after Redis's backup was made, on an operator's word. It needs no
// records. The business keys stay held, nobody is told, and the job's unsent notices are dropped.
func MarkDone(ctx context.Context, q *queue.Queue, id, by string) error {
	snapshots, err := q.Snapshots(ctx, id)
	if err != nil {
		return err
	}
	stored, err := snapshots[0].Job()
	switch {
	case err != nil:
		return err
	case stored.Parent != "":
		return fmt.Errorf("job %s is a row: name its batch, %s", id, stored.Parent)
	case stored.State.Ended():
		return fmt.Errorf("job %s is already %s", id, stored.State)
	}
	if stored.Rows != nil {
		if err := markRowsDone(ctx, q, id, by); err != nil {
			return err
		}
	}
	unsent, err := q.UnsentByJob(ctx)
	if err != nil {
		return err
	}
	return errors.Join(q.PutBack(ctx, done(snapshots[0], stored, by)), q.Discard(ctx, unsent[id]))
}

func markRowsDone(ctx context.Context, q *queue.Queue, batch, by string) error {
	return q.Each(ctx, queue.Filter{Parent: batch}, func(row *queue.Job) error {
		if row.State.Ended() {
			return nil
		}
		snapshots, err := q.Snapshots(ctx, row.ID)
		if err != nil {
			return err
		}
		return q.PutBack(ctx, done(snapshots[0], row, by))
	})
}

func done(snapshot queue.Snapshot, stored *queue.Job, by string) queue.Recovered {
	job.CompleteByHand(stored, time.Now())
	return queue.Recovered{Snapshot: snapshot.With(stored), Replaces: stored.Version, By: by, What: "completed by reconcile: its work was done already"}
}
