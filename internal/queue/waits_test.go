package queue_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/mailrun/mailrun/internal/queue"
)

func sendAll(t *testing.T, q *queue.Queue, refused bool) {
	courier := q.MailCourier(0)
	notices, _, err := courier.Take(t.Context(), 9)
	must(t, err)
	for _, notice := range notices {
		if refused {
			courier.Dead(notice, errors.New("no such user"), nil)
		} else {
			courier.Sent(notice)
		}
	}
	_, _, err = courier.Take(t.Context(), 0)
	must(t, err)
}

func TestAClockStartsWhenItsNoticeLeaves(t *testing.T) {
	t.Parallel()
	for _, refused := range []bool{false, true} {
		q := openStuttering(t)
		job := start(t, q, queue.Job{ID: "j", Process: "a", WaitsFor: queue.ForApproval})
		change(t, q, job, queue.Waiting, queue.Change{Notices: []queue.Notice{{Event: "approval", Job: "j", To: boss, Starts: "t"}}})
		equal(t, due(t, q), "")
		before := read(t, q, "j")

		sendAll(t, q, refused)
		equal(t, due(t, q), "j")
		// A change that was decided before the notice left does not lose the wake-up.
		change(t, q, before, queue.Waiting, queue.Change{After: time.Hour, AwaitMailed: []string{"t"}})
		equal(t, due(t, q), "j")

		after := read(t, q, "j")
		equal(t, after.Mailed["t"].IsZero(), false)
		change(t, q, after, queue.Waiting, queue.Change{After: time.Hour})
		equal(t, due(t, q), "")
	}
}

func TestAJobWaitsUntilItsMailboxIsRead(t *testing.T) {
	t.Parallel()
	q, ctx := open(t), t.Context()
	noon := time.Date(2030, 1, 2, 12, 0, 0, 0, time.Local)
	markRead := func(mailbox string, upTo time.Time) bool {
		due, err := q.MarkRead(ctx, mailbox, upTo)
		must(t, err)
		return due
	}
	job := start(t, q, queue.Job{ID: "j", Process: "a", Mailbox: "invoices", WaitsFor: queue.ForApproval})
	change(t, q, job, queue.Waiting, queue.Change{AwaitRead: noon})
	equal(t, markRead("main", noon) || markRead("invoices", noon.Add(-time.Second)), false)
	equal(t, due(t, q), "")
	equal(t, markRead("invoices", noon), true)
	equal(t, due(t, q), "j")

	markRead("invoices", noon.Add(-time.Hour))
	mark, err := q.ReadUpTo(ctx, "invoices")
	must(t, err)
	equal(t, mark.Equal(noon), true)
	equal(t, change(t, q, read(t, q, "j"), queue.Waiting, queue.Change{AwaitRead: noon}).BatchDue, true)

	// A later wait for something else is not cut short.
	change(t, q, read(t, q, "j"), queue.Waiting, queue.Change{AwaitRead: noon.Add(time.Hour)})
	change(t, q, read(t, q, "j"), queue.Waiting, queue.Change{After: time.Hour})
	equal(t, markRead("invoices", noon.Add(time.Hour)), false)
}

// spawn makes a running job wait for a new child, whose process has the child's name.
func spawn(t *testing.T, q *queue.Queue, owner *queue.Job, child queue.Job) {
	child.State = queue.Queued
	child.Process = child.ID
	owner.WaitsFor = queue.ForChild
	change(t, q, owner, queue.Waiting, queue.Change{Spawn: &queue.Entry{Job: &child, TakenReason: "taken"}})
}

func takeOf(t *testing.T, q *queue.Queue, process string) *queue.Job {
	return take(t, q, queue.Served{Process: process, Slots: 9})
}

func TestOwnersFollowTheirChildren(t *testing.T) {
	t.Parallel()
	q := openStuttering(t)
	spawn(t, q, start(t, q, queue.Job{ID: "top", Process: "top"}), queue.Job{ID: "middle"})
	spawn(t, q, takeOf(t, q, "middle"), queue.Job{ID: "bottom"})
	equal(t, read(t, q, "middle").Owner+" "+read(t, q, "middle").Child+" "+due(t, q), "top bottom ")

	change(t, q, takeOf(t, q, "bottom"), queue.Failed, queue.Change{})
	for _, id := range []string{"middle", "top"} {
		equal(t, due(t, q), id)
		change(t, q, read(t, q, id), queue.Failed, queue.Change{Overdue: true})
	}

	change(t, q, read(t, q, "bottom"), queue.Queued, queue.Change{})
	for _, id := range []string{"middle", "top"} {
		owner := read(t, q, id)
		equal(t, owner.State, queue.Waiting)
		change(t, q, owner, queue.Waiting, queue.Change{Overdue: true})
	}
	equal(t, due(t, q), "")

	// The child ends between its owner being read and being stored.
	middle := read(t, q, "middle")
	change(t, q, takeOf(t, q, "bottom"), queue.Completed, queue.Change{})
	change(t, q, middle, queue.Waiting, queue.Change{})
	equal(t, due(t, q), "middle")
}

func TestAChildWhoseKeyIsTakenIsRejected(t *testing.T) {
	t.Parallel()
	q := openStuttering(t)
	add(t, q, queue.Job{ID: "first", Process: "child", Key: "k"})
	spawn(t, q, start(t, q, queue.Job{ID: "owner", Process: "a"}), queue.Job{ID: "child", Key: "k"})
	child := read(t, q, "child")
	equal(t, string(child.State)+" "+child.Reason+" "+due(t, q), "rejected taken owner")
}

func TestAChildDeletedByHandWakesItsOwner(t *testing.T) {
	t.Parallel()
	q := open(t)
	spawn(t, q, start(t, q, queue.Job{ID: "owner", Process: "a"}), queue.Job{ID: "child"})
	must(t, q.Client().Del(t.Context(), "{mailrun}:job:child").Err())
	due(t, q)
	equal(t, due(t, q), "owner")
}

func TestLinkedChangesAreMadeTogetherOrNotAtAll(t *testing.T) {
	t.Parallel()
	q := openStuttering(t)
	spawn(t, q, start(t, q, queue.Job{ID: "owner", Process: "a"}), queue.Job{ID: "child"})
	cancel := func(child *queue.Job) error {
		owner := read(t, q, "owner")
		owner.State = queue.Cancelled
		child.State = queue.Cancelled
		_, err := q.Update(t.Context(), owner, queue.Change{Also: []queue.Linked{{Job: child}}})
		return err
	}
	states := func() string { return string(read(t, q, "owner").State + " " + read(t, q, "child").State) }

	stale := read(t, q, "child")
	running := takeOf(t, q, "child")
	equal(t, cancel(stale), queue.ErrConflict)
	equal(t, states(), "waiting running")
	must(t, cancel(read(t, q, "child")))
	equal(t, states(), "cancelled cancelled")
	equal(t, q.Renew(t.Context(), running), queue.ErrConflict)
}

func TestASharedFileOutlivesEitherJob(t *testing.T) {
	t.Parallel()
	q, ctx := openStuttering(t), t.Context()
	purge := func(id string) bool {
		must(t, q.Client().ZAddXX(ctx, "{mailrun}:ended", redis.Z{Score: 1, Member: id}).Err())
		_, err := q.Upkeep(ctx, queue.Upkeep{Retention: time.Hour})
		must(t, err)
		_, err = q.Job(ctx, id)
		return errors.Is(err, queue.ErrNotFound)
	}
	file, err := q.Store(ctx, "bill", 4, strings.NewReader("bill"))
	must(t, err)
	files := []queue.File{file}
	spawn(t, q, start(t, q, queue.Job{ID: "owner", Process: "a", Files: files}), queue.Job{ID: "child", Files: files})
	change(t, q, takeOf(t, q, "child"), queue.Completed, queue.Change{})
	equal(t, purge("child"), false) // its owner has not ended

	change(t, q, read(t, q, "owner"), queue.Completed, queue.Change{Files: files})
	equal(t, purge("owner"), true)
	must(t, q.Load(ctx, file, io.Discard))
	equal(t, purge("child"), true)
	equal(t, q.Client().Exists(ctx, "{mailrun}:file:"+file.ID, "{mailrun}:shares").Val(), 0)
}

func TestAChangeWithNothingToSayLeavesNoHistory(t *testing.T) {
	t.Parallel()
	q := open(t)
	job := start(t, q, queue.Job{ID: "j", Process: "a"})
	change(t, q, job, queue.Running, queue.Change{By: "test"})
	history, _, err := q.History(t.Context(), "j")
	must(t, err)
	equal(t, len(history), job.Version-1)
}
