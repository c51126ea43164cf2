package queue_test

import (
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

func openAt(t testing.TB, url string) *queue.Queue {
	q, err := queue.Open(t.Context(), queue.Options{URL: url})
	must(t, err)
	t.Cleanup(func() { _ = q.Close() })
	return q
}

// openStuttering returns a queue whose server receives every script twice.
func openStuttering(t testing.TB) *queue.Queue {
	q := openAt(t, testbed.Redis(t).URL)
	q.Stutter(func() bool { return true })
	return q
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func add(t testing.TB, q *queue.Queue, job queue.Job) {
	t.Helper()
	job.State = queue.Queued
	_, err := q.Add(t.Context(), "test", queue.Entry{Job: &job})
	must(t, err)
}

// start adds a job and claims it.
func start(t testing.TB, q *queue.Queue, job queue.Job) *queue.Job {
	t.Helper()
	add(t, q, job)
	return take(t, q, queue.Served{Process: job.Process, Slots: 9})
}

// take claims the next job of some queues, if there is one.
func take(t testing.TB, q *queue.Queue, serves ...queue.Served) *queue.Job {
	t.Helper()
	job, err := q.Claim(t.Context(), queue.Worker{Name: "test", Host: "h", Serves: serves})
	must(t, err)
	return job
}

func read(t testing.TB, q *queue.Queue, id string) *queue.Job {
	t.Helper()
	job, err := q.Job(t.Context(), id)
	must(t, err)
	return job
}

func change(t testing.TB, q *queue.Queue, job *queue.Job, state queue.State, c queue.Change) queue.Updated {
	t.Helper()
	job.State = state
	updated, err := q.Update(t.Context(), job, c)
	must(t, err)
	return updated
}

// due lists the ids that the upkeep returns.
func due(t testing.TB, q *queue.Queue) string {
	t.Helper()
	jobs, err := q.Upkeep(t.Context(), queue.Upkeep{})
	must(t, err)
	var ids []string
	for _, job := range jobs {
		ids = append(ids, job.ID)
	}
	return strings.Join(ids, " ")
}

func idOf(job *queue.Job) string {
	if job == nil {
		return "nothing"
	}
	return job.ID
}
