//go:build linux

package faults

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/testbed"
)

func TestRedisIsKilledAndRestarted(t *testing.T) {
	eachWayToRun(t, setup{lease: shortLease, hook: "sleep 0.02"}, func(r *rig, load func()) {
		must(r, r.db.ConfigSet(r.Context(), "appendfsync", "always").Err())
		for range byForm(3, 30) {
			r.loadUntilStepsRun(load)
			r.redis.Kill()
			for range r.dice.IntN(10) {
				load()
			}
			r.redis.Restart()
			r.await("Redis to load its data", func() bool { return r.db.ConfigSet(r.Context(), "appendfsync", "always").Err() == nil })
		}
	})
}

// loadUntilStepsRun returns while the stages are hard at work.
func (r *rig) loadUntilStepsRun(load func()) {
	r.Helper()
	enough := len(r.lines("ran")) + 5 + r.dice.IntN(10)
	r.await("steps to run", func() bool {
		load()
		return len(r.lines("ran")) >= enough
	})
}

func TestStepOutlastsARedisRestart(t *testing.T) {
	r := newRig(t, setup{hook: gate})
	r.ask(report)
	r.run("dispatch")
	worker := r.start("work")
	r.await("the step to start", func() bool { return len(r.lines("ran")) == 1 })
	r.redis.Kill()
	r.write("open", "")
	r.await("the step to end", func() bool { return len(r.glob("tmp/*/*/output/scan.bin")) == 1 })
	r.redis.Restart()
	worker.expectNoCrash()
	if got := r.finish(allow{}); got.RepeatableAgain != 0 {
		t.Error("the step's result was forgotten")
	}
}

func (r *rig) limitRedis(bytes int) {
	must(r, r.db.ConfigSet(r.Context(), "maxmemory", strconv.Itoa(bytes)).Err())
}

func TestNearlyFullRedisLeavesMailInTheInbox(t *testing.T) {
	r := newRig(t, setup{})
	r.limitRedis(8 << 20)
	r.askSized(report, 6<<20)
	r.ask(kinds...)
	r.start("dispatch").expect(1)
	r.expectLogged("80% of its maxmemory")
	r.run("work", "send")
	r.expectStates("completed", "completed", "waiting", "completed")
	if n := r.imap.Count("INBOX"); n != 1 {
		t.Errorf("%d mails are in the inbox, want the large one", n)
	}
	r.expectAlert("Redis is nearly full")
	r.limitRedis(0)
	r.finish(allow{})
}

func (r *rig) expectAlert(text string) {
	r.Helper()
	r.answer()
	if !slices.ContainsFunc(r.letters, func(l letter) bool { return l.to == admin && strings.Contains(l.subject+l.text, text) }) {
		r.Errorf("no alert says %q", text)
	}
}

func TestFullRedisLetsWorkAndNoticesGoOn(t *testing.T) {
	t.Parallel()
	for name, s := range map[string]setup{"alone": {}, "with a replica": {pair: testbed.Replicated}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, s)
			r.ask(single, batch, report)
			r.run("dispatch")
			r.limitRedis(1)
			r.ask(single)
			r.start("dispatch").expect(1)
			r.run("work", "send")
			r.expectStates("completed", "completed", "failed unknown") // there is no room for the report's output
			r.expectAlert("raise maxmemory")
			r.limitRedis(0)
			r.finish(allow{failures: "unknown"})
		})
	}
}

func TestJobIsDeletedByHand(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, kind, state string }{
		{"queued", single, "queued"}, {"running", single, "running"}, {"awaiting approval", purchase, "waiting"}, {"awaiting its rows", batch, "waiting"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, setup{lease: shortLease, hook: `[ $MAILRUN_STEP = draft ] || ` + gate})
			r.askSized(c.kind, 10)
			r.run("dispatch")
			id := r.jobs()[0].ID
			var worker *process
			if c.state != "queued" {
				worker = r.start("work")
			}
			r.await("the job to be "+c.state, func() bool { return r.db.HGet(t.Context(), key("job:"+id), "state").Val() == c.state })
			must(t, r.db.Del(t.Context(), key("job:"+id)).Err())
			if r.write("open", ""); worker != nil {
				worker.expect(0)
			}
			r.ask(kinds...)
			r.finish(allow{deleted: 1})
			r.expectAlert(id)
		})
	}
}

// The alert says to move the mail back. The batch must then run, not take its old rows for done.
func TestDeletedBatchStartsAfreshFromItsMail(t *testing.T) {
	r := newRig(t, setup{hook: gate})
	r.askSized(batch, 10)
	r.run("dispatch")
	worker := r.start("work")
	r.await("the first rows to start", func() bool { return len(r.lines("ran")) == 4 })
	must(t, r.db.Del(t.Context(), key("job:"+r.jobs()[0].ID)).Err())
	r.write("open", "")
	worker.expect(0)
	r.finish(allow{deleted: 1})

	r.write("ran", "") // a person has asked for all of it again
	r.moveAll("Archive", "INBOX")
	r.forgotten = len(r.letters)
	r.finish(allow{})
}

func TestDeletedNoticeHoldsUpNoOther(t *testing.T) {
	r := newRig(t, setup{})
	r.ask(single)
	r.run("dispatch")
	must(t, r.db.Del(t.Context(), key("notice:"+r.db.ZRange(t.Context(), key("outbox"), 0, 0).Val()[0])).Err())
	r.run("send", "work", "send")
	if r.answer(); len(r.letters) != 2 || r.letters[1].event != "completed" || !r.settled() {
		t.Errorf("%d notices came, want started and completed", len(r.letters))
	}
}

func TestRowIsDeletedByHand(t *testing.T) {
	r := newRig(t, setup{hook: gate})
	r.askSized(batch, 10)
	r.run("dispatch")
	worker := r.start("work")
	r.await("the first rows to start", func() bool { return len(r.lines("ran")) == 4 })
	id := r.jobs()[0].ID
	must(t, r.db.Del(t.Context(), key("job:"+id+"-6"), key("job:"+id+"-9")).Err()) // the next in the queue, and one behind it
	r.write("open", "")
	worker.expect(0)
	r.finish(allow{failures: "unknown", deletedRows: 2})
	r.expectStates("failed unknown")
	r.expectAlert(id + "-9")
}
