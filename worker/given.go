package worker

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// rowsFile is the name of [Job.Rows] in a workspace.
const rowsFile = "rows.json"

// given is the job as its step sees it.
func (e *executor) given(t task, secrets map[string]string) Job {
	j := t.job
	request := t.request
	origin := request.Progress.Origin
	given := Job{
		ID: j.ID, Process: j.Process, Step: t.step.Name, Attempt: j.Attempt, Revision: j.Revision + t.rowOffset(), Row: j.Row,
		From: j.From, Name: request.Name, Subject: request.Subject, Text: request.Text,
		Mailbox: cmp.Or(request.Mailbox, settings.MainMailbox), ForwardedFrom: origin.ForwardedFrom,
		To: append([]string{}, origin.To...), Cc: append([]string{}, origin.Cc...),
		ReceivedAt: cmp.Or(origin.Arrived, request.Created).In(e.Settings.Zone),
		Params:     maps.Clone(t.params), Results: request.Progress.Results(), Approvals: []Approval{},
		Input: e.workspace.path(inputFolder), Output: e.workspace.path(outputFolder), Values: e.workspace.path(valuesFolder),
		Secrets: secrets,
	}
	maps.Copy(given.Results, j.Progress.Results())
	for _, approval := range request.Progress.Approvals() {
		given.Approvals = append(given.Approvals, Approval{
			Step: approval.Step, By: approval.By, At: approval.At.In(e.Settings.Zone), Comment: approval.Comment,
		})
	}
	if j.Progress.RowsDone() {
		given.Rows = e.workspace.path(rowsFile)
	}
	return given
}

// rowOffset makes a row's revision rise with its batch's too, whose parameters it shares.
func (t task) rowOffset() int {
	if t.job.IsRow() {
		return t.request.Revision - 1
	}
	return 0
}

// rowResult is an element of the array in [Job.Rows].
type rowResult struct {
	Row    int               `json:"row"`
	ID     string            `json:"id"`
	State  queue.State       `json:"state"`
	Params map[string]string `json:"params"`
	Text   string            `json:"text"`
	Reason string            `json:"reason"`
}

// writeRows writes what became of each row of a batch, a row to a line, without holding them all in memory.
func (w *workspace) writeRows(ctx context.Context, q *queue.Queue, batch string) error {
	file, err := os.OpenFile(w.path(rowsFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return onDisk(err)
	}
	w.hasRows = true
	out := bufio.NewWriter(file) // It keeps its first error for Flush.
	_, _ = out.WriteString("[")
	separator := "\n"
	err = q.Each(ctx, queue.Filter{Parent: batch}, func(stored *queue.Job) error {
		row, _ := job.Read(stored) // A damaged row has no text to show.
		text, _ := row.Progress.Output()
		line, _ := json.Marshal(rowResult{Row: row.Row, ID: row.ID, State: row.State, Params: row.Params, Text: text, Reason: row.Reason})
		_, _ = out.WriteString(separator)
		_, _ = out.Write(line)
		separator = ",\n"
		return nil
	})
	_, _ = out.WriteString("\n]\n")
	return onDiskOrRedis(errors.Join(err, out.Flush(), file.Close()))
}
