package queue

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"
)

var (
	recordsScript  = script("records")
	recordedScript = script("recorded")
)

// Recording is how far the records have got. lua/shared/records.lua describes the keys.
type Recording struct {
	// On is set while changes are listed for the records, and TakenIn once the jobs from before have been too.
	On, TakenIn bool
	// Changes numbers the latest change, Handed the highest that is recorded, and Mails is the last recorded mail.
	Changes, Handed, Mails int64
	// Unrecorded counts the requests with a change that the records lack, and Unfreed those with files to store.
	Unrecorded, Unfreed int
	// Faults are the lasting faults that have been alerted, by name.
	Faults map[string]string
}

// Recording reads how far the records have got.
func (q *Queue) Recording(ctx context.Context) (Recording, error) {
	pipe := q.client.Pipeline()
	state := pipe.HGetAll(ctx, q.key("records"))
	unrecorded := pipe.ZCard(ctx, q.key("unrecorded"))
	unfreed := pipe.ZCard(ctx, q.key("unfreed"))
	faults := pipe.HGetAll(ctx, q.key("faults"))
	if err := q.exec(ctx, pipe); err != nil {
		return Recording{}, err
	}
	field := func(name string) int64 {
		n, _ := strconv.ParseInt(state.Val()[name], 10, 64) // an absent field is 0
		return n
	}
	return Recording{
		On: len(state.Val()) > 0, TakenIn: field("taken_in") != 0,
		Changes: field("changes"), Handed: field("handed"), Mails: field("mails"),
		Unrecorded: int(unrecorded.Val()), Unfreed: int(unfreed.Val()), Faults: faults.Val(),
	}, nil
}

// ExpectRecords turns the records on, for every machine: no job is purged until its record is safe. They stay on
// until a `send` that has not called it records its [Queue.Beat].
func (q *Queue) ExpectRecords(ctx context.Context) error {
	q.expectsRecords.Store(true)
	_, err := q.run(ctx, recordsScript, args{})
	return err
}

// CountChangesFrom numbers further changes above one that the database has.
func (q *Queue) CountChangesFrom(ctx context.Context, change int64) error {
	_, err := q.run(ctx, recordsScript, args{"count_from": strconv.FormatInt(change, 10)})
	return err
}

// TakeIn lists every job and mail that Redis has as unrecorded.
func (q *Queue) TakeIn(ctx context.Context) error {
	if _, err := q.run(ctx, recordsScript, args{"afresh": true}); err != nil {
		return err
	}
	filter := Filter{Limit: 500}
	indexes, err := q.indexes(ctx, filter)
	if err != nil {
		return err
	}
	for {
		found, err := q.merge(ctx, indexes, filter)
		if err != nil {
			return err
		}
		found = found[:min(len(found), filter.Limit)]
		if len(found) == 0 {
			_, err := q.run(ctx, recordsScript, args{"done": true})
			return err
		}
		if _, err := q.run(ctx, recordsScript, args{"ids": members(found)}); err != nil {
			return err
		}
		filter.Cursor = int64(found[len(found)-1].Score)
	}
}

// RecordAgain lists a request and its rows as unrecorded.
func (q *Queue) RecordAgain(ctx context.Context, id string) error {
	_, err := q.run(ctx, recordsScript, args{"ids": []string{id}})
	return err
}

// Changed names a request or a row whose latest change the records lack.
type Changed struct {
	ID     string `json:"id"`
	Change int64  `json:"change"`
	// Batch is set for a row.
	Batch string `json:"batch,omitempty"`
}

// Unrecorded returns up to limit changed requests, or with 0 all. The earliest come first.
func (q *Queue) Unrecorded(ctx context.Context, limit int) ([]Changed, error) {
	entries, err := q.client.ZRangeWithScores(ctx, q.key("unrecorded"), 0, int64(limit)-1).Result()
	return changedOf(entries, ""), q.explain(err)
}

// UnrecordedRows returns up to limit changed rows of these requests.
func (q *Queue) UnrecordedRows(ctx context.Context, requests []Changed, limit int) (rows []Changed, err error) {
	pipe := q.client.Pipeline()
	counts := make([]*redis.IntCmd, len(requests))
	for i, request := range requests {
		counts[i] = pipe.ZCard(ctx, q.key("unrecorded", request.ID))
	}
	if err := q.exec(ctx, pipe); err != nil {
		return nil, err
	}
	for i, request := range requests {
		if counts[i].Val() == 0 || len(rows) == limit {
			continue
		}
		entries, err := q.client.ZRangeWithScores(ctx, q.key("unrecorded", request.ID), 0, int64(limit-len(rows))-1).Result()
		if err != nil {
			return nil, q.explain(err)
		}
		rows = append(rows, changedOf(entries, request.ID)...)
	}
	return rows, nil
}

func changedOf(entries []redis.Z, batch string) []Changed {
	changed := make([]Changed, len(entries))
	for i, id := range members(entries) {
		changed[i] = Changed{ID: id, Change: int64(entries[i].Score), Batch: batch}
	}
	return changed
}

// Recorded notes that the database has committed these changes, and the mails up to an ordinal. handed is the highest
// change that it has. A job that has changed since it was listed stays unrecorded, as does a batch with such a row.
func (q *Queue) Recorded(ctx context.Context, jobs []Changed, handed, mails int64) error {
	arguments := args{"handed": strconv.FormatInt(handed, 10), "mails": strconv.FormatInt(mails, 10)}
	_, err := q.run(ctx, recordedScript, arguments.with("jobs", jobs, len(jobs) > 0))
	return err
}
