// Package notice says what a notice holds, and how a reply is tied back to one.
package notice

import (
	"encoding/json"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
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

	// Language and Name are the reader's. Without a language, the settings' is used. Role is Reporter, Copied or "".
	Language string `json:"language,omitempty"`
	Name     string `json:"name,omitempty"`
	Role     string `json:"role,omitempty"`
	// People has the names of the addresses in this content, as far as they are known.
	People map[string]string `json:"people,omitempty"`
	// Title and StepTitle are the labels of Process and Step, if they have any.
	Title     string `json:"title,omitempty"`
	StepTitle string `json:"step_title,omitempty"`

	Process string      `json:"process,omitempty"`
	From    string      `json:"from,omitempty"` // the requester; empty if there is none, as for a scheduled job
	State   queue.State `json:"state,omitempty"`
	Step    string      `json:"step,omitempty"` // empty if the process has only one
	By      string      `json:"by,omitempty"`   // who refused, decided or cancelled; empty for an operator
	Params  []Param     `json:"params,omitempty"`
	// Text is the last command's output (completed), the requester's own words (approval, task), what is asked or
	// answered (question, answer), or the body (alert, message).
	Text    string   `json:"text,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	Results []Result `json:"results,omitempty"` // earlier steps: all for an approver, the approvals for a requester
	// Said is the reader's own words that were not understood, or the files that they sent.
	Said string `json:"said,omitempty"`
	// Notes say how the request was read, and what was passed over.
	Notes []string `json:"notes,omitempty"`
	// Question is what an answer answers, and Exchanges are the earlier questions, for someone who is asked afresh.
	Question  string     `json:"question,omitempty"`
	Exchanges []Exchange `json:"exchanges,omitempty"`
	// Instructions say what a task is.
	Instructions string `json:"instructions,omitempty"`
	// First is the job that this one repeats.
	First *First `json:"first,omitempty"`

	// Files are attached. Names lists the request's files where they are not.
	Files []queue.File `json:"files,omitempty"`
	Names []string     `json:"names,omitempty"`

	// Correctable says that a reply can correct the request; Form is then what to fill in.
	Correctable bool    `json:"correctable,omitempty"`
	Form        []Param `json:"form,omitempty"`
	Offers      []Offer `json:"offers,omitempty"`

	// WaitsFor says what a waiting job waits for, and Ahead what else it will come to wait for (started).
	WaitsFor queue.Wait `json:"waits_for,omitempty"`
	Until    time.Time  `json:"until,omitzero"`  // when a wait for a time ends
	Child    string     `json:"child,omitempty"` // the label of the process that a job waits for
	Ahead    []Ahead    `json:"ahead,omitempty"`

	Approvers []string  `json:"approvers,omitempty"` // who is being asked, to approve or to do a task
	Need      int       `json:"need,omitempty"`      // how many must approve, if more than one
	For       []string  `json:"for,omitempty"`       // whom the reader stands in for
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
	// Title is the step's label, if it has one. For is whom By stood in for, and Comment what they added.
	Title   string `json:"title,omitempty"`
	For     string `json:"for,omitempty"`
	Comment string `json:"comment,omitempty"`
}

// Exchange is a question to the requester, with its answer if one has come.
type Exchange struct {
	By       string `json:"by"`
	Question string `json:"question"`
	Answer   string `json:"answer,omitempty"`
}

// First is an earlier job that a request equals. If it has been purged, only Job is known.
type First struct {
	Job     string      `json:"job"`
	Subject string      `json:"subject,omitempty"`
	State   queue.State `json:"state,omitempty"`
	Created time.Time   `json:"created,omitzero"`
}

// Ahead is a later step at which the job will wait.
type Ahead struct {
	Title    string     `json:"title"`
	WaitsFor queue.Wait `json:"waits_for"`
	People   []string   `json:"people,omitempty"` // who will be asked
	Until    time.Time  `json:"until,omitzero"`   // the end of a wait for a date
}

// Offer is a process that the reader may ask for.
type Offer struct {
	Process     string `json:"process"`
	Title       string `json:"title,omitempty"` // its label, if it has one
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
	// Wrong counts the rows that will not run because they are wrong, and Totals sums the others' columns of numbers.
	Wrong  int     `json:"wrong,omitempty"`
	Totals []Param `json:"totals,omitempty"`
	// Of the rejected rows, Repeats were held back as equal to rows of an earlier request; "run anyway" runs them.
	// Resent have since come again in a later request, and need nothing more. Neither kind needs correcting.
	Repeats int `json:"repeats,omitempty"`
	Resent  int `json:"resent,omitempty"`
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
		notices[i] = queue.Notice{Event: event, Job: job, To: to, Content: string(encoded), Urgent: event == Alert || event == Approval || event == Task}
	}
	return notices
}

// Decode reads a notice's content.
func Decode(n queue.Notice) (c Content, err error) {
	err = json.Unmarshal([]byte(n.Content), &c)
	return c, err
}
