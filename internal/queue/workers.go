package queue

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// WorkerStatus stands for the workers on one machine that have the same tags.
type WorkerStatus struct {
	Host string
	// Tags are those of the steps that it serves, with "default" for steps that have none.
	Tags []string
	// Seen is when it last ran.
	Seen time.Time
}

// workerName is a worker's member in the set of workers: its tags, a space, and its host.
func workerName(host string, serves []string) string {
	var tags []string
	for _, route := range parseRoutes(slices.Clone(serves)) {
		tags = append(tags, cmp.Or(route.Tag, "default"))
	}
	slices.Sort(tags)
	return strings.Join(slices.Compact(tags), ",") + " " + host
}

// Workers lists those that ran in the week before the latest did, by host.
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
	slices.SortFunc(workers, func(a, b WorkerStatus) int { return cmp.Or(strings.Compare(a.Host, b.Host), slices.Compare(a.Tags, b.Tags)) })
	return workers, nil
}
