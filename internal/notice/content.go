// Package notice says what a notice holds, and how a reply is tied back to one.
package notice

import (
	"encoding/json"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// The events, as X-Mailrun-Event gives them.
const (
	Received  = "received"
	Started   = "started"
	Completed = "completed"
	Rejected  = "rejected"
	Failed    = "failed"
	Cancelled = "cancelled"
	Approval  = "approval"
	Status    = "status"
	Help      = "help"
	Alert     = "alert"
	Message   = "message"
)

// The kinds of notice within an event.
const (
	// Received: a correction was accepted, and the job starts again.
	Corrected = "corrected"

	// Rejected. With no kind: no job was made; Reason is the cause, and Offers say what the sender may ask for.
	Invalid  = "invalid"  // parameters or sheet are wrong, or the key is taken; Reason has a problem on each line
	ByStep   = "step"     // a step exited 65; Reason is its output
	ByPerson = "approver" // By refused it; Reason is theirs, and may be empty
	Expired  = "expired"  // none of Approvers answered in time
	Twin     = "twin"     // the same request has failed and is with the operators: no need to resend. No job was made

	// Approval. With no kind: the first request.
	Reminder = "reminder"
	Changed  = "changed" // the values were edited, so earlier approvals and requests no longer count

	// Help. With no kind: the list of Offers, for the subject or reply "help".
	ForApprover  = "approver"  // the reply decided nothing: how to approve or reject. Token is set if theirs was current
	ForRequester = "requester" // the reply was not understood: what they can say in this State
	Unchanged    = "unchanged" // nothing was started or changed: how to ask afresh (Offers). Reason may say why
	Late         = "late"      // the approval is over: the job is now in State, and By decided it, if known
	Stale        = "stale"     // they answered an outdated request: please answer the latest one
	Own          = "own"       // a requester cannot decide their own request
	Gone         = "gone"      // the job is past retention

	// Alert. With no kind: something needs a person.
	Cleared = "cleared" // a lasting fault is over
)

// Content is all that the mailer needs to write a notice. It is stored as JSON, so its names last.
type Content struct {
	Kind string `json:"kind,omitempty"`
	// Subject is the request's. In an alert or a message it is the mail's own.
	Subject string `json:"subject,omitempty"`
	// Thread has the Message-IDs to thread under, the parent last.
	Thread []string `json:"thread,omitempty"`
	// Token is that of an approval request, to go in the Message-ID and the subject.
	Token string `json:"token,omitempty"`

	Process string      `json:"process,omitempty"`
	From    string      `json:"from,omitempty"` // the requester
	State   queue.State `json:"state,omitempty"`
	Step    string      `json:"step,omitempty"` // empty if the process has only one
	By      string      `json:"by,omitempty"`   // who refused, decided or cancelled; empty for an operator
	Params  []Param     `json:"params,omitempty"`
	// Text is the last command's output (completed), the requester's own words (approval), or the body
	// (alert, message).
	Text    string   `json:"text,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	Results []Result `json:"results,omitempty"` // earlier steps, for an approver

	// Files are attached. Names lists the request's files where they are not.
	Files []queue.File `json:"files,omitempty"`
	Names []string     `json:"names,omitempty"`

	// Correctable says that a reply can correct the request; Form is then what to fill in.
	Correctable bool    `json:"correctable,omitempty"`
	Form        []Param `json:"form,omitempty"`
	Offers      []Offer `json:"offers,omitempty"`

	Approvers []string  `json:"approvers,omitempty"` // who is being asked
	Expires   time.Time `json:"expires,omitzero"`
	Opens     time.Time `json:"opens,omitzero"`    // out of hours: when work will start
	Touched   bool      `json:"touched,omitempty"` // cancelled: some work may have been done, and the admins know

	Batch *Batch `json:"batch,omitempty"`

	// An alert's log tail, and the commands that fix it.
	Log   string `json:"log,omitempty"`
	Fixes []Fix  `json:"fixes,omitempty"`
}

// Param is a value, or a line of a form.
type Param struct {
	Name     string `json:"name"` // as the requester would write it
	Value    string `json:"value,omitempty"`
	Hint     string `json:"hint,omitempty"`
	Required bool   `json:"required,omitempty"`
}

// Result is an earlier step: a command's output, or who approved.
type Result struct {
	Step string `json:"step"`
	Text string `json:"text,omitempty"`
	By   string `json:"by,omitempty"`
}

// Offer is a process that the reader may ask for.
type Offer struct {
	Process     string `json:"process"`
	Description string `json:"description,omitempty"`
	// Subjects start it. If there are none, a body line "process: NAME" does.
	Subjects []string `json:"subjects,omitempty"`
	Form     []Param  `json:"form,omitempty"`
	Columns  []Param  `json:"columns,omitempty"` // of the sheet to attach
}

// Batch describes a request's rows.
type Batch struct {
	// Total counts the sheet's rows, and Passed those that arrived completed or failed and were passed over.
	Total  int `json:"total"`
	Passed int `json:"passed,omitempty"`
	// Rows is nil until the rows have been made.
	Rows *queue.Rows `json:"rows,omitempty"`
	// Sheet is the sender's file, to be returned with each row's outcome, and Layout says where its rows are.
	Sheet  *queue.File     `json:"sheet,omitempty"`
	Layout json.RawMessage `json:"layout,omitempty"`
}

// Fix is a command for an operator, and when to run it.
type Fix struct {
	When    string `json:"when,omitempty"`
	Command string `json:"command"`
}

// To returns the notice of an event for each recipient. job may be empty.
func (c Content) To(event, job string, recipients ...string) []queue.Notice {
	encoded, _ := json.Marshal(c) // plain data
	notices := make([]queue.Notice, len(recipients))
	for i, to := range recipients {
		notices[i] = queue.Notice{Event: event, Job: job, To: to, Content: string(encoded)}
	}
	return notices
}

// Alert returns an alert for each admin, and for the alert command if there is one.
func (c Content) Alert(s *settings.Settings, job string) []queue.Notice {
	notices := c.To(Alert, job, s.AdminAddresses()...)
	if s.AlertCommand != nil {
		notices = append(notices, c.To(Alert, job, queue.AlertCommand)...)
	}
	return notices
}

// Decode reads a notice's content.
func Decode(n queue.Notice) (c Content, err error) {
	err = json.Unmarshal([]byte(n.Content), &c)
	return c, err
}
