package job

import (
	"cmp"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// JSON is a job as programs read it, from `jobs --json` and the API. Its names last.
type JSON struct {
	ID        string            `json:"id"`
	Process   string            `json:"process"`
	State     queue.State       `json:"state"`
	Step      string            `json:"step"`
	Version   int               `json:"version"`
	Revision  int               `json:"revision"`
	From      string            `json:"from"`
	Subject   string            `json:"subject"`
	Params    map[string]string `json:"params"`
	Reason    string            `json:"reason"`
	Failure   queue.Failure     `json:"failure"`
	CreatedAt time.Time         `json:"created_at"`
	UpdatedAt time.Time         `json:"updated_at"`
	EndedAt   *time.Time        `json:"ended_at"`
	Mailbox   string            `json:"mailbox"`
	// WaitingFor is what a waiting job waits for, and Asked whom, if it is people.
	WaitingFor queue.Wait  `json:"waiting_for"`
	Asked      []string    `json:"asked,omitempty"`
	Approvals  []Approval  `json:"approvals"`
	Rows       *queue.Rows `json:"rows,omitempty"`
	// Parent and Row place a row in its batch. Owner is the job that started a child, and Child its latest child.
	Parent string `json:"parent,omitempty"`
	Row    int    `json:"row,omitempty"`
	Owner  string `json:"owner,omitempty"`
	Child  string `json:"child,omitempty"`
}

// JSON returns the job as programs read it.
func (j *Job) JSON() JSON {
	view := JSON{
		ID: j.ID, Process: j.Process, State: j.State, Step: j.Step, Version: j.Version, Revision: j.Revision,
		From: j.From, Subject: j.Subject, Params: j.Params, Reason: j.Reason, Failure: j.Failure,
		CreatedAt: j.Created, UpdatedAt: j.Updated, Mailbox: cmp.Or(j.Mailbox, settings.MainMailbox),
		Approvals: j.Progress.Approvals(), Rows: j.Rows, Parent: j.Parent, Row: j.Row, Owner: j.Owner, Child: j.Child,
	}
	if !j.Ended.IsZero() {
		view.EndedAt = &j.Ended
	}
	if j.State == queue.Waiting {
		view.WaitingFor = j.WaitsFor
	}
	if j.Progress.Ask != nil {
		view.Asked = j.Progress.Ask.Pending()
	}
	return view
}
