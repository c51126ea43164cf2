package queue_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

// robot is the queue of a process whose step needs a licence with one seat.
func robot(process string, priority int) queue.Served {
	return queue.Served{Process: process, Licence: "robot", Priority: priority, Slots: 9, Seats: 1}
}

func addRobots(t *testing.T, q *queue.Queue, ids ...string) {
	for _, id := range ids {
		add(t, q, queue.Job{ID: id, Process: id[:1], Licence: "robot"})
	}
}

// expire ends a lease early.
func expire(t *testing.T, q *queue.Queue, set string) {
	key := "{mailrun}:" + set
	for _, member := range q.Client().ZRange(t.Context(), key, 0, -1).Val() {
		must(t, q.Client().ZAdd(t.Context(), key, redis.Z{Score: 1, Member: member}).Err())
	}
}

func TestALicenceGoesByPriorityAndAge(t *testing.T) {
	t.Parallel()
	q := openStuttering(t)
	addRobots(t, q, "a1", "b1", "a2", "c1")
	add(t, q, queue.Job{ID: "plain", Process: "a"})
	worker := queue.Worker{Serves: []queue.Served{robot("a", 0), robot("b", 0), robot("c", 1)}}

	job := take(t, q, worker.Serves...)
	equal(t, idOf(take(t, q, append(worker.Serves, queue.Served{Process: "a", Slots: 9})...)), "plain")
	var order []string
	for job != nil {
		order = append(order, job.ID)
		equal(t, idOf(take(t, q, worker.Serves...)), "nothing")
		job = change(t, q, job, queue.Completed, queue.Change{Next: &worker}).Next
	}
	equal(t, fmt.Sprint(order), "[c1 a1 b1 a2]")
}

func TestAWorkerLeavesTheLicenceToABetterJobOfAnother(t *testing.T) {
	t.Parallel()
	for name, priority := range map[string]int{"older": 0, "more urgent": 1} {
		t.Run(name, func(t *testing.T) {
			q := openStuttering(t)
			addRobots(t, q, "a1", "b1", "a2")
			worker := queue.Worker{Serves: []queue.Served{robot("a", 0)}}
			first := take(t, q, worker.Serves...)
			equal(t, idOf(take(t, q, robot("b", priority))), "nothing")

			equal(t, idOf(change(t, q, first, queue.Completed, queue.Change{Next: &worker}).Next), "nothing")
			change(t, q, take(t, q, robot("b", priority)), queue.Completed, queue.Change{})
			equal(t, idOf(take(t, q, worker.Serves...)), "a2")
		})
	}
}

func TestAWorkerThatHasGoneIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	q := open(t)
	addRobots(t, q, "b1", "a1")
	must(t, q.Client().HSet(t.Context(), "{mailrun}:wants:robot", "b::robot", "1 1000 b").Err())
	equal(t, idOf(take(t, q, robot("a", 0))), "a1")
}

func TestASeatIsHeldUntilACancelledStepHasStopped(t *testing.T) {
	t.Parallel()
	q, ctx := openStuttering(t), t.Context()
	addRobots(t, q, "a1", "a2", "a3")
	first := take(t, q, robot("a", 0))
	change(t, q, read(t, q, "a1"), queue.Cancelled, queue.Change{})
	expire(t, q, "stopping")
	equal(t, q.Renew(ctx, first), queue.ErrConflict)
	equal(t, idOf(take(t, q, robot("a", 0))), "nothing")
	must(t, q.Release(ctx, first))
	equal(t, idOf(take(t, q, robot("a", 0))), "a2")

	// This worker dies instead.
	change(t, q, read(t, q, "a2"), queue.Cancelled, queue.Change{})
	expire(t, q, "stopping")
	equal(t, idOf(take(t, q, robot("a", 0))), "a3")
}

func TestASeatComesBackAfterItsWorkerDies(t *testing.T) {
	t.Parallel()
	q := openStuttering(t)
	addRobots(t, q, "a1", "a2")
	_, err := q.KeepSeat(t.Context(), take(t, q, robot("a", 0)))
	must(t, err)
	expire(t, q, "running")
	change(t, q, read(t, q, "a1"), queue.Failed, queue.Change{Overdue: true})
	equal(t, idOf(take(t, q, robot("a", 0))), "nothing")
	expire(t, q, "sessions")
	equal(t, idOf(take(t, q, robot("a", 0))), "a2")
}

func TestASessionKeepsItsSeatBetweenJobs(t *testing.T) {
	t.Parallel()
	q, ctx := openStuttering(t), t.Context()
	addRobots(t, q, "a1", "a2", "a3")
	first := take(t, q, robot("a", 0))
	seat, err := q.KeepSeat(ctx, first)
	must(t, err)
	wanted := func() bool {
		wanted, err := q.RenewSeat(ctx, seat)
		must(t, err)
		return wanted
	}
	change(t, q, first, queue.Completed, queue.Change{})
	equal(t, wanted(), false)
	equal(t, idOf(take(t, q, robot("a", 0))), "nothing")
	equal(t, wanted(), true)

	session := queue.Worker{Serves: []queue.Served{robot("a", 0)}, Seats: []*queue.Seat{seat}}
	second, err := q.Claim(ctx, session)
	must(t, err)
	third, err := q.Claim(ctx, session)
	must(t, err)
	equal(t, idOf(second)+" "+idOf(third), "a2 nothing")

	must(t, q.FreeSeat(ctx, seat))
	equal(t, idOf(take(t, q, robot("a", 0))), "nothing") // the running job still has it
	_, err = q.RenewSeat(ctx, seat)
	equal(t, err, queue.ErrConflict)
	change(t, q, second, queue.Completed, queue.Change{})
	equal(t, idOf(take(t, q, robot("a", 0))), "a3")
}

func TestAClaimedRowShowsWhetherItsBatchHasChanged(t *testing.T) {
	t.Parallel()
	q := openAt(t, testbed.Redis(t).URL)
	here := queue.Served{Process: "a", Slots: 9}
	batch := start(t, q, queue.Job{ID: "batch", Process: "a", WaitsFor: queue.ForRows})
	var rows []queue.Entry
	for n := range 3 {
		rows = append(rows, queue.Entry{Job: &queue.Job{Process: "a", State: queue.Queued, Row: n + 1}})
	}
	must(t, q.AddRows(t.Context(), batch, "test", rows))
	change(t, q, batch, queue.Waiting, queue.Change{})
	known := read(t, q, "batch")
	change(t, q, take(t, q, here), queue.Completed, queue.Change{})
	equal(t, take(t, q, here).HasBatch(known), true)

	change(t, q, read(t, q, "batch"), queue.Waiting, queue.Change{})
	last := take(t, q, here)
	equal(t, last.HasBatch(known), false)
	equal(t, last.HasBatch(read(t, q, "batch")), true)
}

func TestRowsThatWaitForOneTagHoldUpNoOthers(t *testing.T) {
	t.Parallel()
	q := openStuttering(t)
	here, windows := queue.Served{Process: "a", Slots: 9}, queue.Served{Process: "a", Tag: "windows", Slots: 9}
	batch := start(t, q, queue.Job{ID: "batch", Process: "a", WaitsFor: queue.ForRows})
	var rows []queue.Entry
	for n := range 3 {
		rows = append(rows, queue.Entry{Job: &queue.Job{Process: "a", State: queue.Queued, Row: n + 1}})
	}
	must(t, q.AddRows(t.Context(), batch, "test", rows))
	change(t, q, batch, queue.Waiting, queue.Change{})
	for range rows {
		row := take(t, q, here)
		row.Tag = "windows"
		change(t, q, row, queue.Queued, queue.Change{})
	}

	// Rows do not run while their batch waits for something else.
	for _, waitsFor := range []queue.Wait{queue.ForApproval, queue.ForRows} {
		equal(t, idOf(take(t, q, here)), "nothing")
		batch = read(t, q, "batch")
		batch.WaitsFor = waitsFor
		change(t, q, batch, queue.Waiting, queue.Change{})
		if waitsFor == queue.ForApproval {
			equal(t, idOf(take(t, q, windows))+due(t, q), "nothing")
		}
	}
	for n := range rows {
		row := take(t, q, windows)
		equal(t, idOf(row), "batch-"+strconv.Itoa(n+1))
		change(t, q, row, queue.Completed, queue.Change{})
	}
	equal(t, due(t, q), "batch")
}

// BenchmarkClaim takes a job and gives it back, while other jobs wait for another tag and for a licence that is taken.
func BenchmarkClaim(b *testing.B) {
	for _, others := range []int{2, 10_000} {
		b.Run(fmt.Sprint(others, " others"), func(b *testing.B) {
			q := openAt(b, testbed.Redis(b).URL)
			var entries []queue.Entry
			for n := range others {
				entries = append(entries,
					queue.Entry{Job: &queue.Job{ID: fmt.Sprint("t", n), Process: "a", State: queue.Queued, Tag: "windows"}},
					queue.Entry{Job: &queue.Job{ID: fmt.Sprint("l", n), Process: "a", State: queue.Queued, Licence: "robot"}})
			}
			_, err := q.Add(b.Context(), "test", entries...)
			must(b, err)
			take(b, q, robot("a", 0))
			add(b, q, queue.Job{ID: "j", Process: "a"})
			for b.Loop() {
				change(b, q, take(b, q, robot("a", 0), queue.Served{Process: "a", Slots: 9}), queue.Queued, queue.Change{})
			}
		})
	}
}
