package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
)

type jobCmd struct {
	ID   string `arg:"" help:"The job's id, or a unique start of it."`
	JSON bool   `help:"Print one JSON object."`
	Save string `placeholder:"DIR" help:"Also write its files to DIR/input and DIR/output, and a batch's sheet with its results to DIR. With records, also record.json, record.html and SHA256SUMS."`
}

func (c *jobCmd) Run(a *app) error {
	return a.withReader(func(e engine.Engine, r *records.Reader) error {
		record, err := r.Record(a.ctx, c.ID)
		if err == nil && c.Save != "" {
			err = saveJob(a.ctx, e.Settings, r, record, c.Save)
		}
		if err != nil {
			return err
		}
		j := e.Wrap(record.Job.Job)
		history := record.History
		sent := record.Sent
		if c.JSON {
			return a.printJSON(struct {
				job.JSON
				History []queue.Line `json:"history"`
				Log     string       `json:"log"`
			}{j.JSON(), history, j.Log})
		}
		printJob(a, j, e.Settings.Zone)
		printHistory(a, history, sent, e.Settings.Zone)
		printAdvice(a, j)
		return nil
	})
}

func printJob(a *app, j *engine.Job, zone *time.Location) {
	var t table
	optional := func(name, text string) {
		if text != "" {
			t.add(name, text)
		}
	}
	t.add("job", fmt.Sprintf("%s (version %d, revision %d)", j.ID, j.Version, j.Revision))
	optional("row of", j.Parent)
	t.add("process", j.Process)
	t.add("state", strings.TrimSuffix(fmt.Sprintf("%s (%s)", j.State, j.Failure), " ()"))
	optional("step", j.Step)
	optional("reason", j.Reason)
	optional("child of", j.Owner)
	optional("waits for", waitsFor(j, zone))
	if ask := j.Progress.Ask; ask != nil {
		t.add("asked", strings.Join(ask.Pending(), ", ")+", until "+clock(ask.Expires, zone))
	}
	for _, approval := range j.Progress.Approvals() {
		t.add("approved", describeApproval(approval))
	}
	if j.Rows != nil {
		t.add("rows", rowCounts(j.Rows))
	}
	t.add("from", j.From)
	optional("subject", j.Subject)
	for _, param := range j.Values() {
		t.add("parameter", param.Name+" = "+param.Value)
	}
	_, output := j.Progress.Output()
	for i, file := range slices.Concat(j.Files, output) {
		t.add(map[bool]string{true: "input", false: "output"}[i < len(j.Files)], fmt.Sprintf("%s (%d bytes)", file.Name, file.Size))
	}
	a.printf("%s", t)
}

func waitsFor(j *engine.Job, zone *time.Location) string {
	if j.State != queue.Waiting {
		return ""
	}
	what := string(j.WaitsFor)
	switch j.WaitsFor {
	case queue.ForTime:
		what = clock(j.Progress.Until, zone)
	case queue.ForChild:
		what = "job " + j.Child
	case queue.ForPeople:
		what = "the people file to be fixed"
	case queue.ForApproval, queue.ForTask, queue.ForRows:
	}
	return what + ", since " + clock(j.WaitingSince(), zone)
}

func describeApproval(approval job.Approval) string {
	text := approval.Step + " by " + approval.By
	if approval.For != "" {
		text += " on behalf of " + approval.For
	}
	if approval.Comment != "" {
		text += ": " + approval.Comment
	}
	return text
}

func rowCounts(rows *queue.Rows) string {
	text := fmt.Sprintf("%d done, %d rejected, %d failed, %d left", rows.Completed, rows.Rejected, rows.Failed, rows.Left)
	if rows.Cancelled > 0 {
		text += fmt.Sprintf(", %d cancelled", rows.Cancelled)
	}
	return text
}

func printHistory(a *app, history []queue.Line, sent []queue.Sent, zone *time.Location) {
	for _, notice := range sent {
		history = append(history, queue.Line{At: notice.At, By: "send", What: "sent " + notice.Event + " to " + notice.To})
	}
	slices.SortStableFunc(history, func(x, y queue.Line) int { return x.At.Compare(y.At) })
	var t table
	for _, line := range history {
		t.add(clock(line.At, zone), line.By, line.What)
	}
	a.printf("\nHistory\n%s", indent(t.String()))
}

func printAdvice(a *app, j *engine.Job) {
	if text, _ := j.Progress.Output(); text != "" {
		a.printf("\nResult\n%s", indent(text))
	}
	if j.Log != "" {
		a.printf("\nLog\n%s", indent(j.Log))
	}
	if j.State == queue.Failed {
		var t table
		for _, fix := range j.Fixes() {
			t.add(fix.When, fix.Command)
		}
		a.printf("\nWhat next\n%s", indent(t.String()))
	}
}
