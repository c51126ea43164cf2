package queue

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Snapshot is all that Redis has of a job or a row, but for its files' bytes. The records store it as it is, so
// they need not change when a job gains a field.
type Snapshot struct {
	ID string
	// Fields is the job's hash. It is empty if Redis has no such job.
	Fields map[string]string
	// History and Sent have a JSON object for each change, and for each notice that was sent.
	History, Sent []json.RawMessage
}

// Job decodes the job, or returns ErrNotFound.
func (s Snapshot) Job() (*Job, error) { return decodeJob(s.ID, s.Fields) }

// With returns the snapshot with the values that a caller has given its job.
func (s Snapshot) With(job *Job) Snapshot {
	s.Fields = maps.Clone(s.Fields)
	maps.Copy(s.Fields, job.fields())
	s.Fields["state"] = string(job.State)
	s.Fields["ended_at"] = ""
	if job.State.Ended() && !job.Ended.IsZero() {
		s.Fields["ended_at"] = strconv.FormatInt(job.Ended.UnixMilli(), 10)
	}
	maps.DeleteFunc(s.Fields, func(_, value string) bool { return value == "" })
	return s
}

// Lines decodes the history and the notices sent, oldest first.
func (s Snapshot) Lines() (changes []Line, sent []Sent) {
	for _, raw := range s.History {
		var entry logEntry
		_ = json.Unmarshal(raw, &entry) // it was checked when it was read
		changes = append(changes, Line{At: time.UnixMilli(entry.At), By: entry.By, What: entry.What, WhatJA: entry.WhatJA})
	}
	for _, raw := range s.Sent {
		var entry logEntry
		_ = json.Unmarshal(raw, &entry)
		sent = append(sent, Sent{At: time.UnixMilli(entry.At), Event: entry.Event, To: entry.To})
	}
	return changes, sent
}

// Order is a request's number in the order of arrival, as [Filter.Cursor] counts. It is for a job that was read.
func (j *Job) Order() int64 { return j.order }

// Snapshots returns one snapshot for each id.
func (q *Queue) Snapshots(ctx context.Context, ids ...string) ([]Snapshot, error) {
	type replies struct {
		fields        *redis.MapStringStringCmd
		history, sent *redis.StringSliceCmd
	}
	pipe := q.client.Pipeline()
	read := make([]replies, len(ids))
	for i, id := range ids {
		read[i] = replies{
			pipe.HGetAll(ctx, q.key("job", id)),
			pipe.LRange(ctx, q.key("history", id), 0, -1),
			pipe.LRange(ctx, q.key("sent", id), 0, -1),
		}
	}
	if err := q.execDamaged(ctx, pipe); err != nil {
		return nil, err
	}
	snapshots := make([]Snapshot, len(ids))
	for i, id := range ids {
		fields := read[i].fields.Val()
		delete(fields, "token") // These two mean something only to the call under way.
		delete(fields, "op")
		snapshots[i] = Snapshot{ID: id, Fields: fields, History: objects(read[i].history.Val()), Sent: objects(read[i].sent.Val())}
	}
	return snapshots, nil
}

// execDamaged runs a pipeline in which a key that was overwritten by hand reads as empty, and so blocks no other.
func (q *Queue) execDamaged(ctx context.Context, pipe redis.Pipeliner) error {
	commands, _ := pipe.Exec(ctx)
	for _, command := range commands {
		if err := command.Err(); err != nil && !redis.HasErrorPrefix(err, "WRONGTYPE") {
			return q.explain(err)
		}
	}
	return nil
}

// objects keeps a line that was edited by hand as the text of an object.
func objects(lines []string) []json.RawMessage {
	raw := make([]json.RawMessage, len(lines))
	for i, line := range lines {
		raw[i] = json.RawMessage(line)
		if !strings.HasPrefix(line, "{") || !json.Valid(raw[i]) {
			raw[i] = json.RawMessage(Compact(map[string]string{"what": line}))
		}
	}
	return raw
}

// JobsByID reads those of the jobs that exist.
func (q *Queue) JobsByID(ctx context.Context, ids ...string) ([]*Job, error) { return q.load(ctx, ids) }

// RowIDs lists a batch's rows, in order.
func (q *Queue) RowIDs(ctx context.Context, batch string) ([]string, error) {
	ids, err := q.client.ZRange(ctx, q.key("rows", batch), 0, -1).Result()
	return ids, q.explain(err)
}

// IDsStarting lists the requests whose ids start so. Its cost grows with all that Redis holds.
func (q *Queue) IDsStarting(ctx context.Context, start string) ([]string, error) {
	prefix := q.key("job", "")
	keys, err := q.scan(ctx, escapeGlob(prefix+start)+"*")
	var ids []string
	for _, key := range keys {
		if id := strings.TrimPrefix(key, prefix); !strings.Contains(id, "-") {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (q *Queue) scan(ctx context.Context, pattern string) (keys []string, err error) {
	master, err := q.master(ctx)
	if err != nil {
		return nil, q.explain(err)
	}
	found := master.Scan(ctx, 0, pattern, 5000).Iterator()
	keys = slices.Sorted(found.Vals(ctx))
	return slices.Compact(keys), q.explain(found.Err())
}

func escapeGlob(text string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`).Replace(text)
}
