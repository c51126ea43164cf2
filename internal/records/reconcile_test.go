package records

import (
	"fmt"
	"testing"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
)

func summary(done Reconciled) string {
	return fmt.Sprintf("settled %d, returned %d, unknown %d, lost %d, erased %d", done.Settled, done.Returned, len(done.Unknown), len(done.Lost), done.Erased)
}

const nothingToDo = "settled 0, returned 0, unknown 0, lost 0, erased 0"

func (r *rig) state(id string) string {
	job := r.job(id)
	return string(job.State) + "/" + string(job.Failure)
}

// comesAgain adds a job as its mail would, and returns what came of that.
func (r *rig) comesAgain(id, key string) queue.Outcome {
	outcomes, err := r.q.Add(r.t.Context(), "dispatch", queue.Entry{Job: &queue.Job{ID: id, Process: "pay", From: aiko, State: queue.Queued, Key: key}, TakenReason: "taken"})
	must(r.t, err)
	return outcomes[0]
}

func reconcilesRestore(t *testing.T, r *rig) {
	told := r.add(queue.Job{})
	r.become(r.claim("pay"), queue.Completed, noticeOf(told, "completed"))
	paid := r.finish(queue.Job{Key: "paid"}, queue.Waiting, "a=the bill")
	further := r.finish(queue.Job{Key: "further"}, queue.Waiting)
	still := r.finish(queue.Job{}, queue.Waiting)
	cancelled := r.finish(queue.Job{Key: "cancelled"}, queue.Waiting)
	forgotten := r.finish(queue.Job{From: ken}, queue.Waiting, "a=his own")
	paid = r.become(paid, queue.Waiting, noticeOf(paid, "approval"))
	r.record()
	restore := r.backUp()

	r.become(paid, queue.Completed)
	r.become(further, queue.Waiting)
	cancelled.Key = ""
	r.become(cancelled, queue.Cancelled)
	r.become(forgotten, queue.Completed)
	later := r.finish(queue.Job{Key: "later"}, queue.Completed)
	r.send()
	r.record()
	r.forget(ken)
	restore()

	equal(t, summary(r.reconcile()), "settled 2, returned 1, unknown 1, lost 0, erased 1")
	equal(t, r.state(paid.ID)+" "+r.state(further.ID)+" "+r.state(still.ID), "completed/ failed/unknown waiting/")
	equal(t, r.holder("paid")+r.holder("later")+r.holder("cancelled"), paid.ID+later.ID)
	equal(t, r.inRedis(forgotten.ID), false)
	equal(t, r.send(), "")
	equal(t, summary(r.reconcile()), nothingToDo)

	r.record()
	equal(t, r.faults(), "")
	equal(t, len(r.keys("file:*")), 0)
	r.purge()
	equal(t, r.find(Query{State: queue.Failed}), further.ID)
	files, err := r.evidence(paid.ID)
	must(t, err)
	equal(t, files["input/a"], "the bill")
}

func reconcilesLoss(t *testing.T, r *rig) {
	paid := r.finish(queue.Job{Key: "paid"}, queue.Completed)
	rejected := r.finish(queue.Job{}, queue.Rejected, "a=the bill")
	waiting := r.finish(queue.Job{Key: "waiting"}, queue.Waiting)
	begun := r.finish(queue.Job{Key: "begun", Touched: true}, queue.Waiting)
	r.record()
	r.loseRedis()

	done := r.reconcile()
	equal(t, summary(done), "settled 0, returned 2, unknown 1, lost 2, erased 0")
	equal(t, done.Lost[0].Mail.MessageID, waiting.ID+"@mail")
	equal(t, r.state(begun.ID), "failed/unknown")
	equal(t, r.read(waiting.ID).Reason, lostReason)
	equal(t, r.send(), "")
	equal(t, summary(r.reconcile()), nothingToDo)

	equal(t, r.comesAgain(paid.ID, "paid"), queue.Duplicate)
	equal(t, r.comesAgain("new", "paid"), queue.Refused)
	equal(t, r.comesAgain(begun.ID, "begun"), queue.Duplicate)
	equal(t, r.comesAgain(waiting.ID, "waiting"), queue.Added)
	r.become(r.job(rejected.ID), queue.Queued)
	equal(t, len(r.keys("file:*")), 1)
	r.record()
	equal(t, r.faults(), "")
	equal(t, summary(r.reconcile()), nothingToDo)
}

func reconcilesBatch(t *testing.T, r *rig) {
	batch := r.batch(4)
	r.become(r.claim("pay"), queue.Completed)
	r.record()
	restore := r.backUp()
	r.become(r.claim("pay"), queue.Completed)
	r.claim("pay")
	r.record()
	restore()

	equal(t, summary(r.reconcile()), "settled 0, returned 0, unknown 1, lost 0, erased 0")
	equal(t, r.state(batch.ID), "failed/unknown")
	want := queue.Rows{Left: 1, Completed: 2, Failed: 1, Unknown: 1}
	equal(t, *r.job(batch.ID).Rows, want)
	equal(t, len(r.keys("queue:*")), 0)
	equal(t, summary(r.reconcile()), nothingToDo)

	r.record()
	r.loseRedis()
	r.reconcile()
	equal(t, *r.job(batch.ID).Rows, want)
	r.become(r.job(batch.ID), queue.Waiting)
	equal(t, r.claim("pay").ID, batch.ID+"-4")
}

// reconcilesLate has dispatch and send run on an emptied Redis before anyone has noticed.
func reconcilesLate(t *testing.T, r *rig) {
	paid := r.finish(queue.Job{Key: "paid"}, queue.Completed)
	other := r.finish(queue.Job{Key: "other"}, queue.Completed)
	r.record()
	r.finish(queue.Job{}, queue.Completed)
	r.record()
	r.loseRedis()
	equal(t, r.comesAgain(paid.ID, "paid"), queue.Added)
	equal(t, r.comesAgain("resent", "other"), queue.Added)
	r.record()
	equal(t, r.faults(), "reconcile")

	r.reconcile()
	equal(t, r.faults(), "")
	equal(t, r.state(paid.ID)+" "+r.state("resent"), "completed/ failed/unknown")
	equal(t, r.holder("other"), other.ID)
	equal(t, len(r.keys("queue:*")), 0)
	r.record()
	equal(t, summary(r.reconcile()), nothingToDo)
}

func TestReconcileKnowsRepeatsAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqliteAndFolder(t))
	r.configure(`repeats_within = "7d"`)
	paid := r.finish(queue.Job{Params: map[string]string{"amount": "5"}}, queue.Completed)
	r.record()
	r.loseRedis()
	r.reconcile()
	again := job.Open(&queue.Job{ID: "again", Process: "pay", From: aiko, State: queue.Queued, Params: paid.Params, Progress: paid.Progress}, r.s, "")
	outcomes, err := r.q.Add(t.Context(), "dispatch", queue.Entry{Job: again.Job, Repeat: again.Repeat()})
	must(t, err)
	first, _ := outcomes[0].Repeats()
	equal(t, first, paid.ID)
}

func TestMarkDoneHoldsKeysAndTellsNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t, pair{})
	batch := r.batch(2)
	paid := r.add(queue.Job{Key: "inv-1"})
	r.become(paid, queue.Queued, noticeOf(paid, "received"))
	for _, id := range []string{paid.ID, batch.ID} {
		must(t, MarkDone(t.Context(), r.q, id, "operator"))
		equal(t, r.state(id), "completed/")
		equal(t, MarkDone(t.Context(), r.q, id, "operator") != nil, true)
	}
	equal(t, *r.job(batch.ID).Rows, queue.Rows{Completed: 2})
	equal(t, r.send(), "")
	equal(t, len(r.keys("queue:*")), 0)
	r.purge()
	equal(t, r.comesAgain("resent", "inv-1"), queue.Refused)
	equal(t, r.holder("k2"), batch.ID+"-2")
}
