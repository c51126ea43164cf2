//go:build linux

package faults

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// allow is what a test's faults may rightly cause. The promises themselves take no exceptions.
type allow struct {
	// failures of this kind, which the requester and the admins must hear of.
	failures string
	// doubles are notices that arrive again, under the same Message-ID.
	doubles bool
	// deleted and deletedRows count what the test itself has deleted from Redis.
	deleted, deletedRows int
}

// aCrash allows for a stage that dies, or loses a server, at any moment.
var aCrash = allow{failures: "unknown", doubles: true}

// figures are counted by the verdict. Jobs and rows are counted apart.
type figures struct {
	Mails, Requests, Completed, Rejected, JobsFailed int
	Rows, RowsFailed                                 int
	Steps, StepsTwice, RepeatableAgain               int
	Notices, NoticesLost, NoticesDoubled             int
	// Unknown counts the jobs and rows left so, and NeverStarted those of them whose step logged no start.
	Unknown, NeverStarted int
}

// settled reports whether nothing is left for any stage to do.
func (r *rig) settled() bool {
	r.answer()
	if r.mailbox.Count(r.inbox) > 0 {
		return false
	}
	busy := []string{key("running"), key("delayed"), key("waiting"), key("outbox"), key("lost")}
	for _, kind := range slices.Concat(kinds, []string{robot, hiring}) { // a queued row or child has a waiting job
		busy = append(busy, key("queue:"+kind))
	}
	n, err := r.db.Exists(r.Context(), busy...).Result()
	if redis.HasErrorPrefix(err, "MOVED") { // a Cluster on a loaded machine may fail over once more by itself
		r.db = r.servers.Replica.Client()
		r.servers.Master, r.servers.Replica = r.servers.Replica, r.servers.Master
	}
	return err == nil && n == 0
}

// finish runs the stages as cron would until all is done, and gives the verdict.
func (r *rig) finish(allowed allow) figures {
	r.Helper()
	r.await("the stages to finish", func() bool {
		r.tick()
		return r.settled()
	})
	return r.verdict(allowed)
}

// finishUp leaves the rest to stages that have stayed up, stops them, and gives the verdict.
func (r *rig) finishUp(allowed allow, up ...*process) figures {
	r.Helper()
	r.await("the stages to finish", r.settled)
	for _, p := range up {
		p.stop()
	}
	return r.verdict(allowed)
}

// judge holds the evidence for one verdict.
type judge struct {
	*rig
	figures
	allowed allow
	runs    map[string]int      // by "job step"
	heard   map[string][]letter // by "job recipient", each notice once
}

func (r *rig) verdict(allowed allow) figures {
	r.Helper()
	r.answer()
	v := &judge{rig: r, allowed: allowed, runs: map[string]int{}, heard: map[string][]letter{}}
	v.noStepRanTwice()
	v.noLicenceWasExceeded()
	v.doublesKeptTheirID()
	v.noMailWasLost()
	v.nothingWasLeftBehind()
	r.Logf("%+v", v.figures)
	return v.figures
}

func (v *judge) noStepRanTwice() {
	for _, run := range v.lines("ran") {
		v.runs[run]++
		switch v.Steps++; {
		case v.runs[run] == 1:
		case strings.HasSuffix(run, " "+repeatable):
			v.RepeatableAgain++
		default:
			v.StepsTwice++
			v.Errorf("ran twice: %s", run)
		}
	}
}

// doublesKeptTheirID drops repeats as a mail client would. A double under a new id then shows as one notice too many.
func (v *judge) doublesKeptTheirID() {
	first := map[string]letter{}
	for _, l := range v.letters[v.forgotten:] {
		was, again := first[l.id]
		if !again {
			first[l.id], v.heard[l.job+" "+l.to] = l, append(v.heard[l.job+" "+l.to], l)
			v.Notices++
			continue
		}
		v.NoticesDoubled++
		if was.job != l.job || was.event != l.event || was.to != l.to {
			v.Errorf("%s of %s and %s of %s share the Message-ID %s", was.event, was.job, l.event, l.job, l.id)
		} else if !v.allowed.doubles {
			v.Errorf("%s of %s came twice", l.event, l.job)
		}
	}
}

func (v *judge) noMailWasLost() {
	v.Mails, v.Requests = v.mailed, len(v.requests)
	if archived := v.mailbox.Count("Archive"); archived != v.mailed {
		v.Errorf("%d of %d mails are in Archive, and %d in Rejected", archived, v.mailed, v.mailbox.Count("Rejected"))
	}
	jobs := slices.DeleteFunc(v.jobs(), func(j job) bool { return j.Owner != "" })
	if len(jobs)+v.allowed.deleted != len(v.requests) {
		v.Errorf("%d jobs for %d requests", len(jobs), len(v.requests))
	}
	waiting := map[string]request{}
	for _, q := range v.requests {
		waiting[q.subject] = q
	}
	for _, j := range jobs {
		q, asked := waiting[j.Subject]
		if !asked {
			v.Fatalf("job %s is a second one for %q", j.ID, j.Subject)
		}
		delete(waiting, j.Subject)
		v.didItsWork(q, j)
		v.everyoneHeard(q, j)
	}
}

// didItsWork holds the job's state against the steps that really ran.
func (v *judge) didItsWork(q request, j job) {
	steps := map[string][]string{
		single: {"book"}, report: {"copy", "stamp", "book"}, purchase: {"draft", "pay"}, batch: {"total"},
		robot: {"total"}, hiring: {"draft", "book"},
	}[q.kind]
	approved, answered := v.approved[j.ID]
	if v.runs[j.ID+" pay"] > 0 && !approved {
		v.Errorf("job %s paid without approval", j.ID)
	}
	switch q.kind {
	case batch, robot:
		v.ranEachRow(q, j)
	case hiring:
		v.startedOneChild(j)
	}
	switch {
	case j.State == "completed":
		v.Completed++
		v.ran(j, steps...)
	case j.State == "rejected" && answered && !approved:
		v.Rejected++
	default:
		v.JobsFailed++
		v.ran(j, steps[:max(0, slices.Index(steps, j.Step))]...)
		v.mayFail(j)
	}
}

func (v *judge) ran(j job, steps ...string) {
	for _, step := range steps {
		if v.runs[j.ID+" "+step] == 0 {
			v.Errorf("job %s is %s, but its step %s never ran", j.ID, j.State, step)
		}
	}
}

func (v *judge) mayFail(j job) {
	if j.State != "failed" || j.Failure != v.allowed.failures {
		v.Errorf("job %s is %s (%s) at %s: %s", j.ID, j.State, j.Failure, j.Step, j.Reason)
	}
	forOthers := j.Rows != nil && j.Rows.Failed > 0 || j.Step == "badge" // its rows or its child
	if j.Failure == "unknown" && !forOthers {
		v.Unknown++
		if v.runs[j.ID+" "+j.Step] == 0 {
			v.NeverStarted++
		}
	}
}

func (v *judge) ranEachRow(q request, j job) {
	rows, failed := v.jobs("--parent", j.ID), v.allowed.deletedRows
	if len(rows)+failed != q.rows {
		v.Fatalf("batch %s has %d of its %d rows", j.ID, len(rows), q.rows)
	}
	for _, row := range rows {
		if want := q.item(row.Row); row.Params["item"] != want {
			v.Errorf("row %s has %q, want %q", row.ID, row.Params["item"], want)
		}
		if row.State == "completed" {
			v.ran(row, "row")
		} else {
			failed++
			v.mayFail(row)
		}
	}
	v.Rows, v.RowsFailed = v.Rows+q.rows, v.RowsFailed+failed
	if n := *j.Rows; n.Left != 0 || n.Failed != failed || n.Completed != q.rows-failed || failed > 0 && j.State != "failed" {
		v.Errorf("batch %s is %s and counts %+v, but %d of its %d rows failed", j.ID, j.State, n, failed, q.rows)
	}
}

func (v *judge) everyoneHeard(q request, j job) {
	got := v.heardInOrder(j, q.from, "received", "started", j.State)
	if j.State == "failed" {
		v.heardInOrder(j, admin, "alert")
	}
	if _, answered := v.approved[j.ID]; answered {
		v.heardInOrder(j, boss, "approval")
	}
	if q.kind == report && j.State == "completed" && len(got) > 0 {
		if file := got[len(got)-1].files["scan.bin"]; !bytes.Equal(file, slices.Concat(q.file, []byte(stamp))) {
			v.Errorf("job %s sent back %d bytes that are not its %d, stamped once", j.ID, len(file), len(q.file))
		}
	}
}

func (v *judge) heardInOrder(j job, to string, want ...string) []letter {
	var events []string
	for _, l := range v.heard[j.ID+" "+to] {
		events = append(events, l.event)
	}
	if !slices.Equal(events, want) {
		v.Errorf("%s heard %q of job %s, want %q", to, events, j.ID, want)
	}
	for _, event := range want {
		if !slices.Contains(events, event) {
			v.NoticesLost++
		}
	}
	return v.heard[j.ID+" "+to]
}

func (v *judge) nothingWasLeftBehind() {
	ctx := v.Context()
	keys, err := v.db.Keys(ctx, key("*")).Result()
	must(v, err)
	for _, name := range keys {
		switch kind, _, _ := strings.Cut(strings.TrimPrefix(name, key("")), ":"); kind {
		case "slots", "running", "stopping", "outbox", "notice", "lane", "queue", "backlog", "cancelling":
			v.Errorf("left behind: %s", name)
		case "lock", "took": // a dead holder's is harmless if it runs out
			if v.db.PTTL(ctx, name).Val() == -1 {
				v.Errorf("left behind for ever: %s", name)
			}
		case "job":
			if v.db.HGet(ctx, name, "token").Err() != redis.Nil { //nolint:errorlint // never wrapped
				v.Errorf("left behind: the lease on %s", name)
			}
		}
	}
	v.await("the steps' folders to go", func() bool {
		folders, err := os.ReadDir(v.path("tmp"))
		return err == nil && len(folders) == 0
	})
}
