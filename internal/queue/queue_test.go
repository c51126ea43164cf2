package queue_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

func open(t testing.TB, arguments ...string) *queue.Queue {
	q, err := queue.Open(t.Context(), queue.Options{URL: testbed.Redis(t, arguments...).URL})
	must(t, err)
	t.Cleanup(func() { _ = q.Close() })
	return q
}

func entry(id, process, from string) queue.Entry {
	return queue.Entry{Job: &queue.Job{ID: id, Process: process, State: queue.Queued, From: from}}
}

func claim(t testing.TB, q *queue.Queue) *queue.Job {
	job, err := q.Claim(t.Context(), queue.Worker{Name: "test", Host: "h", Serves: []queue.Served{{Process: "a", Slots: 9}}})
	must(t, err)
	return job
}

func TestNewerDataIsRefused(t *testing.T) {
	t.Parallel()
	server := testbed.Redis(t)
	q, err := queue.Open(t.Context(), queue.Options{URL: server.URL})
	must(t, err)
	defer q.Close()
	must(t, q.Client().Set(t.Context(), "{mailrun}:format", "3", 0).Err())
	_, running := q.Add(t.Context(), "test", entry("j", "a", aiko))
	_, starting := queue.Open(t.Context(), queue.Options{URL: server.URL})
	for _, err := range []error{running, starting} {
		if !strings.Contains(fmt.Sprint(err), "upgrade mailrun") {
			t.Errorf("got %v", err)
		}
	}
}

func TestURLErrorsHideThePassword(t *testing.T) {
	for _, url := range []string{"redis://:hunter2@127.0.0.1:port", "http://:hunter2@127.0.0.1:1", "redis+sentinel://:hunter2@127.0.0.1:1", "redis+ring://:hunter2@127.0.0.1:1", "redis://:hunter2@127.0.0.1:1?x=1"} {
		if _, err := queue.Open(t.Context(), queue.Options{URL: url}); !errors.Is(err, queue.ErrURL) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestFilesComeBackWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	q, ctx := open(t), t.Context()
	for _, size := range []int{0, 1, 2 << 20, 5<<20 + 1} {
		data := bytes.Repeat([]byte{0, 0xff, byte(size)}, size)[:size]
		file, err := q.Store(ctx, "f", int64(size), bytes.NewReader(data))
		must(t, err)
		e, key := entry(fmt.Sprint("j", size), "a", aiko), "{mailrun}:file:"+file.ID
		e.Job.Files = []queue.File{file}
		expired := q.Client().TTL(ctx, key).Val() > 0
		_, err = q.Add(ctx, "test", e)
		var back bytes.Buffer
		must(t, errors.Join(err, q.Load(ctx, file, &back)))
		if !bytes.Equal(back.Bytes(), data) || !expired || q.Client().TTL(ctx, key).Val() > 0 {
			t.Errorf("%d bytes came back as %d; an upload expires until a job keeps it", size, back.Len())
		}
		if size > 0 {
			must(t, q.Client().Del(ctx, key).Err())
			e.Job.ID += "again"
			if _, err := q.Add(ctx, "test", e); err == nil || !errors.Is(q.Load(ctx, file, io.Discard), queue.ErrNotFound) {
				t.Errorf("a lost file went unnoticed: %v", err)
			}
		}
	}
}

func TestListsAreFilteredAndPaged(t *testing.T) {
	t.Parallel()
	q := open(t)
	for i := range 7 {
		_, err := q.Add(t.Context(), "test", entry(fmt.Sprint(i), []string{"a", "b"}[i%2], []string{aiko, boss, boss}[i%3]))
		must(t, err)
	}
	claim(t, q)
	for want, filter := range map[string]queue.Filter{
		"0123456": {}, "6543210": {Newest: true}, "135": {Process: "b"}, "630": {From: aiko, Newest: true},
		"6": {State: queue.Queued, Process: "a", From: aiko}, "": {State: queue.Failed},
	} {
		got := ""
		filter.Limit = 2
		must(t, q.Each(t.Context(), filter, func(j *queue.Job) error { got += j.ID; return nil }))
		if got != want {
			t.Errorf("%+v: got %q, want %q", filter, got, want)
		}
	}
}

func TestRowsAreNotDoubledByASecondHolder(t *testing.T) {
	t.Parallel()
	q, ctx := open(t), t.Context()
	rows := func(n int) (entries []queue.Entry) {
		for i := range n {
			entries = append(entries, queue.Entry{Job: &queue.Job{Process: "a", State: queue.Queued, From: aiko, Row: i + 2}})
		}
		return entries
	}
	_, err := q.Add(ctx, "test", entry("batch", "a", aiko))
	must(t, err)
	first := claim(t, q)
	must(t, q.AddRows(ctx, first, "test", rows(120)))
	if claim(t, q) != nil {
		t.Fatal("a row ran before all were made")
	}
	first.State = queue.Queued
	_, err = q.Update(ctx, first, queue.Change{})
	must(t, err)

	second := claim(t, q)
	if err := q.AddRows(ctx, first, "test", rows(150)); !errors.Is(err, queue.ErrConflict) {
		t.Fatalf("the first holder could still add rows: %v", err)
	}
	must(t, q.AddRows(ctx, second, "test", rows(150)))
	second.State = queue.Waiting
	_, err = q.Update(ctx, second, queue.Change{})
	must(t, err)
	var ran []int
	for due := false; !due; {
		row := claim(t, q)
		ran, row.State = append(ran, row.Row), queue.Completed
		updated, err := q.Update(ctx, row, queue.Change{})
		must(t, err)
		due = updated.BatchDue
	}
	if len(ran) != 150 || !slices.IsSorted(ran) || len(slices.Compact(ran)) != 150 {
		t.Errorf("ran rows %v", ran)
	}
}

func TestANoticeDeletedByHandBlocksNoOther(t *testing.T) {
	t.Parallel()
	q, ctx := open(t), t.Context()
	_, err := q.Add(ctx, "test", queue.Entry{Notices: []queue.Notice{{Event: "one", Job: "j", To: aiko}, {Event: "two", Job: "j", To: aiko}}})
	must(t, err)
	must(t, q.Client().Del(ctx, "{mailrun}:notice:"+q.Client().ZRange(ctx, "{mailrun}:outbox:ready", 0, 0).Val()[0]).Err())
	notices, _, err := q.MailCourier(0).Take(ctx, 5)
	if must(t, err); len(notices) != 1 || notices[0].Event != "two" {
		t.Errorf("took %+v", notices)
	}
}

func TestTheUpkeepFreesALaneWhoseHeadWasRemovedEverywhere(t *testing.T) {
	t.Parallel()
	q, ctx := open(t), t.Context()
	_, err := q.Add(ctx, "test", queue.Entry{Notices: []queue.Notice{{Event: "one", Job: "j", To: aiko}, {Event: "two", Job: "j", To: aiko}}})
	must(t, err)
	head := q.Client().ZPopMin(ctx, "{mailrun}:outbox:ready").Val()[0].Member
	must(t, q.Client().ZRem(ctx, "{mailrun}:outbox", head).Err())
	must(t, q.Client().Del(ctx, fmt.Sprint("{mailrun}:notice:", head)).Err())
	_, err = q.Upkeep(ctx, queue.Upkeep{})
	must(t, err)
	notices, _, err := q.MailCourier(0).Take(ctx, 5)
	if must(t, err); len(notices) != 1 || notices[0].Event != "two" {
		t.Errorf("took %+v", notices)
	}
}

func TestWorkGoesOnInAFullRedis(t *testing.T) {
	t.Parallel()
	q, ctx := open(t, "--maxmemory", "64mb"), t.Context()
	_, err := q.Add(ctx, "test", entry("j", "a", aiko))
	must(t, errors.Join(err, q.Client().ConfigSet(ctx, "maxmemory", "1").Err()))
	if room, limited, err := q.Room(ctx); room > 0 || !limited || err != nil {
		t.Errorf("room %d, limited %t, %v", room, limited, err)
	}
	if _, err := q.Store(ctx, "ORDER FORMAT 2026.xlsx", 1, strings.NewReader("x")); !errors.Is(err, queue.ErrFull) {
		t.Errorf("storing a file: %v", err)
	}
	job := claim(t, q)
	job.State = queue.Completed
	_, err = q.Update(ctx, job, queue.Change{Notices: []queue.Notice{{Event: "completed", To: aiko}}})
	must(t, err)
}

func TestOnlyAnErrorThatMayPassIsAnOutage(t *testing.T) {
	t.Parallel()
	q, ctx := open(t), t.Context()
	job := start(t, q, queue.Job{ID: "j", Process: "a"})
	job.State = "no such state"
	if _, err := q.Update(ctx, job, queue.Change{}); err == nil || errors.Is(err, queue.ErrOutage) {
		t.Errorf("a wrong change gave %v", err)
	}
	nowhere := "unix://" + filepath.Join(t.TempDir(), "redis.sock")
	if _, err := queue.Open(ctx, queue.Options{URL: nowhere}); !errors.Is(err, queue.ErrOutage) {
		t.Errorf("a server that is down gave %v", err)
	}
}
