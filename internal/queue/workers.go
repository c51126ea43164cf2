package queue

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

var workerScript = script("worker")

// WorkerStatus stands for the workers on one machine that have the same tags.
type WorkerStatus struct {
	Host string
	Tags []string
	// Seen is when it last ran.
	Seen time.Time
}

// NoteWorker records that a worker with those tags runs on host.
func (q *Queue) NoteWorker(ctx context.Context, host string, tags []string) error {
	name := strings.Join(slices.Sorted(slices.Values(tags)), ",") + " " + host
	_, err := q.run(ctx, workerScript, args{"name": name})
	return err
}

// Workers lists those that have run lately, by host.
func (q *Queue) Workers(ctx context.Context) ([]WorkerStatus, error) {
	seen, err := q.client.ZRangeWithScores(ctx, q.key("workers"), 0, -1).Result()
	if err != nil {
		return nil, q.explain(err)
	}
	workers := make([]WorkerStatus, len(seen))
	for i, name := range members(seen) {
		tags, host, _ := strings.Cut(name, " ")
		workers[i] = WorkerStatus{Host: host, Tags: strings.Split(tags, ","), Seen: time.UnixMilli(int64(seen[i].Score))}
	}
	slices.SortFunc(workers, func(a, b WorkerStatus) int {
		return cmp.Or(strings.Compare(a.Host, b.Host), slices.Compare(a.Tags, b.Tags))
	})
	return workers, nil
}
