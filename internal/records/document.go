package records

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// What a [Decision] can be.
const (
	approved = "approved"
	rejected = "rejected"
)

// A document is what record.json holds and record.html shows. Its JSON names last.
type document struct {
	ID       string            `json:"id"`
	Process  string            `json:"process"`
	State    queue.State       `json:"state"`
	Step     string            `json:"step"`
	Reason   string            `json:"reason"`
	Failure  queue.Failure     `json:"failure"`
	Mailbox  string            `json:"mailbox"`
	From     string            `json:"from"`
	Name     string            `json:"name"`
	Caller   string            `json:"caller,omitempty"`
	Owner    string            `json:"owner,omitempty"`
	Subject  string            `json:"subject"`
	Text     string            `json:"text"`
	Params   map[string]string `json:"params"`
	Key      string            `json:"key,omitempty"`
	Revision int               `json:"revision"`
	Created  time.Time         `json:"created_at"`
	Ended    time.Time         `json:"ended_at,omitzero"`

	Corrections []string       `json:"corrections,omitempty"`
	Approvals   []decisionMade `json:"approvals"`
	Questions   []question     `json:"questions,omitempty"`
	Steps       []stepDone     `json:"steps"`
	Rows        []rowDone      `json:"rows,omitempty"`
	Files       []placedFile   `json:"files"`
	Mails       []Fate         `json:"mails"`
	History     []queue.Line   `json:"history"`
	Notices     []queue.Sent   `json:"notices"`
	Log         string         `json:"log"`
	Written     time.Time      `json:"written_at"`
}

type decisionMade struct {
	Decision
	// Void is set if it counts no longer: the request was changed afterwards, or the step ended without enough approvals.
	Void bool `json:"void,omitempty"`
}

type question struct {
	By         string    `json:"by"`
	At         time.Time `json:"at"`
	Text       string    `json:"text"`
	Answer     string    `json:"answer"`
	AnsweredBy string    `json:"answered_by,omitempty"`
	Answered   time.Time `json:"answered_at,omitzero"`
}

type stepDone struct {
	Step  string `json:"step"`
	How   string `json:"how"`
	By    string `json:"by,omitempty"`
	Text  string `json:"text,omitempty"`
	Child string `json:"child,omitempty"`
}

type rowDone struct {
	Row    int               `json:"row"`
	State  queue.State       `json:"state"`
	Params map[string]string `json:"params"`
	// Result is the row's text if it completed, and otherwise its reason.
	Result string `json:"result"`
}

// Fate is a mail as JSON shows it.
type Fate struct {
	At        time.Time `json:"at"`
	From      string    `json:"from"`
	Name      string    `json:"name"`
	Subject   string    `json:"subject"`
	Action    string    `json:"action"`
	Reason    string    `json:"reason"`
	Job       string    `json:"job"`
	Process   string    `json:"process"`
	Mailbox   string    `json:"mailbox"`
	MessageID string    `json:"message_id"`
}

// FateOf returns a mail for JSON.
func FateOf(m queue.Mail) Fate {
	return Fate{m.At, m.From, m.Name, m.Subject, m.Action, m.Reason, m.Job, m.Process, cmp.Or(m.Mailbox, settings.MainMailbox), m.MessageID}
}

func (r *Reader) document(ctx context.Context, record *Record) (doc *document, err error) {
	job := record.Job.Job
	doc = &document{
		ID: job.ID, Process: job.Process, State: job.State, Step: job.Step, Reason: job.Reason, Failure: job.Failure,
		Mailbox: cmp.Or(job.Mailbox, settings.MainMailbox), From: job.From, Name: job.Name, Caller: job.Caller, Owner: job.Owner,
		Subject: job.Subject, Text: job.Text, Params: job.Params, Key: job.Key, Revision: job.Revision, Created: job.Created, Ended: job.Ended,
		Corrections: progressOf(job).Corrections, Approvals: []decisionMade{}, Questions: questionsOf(job), Steps: orEmpty(stepsOf(job)),
		Mails: []Fate{}, History: orEmpty(record.History), Notices: orEmpty(record.Sent), Log: job.Log, Written: time.Now().Truncate(time.Second),
	}
	inForce := decisionsOf(job)
	for _, d := range record.Decisions {
		doc.Approvals = append(doc.Approvals, decisionMade{d, !slices.ContainsFunc(inForce, d.Is)})
	}
	for _, mail := range record.Mails {
		doc.Mails = append(doc.Mails, FateOf(mail))
	}
	files, err := r.allFiles(ctx, record)
	doc.Files = orEmpty(files)
	if err != nil || job.Rows == nil {
		return doc, err
	}
	return doc, r.eachRow(ctx, record.request, Query{}, func(row *queue.Job) error {
		result := row.Reason
		if row.State == queue.Completed {
			result, _ = progressOf(row).Output()
		}
		doc.Rows = append(doc.Rows, rowDone{row.Row, row.State, row.Params, result})
		return nil
	})
}

// orEmpty makes JSON show [] and not null.
func orEmpty[T any](items []T) []T { return append([]T{}, items...) }
