package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// Job reads one job, or returns ErrNotFound.
func (q *Queue) Job(ctx context.Context, id string) (*Job, error) {
	hash, err := q.client.HGetAll(ctx, q.key("job", id)).Result()
	if err != nil {
		return nil, q.explain(err)
	}
	return decodeJob(id, hash)
}

// Filter chooses a page of jobs. Its zero value is the oldest 500 requests.
type Filter struct {
	State   State
	Process string
	From    string
	// Parent lists that batch's rows instead of requests.
	Parent string
	// Newest puts the newest first.
	Newest bool
	// Cursor is where the last page ended.
	Cursor int64
	Limit  int

	states []State // what an empty State stands for. Default: all
}

// Jobs returns one page, and the cursor of the next, which is 0 after the last. A page may be short or empty.
// Its cost does not depend on how many jobs are kept.
func (q *Queue) Jobs(ctx context.Context, filter Filter) (jobs []*Job, next int64, err error) {
	filter.Limit = cmp.Or(filter.Limit, 500)
	indexes, err := q.indexes(ctx, filter)
	if err != nil {
		return nil, 0, err
	}
	found, err := q.merge(ctx, indexes, filter)
	if err != nil {
		return nil, 0, err
	}
	if len(found) > filter.Limit {
		found = found[:filter.Limit]
		next = int64(found[filter.Limit-1].Score)
	}
	jobs, err = q.load(ctx, members(found))
	return slices.DeleteFunc(jobs, func(j *Job) bool { return filter.State != "" && j.State != filter.State }), next, err
}

// Each visits every job that filter chooses, a page at a time, until visit returns an error.
func (q *Queue) Each(ctx context.Context, filter Filter, visit func(*Job) error) error {
	for {
		jobs, next, err := q.Jobs(ctx, filter)
		for _, job := range jobs {
			if err := visit(job); err != nil {
				return err
			}
		}
		filter.Cursor = next
		if err != nil || next == 0 {
			return err
		}
	}
}

// indexes names the sorted sets that together hold what filter asks for.
func (q *Queue) indexes(ctx context.Context, filter Filter) (keys []string, err error) {
	if filter.Parent != "" {
		return []string{q.key("rows", filter.Parent)}, nil
	}
	states := []State{filter.State}
	processes := []string{filter.Process}
	if filter.State == "" {
		states = filter.states
	}
	if states == nil {
		states = States()
	}
	if filter.Process == "" {
		processes, err = q.client.SMembers(ctx, q.key("processes")).Result()
	}
	for _, state := range states {
		for _, process := range processes {
			key := q.key("index", string(state), process)
			if filter.From != "" {
				key += ":" + filter.From
			}
			keys = append(keys, key)
		}
	}
	return keys, q.explain(err)
}

// merge reads a page and one more from each index, at one moment, so a job that changes state is seen once.
func (q *Queue) merge(ctx context.Context, indexes []string, filter Filter) ([]redis.Z, error) {
	from := "(" + strconv.FormatInt(filter.Cursor, 10)
	to := "+inf"
	if filter.Newest {
		to = "-inf"
		if filter.Cursor == 0 {
			from = "+inf"
		}
	}
	pages, err := q.run(ctx, listScript, args{
		"from": from, "to": to, "count": filter.Limit + 1, "newest": filter.Newest, "any_format": true,
	}.with("indexes", indexes, len(indexes) > 0))
	if err != nil {
		return nil, err
	}
	var found []redis.Z
	for _, page := range list(pages) {
		for entry := range slices.Chunk(texts(page), 2) {
			score, _ := strconv.ParseFloat(entry[1], 64) // Redis wrote it
			found = append(found, redis.Z{Member: entry[0], Score: score})
		}
	}
	slices.SortFunc(found, func(a, b redis.Z) int { return cmp.Compare(a.Score, b.Score) })
	if filter.Newest {
		slices.Reverse(found)
	}
	return found, nil
}

// load reads those of the jobs that exist.
func (q *Queue) load(ctx context.Context, ids []string) ([]*Job, error) {
	hashes, err := q.hashes(ctx, "job", ids)
	var jobs []*Job
	for i, hash := range hashes {
		if job, err := decodeJob(ids[i], hash); err == nil {
			jobs = append(jobs, job)
		}
	}
	return jobs, err
}

func (q *Queue) hashes(ctx context.Context, kind string, ids []string) ([]map[string]string, error) {
	pipe := q.client.Pipeline()
	replies := make([]*redis.MapStringStringCmd, len(ids))
	for i, id := range ids {
		replies[i] = pipe.HGetAll(ctx, q.key(kind, id))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, q.explain(err)
	}
	hashes := make([]map[string]string, len(ids))
	for i, reply := range replies {
		hashes[i] = reply.Val()
	}
	return hashes, nil
}

// Sent is a notice that the mail server took.
type Sent struct {
	At    time.Time `json:"at"`
	Event string    `json:"event"`
	To    string    `json:"to"`
}

// History returns a job's changes and the notices sent about it, oldest first.
func (q *Queue) History(ctx context.Context, id string) (changes []Line, sent []Sent, err error) {
	if changes, err = q.lines(ctx, q.key("history", id), 0); err != nil {
		return nil, nil, err
	}
	err = q.readLog(ctx, q.key("sent", id), 0, func(e logEntry) { sent = append(sent, Sent{time.UnixMilli(e.At), e.Event, e.To}) })
	return changes, sent, err
}

// Ignored returns the latest ignored mails, newest first. The last 1,000 are kept.
func (q *Queue) Ignored(ctx context.Context, limit int) (mails []Ignored, err error) {
	err = q.readLog(ctx, q.key("ignored"), limit, func(e logEntry) {
		mails = append(mails, Ignored{At: time.UnixMilli(e.At), From: e.From, Subject: e.Subject, Reason: e.Reason})
	})
	return mails, err
}

// Pauses returns who last paused and resumed queues, newest first.
func (q *Queue) Pauses(ctx context.Context, limit int) ([]Line, error) {
	return q.lines(ctx, q.key("pauses"), limit)
}

func (q *Queue) lines(ctx context.Context, key string, limit int) (lines []Line, err error) {
	err = q.readLog(ctx, key, limit, func(e logEntry) { lines = append(lines, Line{time.UnixMilli(e.At), e.By, e.What, e.WhatJA}) })
	return lines, err
}

// logEntry has the fields of every list of JSON lines.
type logEntry struct {
	WhatJA                                     string `json:"what_ja"`
	At                                         int64
	By, What, Event, To, From, Subject, Reason string
}

// readLog visits a list's first limit lines, or with 0 all of them.
func (q *Queue) readLog(ctx context.Context, key string, limit int, visit func(logEntry)) error {
	lines, err := q.client.LRange(ctx, key, 0, int64(limit)-1).Result()
	for _, line := range lines {
		var entry logEntry
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			entry = logEntry{What: line, Reason: line}
		}
		visit(entry)
	}
	return q.explain(err)
}
