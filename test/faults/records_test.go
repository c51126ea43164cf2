//go:build linux

package faults

import (
	"slices"
	"strings"
	"testing"
)

// TestRecordsSurviveKills kills send at random moments, then empties Redis and asks the records for everything.
func TestRecordsSurviveKills(t *testing.T) {
	r := newRig(t, setup{lease: shortLease})
	r.write("mailrun.toml", strings.Join(r.lines("mailrun.toml"), "\n")+"\n[records]\n")
	r.askAny(1)
	r.run("dispatch", "work")
	for send := newKiller(r, "send"); send.landed < kills; {
		r.askAny(1)
		r.run("dispatch", "work")
		send.strike(r.start("send"), r.dice.Float64())
		r.answer()
	}
	r.await("the work and the records to end", func() bool {
		r.tick()
		return r.settled() && r.db.Exists(t.Context(), key("unrecorded"), key("unfreed")).Val() == 0
	})
	list := func() (lines []string) {
		for _, job := range r.jobs() {
			lines = append(lines, job.ID+" "+job.State)
		}
		return lines
	}
	before := list()
	must(t, r.db.FlushAll(t.Context()).Err())
	if after := list(); len(after) == 0 || !slices.Equal(before, after) {
		t.Fatalf("the records have %q, and Redis had %q", after, before)
	}
	for _, job := range r.jobs() {
		if job.State == "completed" {
			r.run("job " + job.ID + " --save saved/" + job.ID) // which checks every file
		}
	}
}

// A limit on the size of its files stands in for a full disk.
func TestRecordsCatchUpAfterAFullDisk(t *testing.T) {
	r := newRig(t, setup{})
	r.write("mailrun.toml", strings.Join(r.lines("mailrun.toml"), "\n")+"\n[records]\n")
	r.tick()
	r.askSized(batch, 3)
	r.run("dispatch", "work")
	if code := r.spawn("sh", "-c", `ulimit -f 1; exec "$0" send`, binary).exitCode(); code != 0 {
		t.Fatalf("send exited %d", code)
	}
	r.expectAlert("records")
	if r.db.Exists(t.Context(), key("unrecorded")).Val() == 0 {
		t.Fatal("Redis no longer has the job as unrecorded")
	}
	r.run("send")
	must(t, r.db.FlushAll(t.Context()).Err())
	r.expectStates("completed")
	r.run("job " + r.jobs()[0].ID + " --save saved")
}

func TestSheetWaitsForAnOperatorWhereRedisHasNoRoom(t *testing.T) {
	r := newRig(t, setup{})
	must(t, r.db.ConfigSet(t.Context(), "maxmemory", "8mb").Err())
	r.askSized(batch, 5000)
	r.run("dispatch", "work")
	r.expectStates("failed not_started")
	id := r.jobs()[0].ID
	if reason := r.db.HGet(t.Context(), key("job:"+id), "reason").Val(); !strings.Contains(reason, "maxmemory") {
		t.Errorf("the reason is %q", reason)
	}
	if rows := r.jobs("--parent", id); len(rows) > 0 {
		t.Errorf("%d rows were made", len(rows))
	}
}
