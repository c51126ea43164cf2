package queue_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

const lastDispatch = 1_700_000_000_000

// formatOne stores a job in every state, named after it, and a batch of 250 rows. It returns the server's URL.
func formatOne(t *testing.T) string {
	url, ctx := testbed.Redis(t).URL, t.Context()
	q := openAt(t, url)
	for _, state := range queue.States() {
		job := start(t, q, queue.Job{ID: string(state), Process: string(state), Progress: "old"})
		if state == queue.Waiting {
			var rows []queue.Entry
			for n := range 250 {
				rows = append(rows, queue.Entry{Job: &queue.Job{Process: job.Process, State: queue.Queued, Row: n + 1, Progress: "old"}})
			}
			must(t, q.AddRows(ctx, job, "test", rows))
		}
		change(t, q, job, state, queue.Change{})
	}
	must(t, q.Client().Set(ctx, "{mailrun}:format", "1", 0).Err())
	must(t, q.Client().HSet(ctx, "{mailrun}:stage:dispatch", "worked_at", lastDispatch).Err())
	return url
}

func rewrite(job *queue.Job) {
	if !strings.HasPrefix(job.Progress, "new ") {
		job.Progress = "new " + job.Progress
	}
}

func checkMigrated(t *testing.T, url string) {
	t.Helper()
	q, ctx := openAt(t, url), t.Context()
	progress := map[string]int{}
	for _, filter := range []queue.Filter{{}, {Parent: "waiting"}} {
		must(t, q.Each(ctx, filter, func(job *queue.Job) error {
			progress[job.Progress]++
			return nil
		}))
	}
	// Only the completed job and the cancelled one can never go on.
	equal(t, fmt.Sprint(progress), "map[new old:256 old:2]")
	mark, err := q.ReadUpTo(ctx, "main")
	must(t, err)
	equal(t, mark, time.UnixMilli(lastDispatch))
	equal(t, q.Client().Get(ctx, "{mailrun}:format").Val(), "2")
	equal(t, q.Outdated(), false)
}

func TestOldDataIsOnlyReadUntilItIsMigrated(t *testing.T) {
	t.Parallel()
	q, ctx := openAt(t, formatOne(t)), t.Context()
	jobs, _, err := q.Jobs(ctx, queue.Filter{})
	must(t, err)
	equal(t, len(jobs), len(queue.States()))
	equal(t, q.Outdated(), true)
	if _, err := q.Add(ctx, "test", entry("new", "a", aiko)); !errors.Is(err, queue.ErrFormat) {
		t.Errorf("adding gave %v", err)
	}
	equal(t, q.Client().Get(ctx, "{mailrun}:format").Val(), "1")
}

func TestTwoProgramsMigrateAtOnce(t *testing.T) {
	t.Parallel()
	url := formatOne(t)
	first, second := openAt(t, url), openAt(t, url)
	second.Stutter(func() bool { return true })
	var both errgroup.Group
	both.Go(func() error { return first.Migrate(t.Context(), rewrite) })
	both.Go(func() error { return second.Migrate(t.Context(), rewrite) })
	must(t, both.Wait())
	checkMigrated(t, url)
}

func TestAMigrationThatDiedIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	url := formatOne(t)
	for _, lastJob := range []int{1, 7, 150} {
		ctx, kill := context.WithCancel(t.Context())
		seen := 0
		err := openAt(t, url).Migrate(ctx, func(job *queue.Job) {
			rewrite(job)
			seen++
			if seen == lastJob {
				kill()
			}
		})
		kill()
		if err == nil || !openAt(t, url).Outdated() {
			t.Fatalf("a migration that died at job %d counts as done: %v", lastJob, err)
		}
	}
	must(t, openAt(t, url).Migrate(t.Context(), rewrite))
	checkMigrated(t, url)
}

func TestAMigrationKeepsAChangeMadeMeanwhile(t *testing.T) {
	t.Parallel()
	url := formatOne(t)
	q := openAt(t, url)
	must(t, q.Migrate(t.Context(), func(job *queue.Job) {
		if job.ID == "failed" && job.Progress == "old" {
			edited := read(t, q, job.ID)
			edited.Progress = "edited"
			change(t, q, edited, queue.Queued, queue.Change{})
		}
		rewrite(job)
	}))
	equal(t, read(t, q, "failed").Progress, "new edited")
}
