//go:build linux

package faults

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// recorded is a line of `mailrun jobs --json`, with what the example office's verdict needs beside a job.
type recorded struct {
	job
	Process, From string
	Approvals     []struct{ By string }
}

// bookOf names the book in which each process's unrepeatable step writes a line.
var bookOf = map[string]string{
	"purchase": "purchases", "invoice": "payments", "statement": "statements", "badge": "badges", "close": "closings", "supplier": "suppliers",
}

// judge empties Redis, so that all it learns of the jobs comes from the records.
func (o *exampleOffice) judge() {
	inRedis := o.recordedJobs()
	must(o, o.db.FlushAll(o.Context()).Err())
	jobs := o.recordedJobs()
	if !slices.EqualFunc(inRedis, jobs, func(a, b recorded) bool { return a.ID == b.ID && a.State == b.State }) {
		o.Fatalf("the records have %+v, and Redis had %+v", jobs, inRedis)
	}
	var subjects []string
	states := map[string]int{}
	for _, j := range jobs {
		states[j.State]++
		if j.Owner == "" && strings.Contains(j.Subject, "#") { // the month may end during the test
			subjects = append(subjects, j.Subject)
			o.someoneHeard(j)
		}
		if book := bookOf[j.Process]; book != "" {
			o.agreesWithBook(j, book)
		}
		if j.Rows != nil {
			for _, row := range o.recordedJobs("--parent", j.ID) {
				o.agreesWithBook(row, "orders")
			}
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(subjects)), slices.Sorted(slices.Values(o.subjects))) {
		o.Errorf("the jobs are %q, and the requests were %q", subjects, o.subjects)
	}
	o.nothingWasDoneTwice("payments")
	o.nothingWasDoneTwice("orders")
	for _, l := range o.notices {
		if !strings.HasSuffix(l.to, "@example.com") {
			o.Errorf("%s was sent a notice: %s", l.to, l.event)
		}
	}
	if states["completed"] == 0 || len(o.lines("books/payments.txt")) == 0 {
		o.Error("too little was completed for a verdict")
	}
	o.Logf("requests %d, notices %d, jobs %v", len(o.subjects), len(o.notices), states)
}

func (o *exampleOffice) recordedJobs(filter ...string) (jobs []recorded) {
	output, err := o.command(append([]string{binary, "jobs", "--json"}, filter...)...).Output()
	must(o, err)
	for line := range bytes.Lines(output) {
		var j recorded
		must(o, json.Unmarshal(line, &j))
		jobs = append(jobs, j)
	}
	return jobs
}

func (o *exampleOffice) agreesWithBook(j recorded, book string) {
	others := func(line string) bool { return !strings.HasPrefix(line, j.ID+"\t") }
	entries := len(slices.DeleteFunc(o.lines("books/"+book+".txt"), others))
	mayHaveRun := j.State == "failed" && j.Failure == "unknown"
	switch {
	case entries > 1, entries == 1 && j.State != "completed" && !mayHaveRun, entries == 0 && j.State == "completed":
		o.Errorf("job %s is %s (%s), and is in %s %d times", j.ID, j.State, j.Failure, book, entries)
	case j.State == "failed" && !mayHaveRun:
		o.Errorf("job %s failed (%s) at %s: %s", j.ID, j.Failure, j.Step, j.Reason)
	case entries == 1:
		o.wasApproved(j)
	}
}

// wasApproved holds the record's approvals against what the approvers said, and against the highest limit there was.
func (o *exampleOffice) wasApproved(j recorded) {
	var approvers []string
	for _, approval := range j.Approvals {
		approvers = append(approvers, approval.By)
		if said := o.said[j.ID+" "+approval.By]; said != "approve" {
			o.Errorf("job %s counts %s, who said %q", j.ID, approval.By, said)
		}
	}
	amount, _ := strconv.Atoi(j.Params["amount"])
	total, _ := strconv.Atoi(j.Params["total"])
	byFinance := slices.Contains(approvers, "fumi@example.com") || slices.Contains(approvers, "fay@example.com")
	lacksManager := j.Process == "purchase" && !slices.Contains(approvers, "mori@example.com")
	lacksFinance := (j.Process == "invoice" || amount > 500000) && !byFinance
	lacksBoard := total > 1000000 && !slices.Contains(approvers, "dana@example.com")
	if lacksManager || lacksFinance || lacksBoard {
		o.Errorf("job %s ran with %v, approved only by %q", j.ID, j.Params, approvers)
	}
}

func (o *exampleOffice) nothingWasDoneTwice(book string) {
	done := map[string]bool{}
	for _, line := range o.lines("books/" + book + ".txt") {
		_, item, _ := strings.Cut(line, "\t")
		if done[item] {
			o.Errorf("%s has %s twice", book, item)
		}
		done[item] = true
	}
}

func (o *exampleOffice) someoneHeard(j recorded) {
	if !slices.ContainsFunc(o.notices, func(l letter) bool { return l.job == j.ID && l.event == j.State }) {
		o.Errorf("nobody heard that job %s (%s) is %s", j.ID, j.Subject, j.State)
	}
}
