package records

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
	"github.com/mailrun/mailrun/internal/settings"
)

// Reconciled is what [Reconcile] found and did.
type Reconciled struct {
	// Settled counts the requests that Redis had as unended and the records as ended, and Returned the ended ones
	// that it had lost.
	Settled, Returned int
	// Erased counts those that had come back after `forget` or `keep` had erased them.
	Erased int
	// Keys counts the business keys that are held, and Notices the unsent ones that were dropped as outdated.
	Keys, Notices int
	// Unknown has the requests that were failed, since they may have done more than Redis remembers.
	Unknown []*queue.Job
	// Lost has the unended requests that Redis no longer had.
	Lost []Lost
}

// Lost is an unended request that Redis lost.
type Lost struct {
	// Job is as it was last recorded. If it is Touched it is now in Redis again, as failed.
	Job *queue.Job
	// Mail is the one that started it, if any did.
	Mail *queue.Mail
}

// Reconcile brings a Redis that was restored from a backup, or lost, into line with the records. It posts nothing to
// requesters, and changes nothing where the two agree, so it can be run again.
func Reconcile(ctx context.Context, s *settings.Settings, q *queue.Queue, by string) (Reconciled, error) {
	c := &reconciling{Reader: NewReader(s, q), by: by, now: time.Now()}
	defer c.Close()
	err := c.run(ctx)
	if errors.Is(err, queue.ErrConflict) {
		err = fmt.Errorf("%w: stop dispatch, work and send, and reconcile again", err)
	}
	return c.Reconciled, err
}

type reconciling struct {
	*Reader
	Reconciled
	by       string
	now      time.Time
	database *database.DB
	unsent   map[string][]queue.Unsent
}

func (c *reconciling) run(ctx context.Context) (err error) {
	var reached database.HandOver
	if c.database, reached, err = c.openDatabase(ctx); err != nil {
		return err
	}
	if err := c.q.CountChangesFrom(ctx, reached.Change); err != nil {
		return err
	}
	if c.unsent, err = c.q.UnsentByJob(ctx); err != nil {
		return err
	}
	for _, part := range []func(context.Context) error{c.compareRecent, c.compareOpen, c.eraseAgain, c.holdKeys, c.rememberMails} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return alert.Clear(ctx, c.s, c.q, alert.Reconcile)
}

// remembered is the time since which Redis must know a mail again, lest it be read and run a second time.
func (c *reconciling) remembered() time.Time { return c.now.Add(-c.s.MailMemory()) }

// compareRecent goes through the records that Redis should know of.
func (c *reconciling) compareRecent(ctx context.Context) error {
	for after := int64(0); ; {
		records, err := c.database.Recent(ctx, c.remembered(), after, defaultLimit)
		if err != nil || len(records) == 0 {
			return err
		}
		after = records[len(records)-1].Ordinal
		var ended []string
		for _, record := range records {
			if err := c.compare(ctx, record); err != nil {
				return err
			}
			if recorded := jobOf(record); recorded != nil && recorded.State.Ended() && !record.Lost {
				ended = append(ended, record.ID)
			}
		}
		if err := c.q.Remember(ctx, ended, nil); err != nil {
			return err
		}
	}
}

// compareOpen finds, in an old backup, the jobs that ended long ago.
func (c *reconciling) compareOpen(ctx context.Context) error {
	for _, state := range queue.States() {
		if state.Ended() {
			continue
		}
		err := c.q.Each(ctx, queue.Filter{State: state}, func(kept *queue.Job) error {
			record, err := c.database.Latest(ctx, kept.ID)
			if errors.Is(err, queue.ErrNotFound) {
				return nil
			}
			if recorded := jobOf(record); err != nil || recorded == nil || !recorded.State.Ended() {
				return err
			}
			return c.compare(ctx, record)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// compare brings Redis into line with one record.
func (c *reconciling) compare(ctx context.Context, record database.Request) error {
	recorded := jobOf(record)
	if recorded == nil || record.Lost {
		return nil
	}
	snapshots, err := c.q.Snapshots(ctx, record.ID)
	if err != nil {
		return err
	}
	kept, _ := snapshots[0].Job()
	isSame := kept != nil && kept.Created.Equal(recorded.Created)
	switch {
	case isSame:
		return c.compareSame(ctx, record, snapshots[0])
	case !recorded.State.Ended():
		return c.lose(ctx, record, kept)
	case kept != nil && !kept.State.Ended(): // Its mail was read again, and must not run again.
		c.Settled++
		return c.putBack(ctx, record, kept, catalog.Text{})
	case kept == nil && c.now.Sub(recorded.Ended) < c.s.Retention.Duration:
		c.Returned++
		return c.putBack(ctx, record, nil, catalog.Text{})
	}
	return nil
}

func (c *reconciling) compareSame(ctx context.Context, record database.Request, now queue.Snapshot) error {
	recorded := jobOf(record)
	kept, _ := now.Job()
	if !database.Supersedes(kept, recorded) && recorded.State.Ended() {
		c.Settled++
		return c.putBack(ctx, record, kept, catalog.Text{})
	}
	behind := !database.Supersedes(kept, recorded)
	if !behind && !kept.State.Ended() && kept.Rows != nil { // A batch stays as it is while its rows run.
		err := c.eachRowBehind(ctx, record, func([]queue.Recovered) error { return errEnough })
		behind = errors.Is(err, errEnough)
		if err != nil && !behind {
			return err
		}
	}
	if behind {
		return c.putBack(ctx, record, kept, catalog.WentFurther)
	}
	return c.dropSent(ctx, record, now)
}

// lose deals with an unended request that Redis has lost. again is a new job from the same mail, if there is one.
func (c *reconciling) lose(ctx context.Context, record database.Request, again *queue.Job) error {
	recorded := jobOf(record)
	if again == nil || recorded.Touched {
		mails, err := c.database.Mails(ctx, database.MailFilter{MailRange: mailsAfter(0, 1), Job: record.ID, Action: "queue"})
		if err != nil {
			return err
		}
		lost := Lost{Job: recorded}
		if len(mails) > 0 {
			lost.Mail = &mails[0]
		}
		c.Lost = append(c.Lost, lost)
	}
	if recorded.Touched && (again == nil || !again.State.Ended()) {
		return c.putBack(ctx, record, again, catalog.WentFurther)
	}
	return c.database.MarkLost(ctx, record.Ordinal, recorded, lostReason)
}

// putBack replaces what Redis has of a request, which may be nothing, with its record. With a reason, it fails it.
func (c *reconciling) putBack(ctx context.Context, record database.Request, kept *queue.Job, reason catalog.Text) error {
	files, err := c.database.Files(ctx, record.Ordinal)
	if err != nil {
		return err
	}
	recovered := c.recovered(record.Snapshot, kept, reason)
	recovered.Archived = files[0]
	recovered.KnownAs = c.open(record).KnownAs(nil)
	// The notices go first and the rows before the batch's last word, so that a second run finds what is left to do.
	if err := c.drop(ctx, record.ID, c.unsent[record.ID]); err != nil {
		return err
	}
	if jobOf(record).Rows != nil {
		if recovered.Replaces, err = c.putBackRows(ctx, record, kept, files); err != nil {
			return err
		}
	}
	if err := c.q.PutBack(ctx, recovered); err != nil || reason.IsZero() {
		return err
	}
	failed, err := recovered.Job()
	c.Unknown = append(c.Unknown, failed)
	return err
}

// putBackRows stops a batch, as failed and at its first version, and mends its rows. It returns that version.
func (c *reconciling) putBackRows(ctx context.Context, record database.Request, kept *queue.Job, files map[int][]queue.File) (int, error) {
	stopped := c.recovered(record.Snapshot, kept, catalog.WentFurther)
	stopped.What = ""
	stopped.Fields["version"] = "1"
	if err := c.q.PutBack(ctx, stopped); err != nil {
		return 0, err
	}
	return 1, c.eachRowBehind(ctx, record, func(rows []queue.Recovered) error {
		for i, row := range rows {
			rows[i].Archived = files[database.RowNumber(row.ID)]
		}
		return c.q.PutBack(ctx, rows...)
	})
}

// eachRowBehind visits, some at a time, what is to replace the rows that Redis lacks or has an earlier version of.
func (c *reconciling) eachRowBehind(ctx context.Context, batch database.Request, visit func([]queue.Recovered) error) error {
	request := c.open(batch)
	for after := int64(0); ; {
		records, err := c.database.Rows(ctx, batch.Ordinal, after, false, defaultLimit)
		if err != nil || len(records) == 0 {
			return err
		}
		after = int64(database.RowNumber(records[len(records)-1].ID))
		ids := make([]string, len(records))
		for i, record := range records {
			ids[i] = record.ID
		}
		snapshots, err := c.q.Snapshots(ctx, ids...)
		if err != nil {
			return err
		}
		var behind []queue.Recovered
		for i, record := range records {
			recorded, err := record.Job()
			if err != nil {
				return err
			}
			kept, _ := snapshots[i].Job()
			if kept != nil && kept.Created.Equal(recorded.Created) && database.Supersedes(kept, recorded) {
				continue
			}
			reason := catalog.WentFurther
			if recorded.State.Ended() || recorded.State == queue.Queued && recorded.Version == 1 {
				reason = catalog.Text{}
			}
			recovered := c.recovered(record, kept, reason)
			recovered.KnownAs = request.KnownAs(recorded)
			behind = append(behind, recovered)
		}
		if len(behind) == 0 {
			continue
		}
		if err := visit(behind); err != nil {
			return err
		}
	}
}

// open reads a record under the settings. Nothing is decided, so it needs no seed for tokens.
func (c *reconciling) open(record database.Request) *job.Job { return job.Open(jobOf(record), c.s, "") }

// recovered makes of a record what is to replace kept. With a reason, that is a failed job.
func (c *reconciling) recovered(record queue.Snapshot, kept *queue.Job, reason catalog.Text) queue.Recovered {
	recovered := queue.Recovered{Snapshot: record}
	if kept != nil {
		recovered.Replaces = kept.Version
	}
	if stored, err := record.Job(); err == nil && !reason.IsZero() {
		job.FailAsUnknown(stored, reason)
		recovered.Snapshot = record.With(stored)
		recovered.By = c.by
		recovered.What = "failed by reconcile: " + reason.EN
	}
	return recovered
}

// dropSent drops the notices that were sent after the backup was made.
func (c *reconciling) dropSent(ctx context.Context, record database.Request, now queue.Snapshot) error {
	if len(c.unsent[record.ID]) == 0 {
		return nil
	}
	_, known := now.Lines()
	_, all := database.Merged(now, record.Snapshot).Lines()
	forgotten := all[len(known):]
	var outdated []queue.Unsent
	for _, notice := range c.unsent[record.ID] {
		at := slices.IndexFunc(forgotten, func(sent queue.Sent) bool { return sent.Event == notice.Event && sent.To == notice.To })
		if at >= 0 {
			forgotten = slices.Delete(forgotten, at, at+1)
			outdated = append(outdated, notice)
		}
	}
	return c.drop(ctx, record.ID, outdated)
}

func (c *reconciling) drop(ctx context.Context, id string, notices []queue.Unsent) error {
	delete(c.unsent, id)
	c.Notices += len(notices)
	return c.q.Discard(ctx, notices)
}
