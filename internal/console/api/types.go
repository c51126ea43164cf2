package api

import (
	"time"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
)

// The JSON names in this file last. A `jsonschema` tag is the member's description.

type newJob struct {
	Process string        `json:"process"`
	From    string        `json:"from,omitempty" jsonschema:"The requester, who gets the notices. It must be an allowed sender of the process. Default: nobody."`
	Subject string        `json:"subject,omitempty" jsonschema:"Default: the name of the process."`
	Text    string        `json:"text,omitempty" jsonschema:"Words for steps and approvers to read. No values are taken from them."`
	Params  office.Values `json:"params,omitempty" jsonschema:"Values by name: text as in a mail, a number, or true or false."`
	Files   []newFile     `json:"files,omitempty"`
}

type newFile struct {
	Name   string  `json:"name"`
	Base64 *string `json:"base64" jsonschema:"The file's bytes, in standard base64."`
}

// seen is what every order may carry.
type seen struct {
	Version int `json:"version,omitempty" jsonschema:"Refuse with 409 unless the job is still at this version."`
}

type retry struct {
	seen
	FromStep string `json:"from_step,omitempty" jsonschema:"Go back to this step. It and the later ones run again."`
}

type values struct {
	seen
	Params office.Values `json:"params,omitempty" jsonschema:"For an edit, the new values; an empty one clears it. For a skip, those that the step would have given."`
}

type reassign struct {
	seen
	People []string `json:"people" jsonschema:"The addresses of those who are asked instead."`
}

func (b seen) order() office.Order   { return office.Order{Version: b.Version} }
func (b retry) order() office.Order  { return office.Order{Version: b.Version, FromStep: b.FromStep} }
func (b values) order() office.Order { return office.Order{Version: b.Version, Values: b.Params} }
func (b reassign) order() office.Order {
	return office.Order{Version: b.Version, People: b.People}
}

type failure struct {
	Problems []string `json:"problems" jsonschema:"Every problem that was found, in the language of Accept-Language."`
	Job      string   `json:"job,omitempty" jsonschema:"The rejected job that the request was kept as, if its business key is held or it is a repeat."`
}

// paged is what every page of a list carries.
type paged struct {
	Next string `json:"next,omitempty" jsonschema:"The cursor of the next page. The last page has none."`
}

type jobPage struct {
	Jobs []job.JSON `json:"jobs"`
	paged
}

type jobDetail struct {
	job.JSON
	Text    string       `json:"text"`
	Result  string       `json:"result" jsonschema:"What its last command printed."`
	Files   []file       `json:"files"`
	History []queue.Line `json:"history"`
	Log     string       `json:"log" jsonschema:"Empty for a caller who may only submit."`
}

type file struct {
	queue.File
	Kind string `json:"kind" jsonschema:"input, output, or other for one that was replaced or came with an answer."`
}

type fileList struct {
	Files []file `json:"files"`
}

type processList struct {
	Processes []process `json:"processes"`
}

type process struct {
	Name        string  `json:"name"`
	Label       string  `json:"label"`
	Description string  `json:"description"`
	Params      []field `json:"params"`
	Columns     []field `json:"columns" jsonschema:"The columns of the sheet that it takes, if it takes one."`
}

type field struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Required bool     `json:"required"`
	Default  string   `json:"default,omitempty"`
	Choices  []string `json:"choices,omitempty"`
}

type mailPage struct {
	Mails []mail `json:"mails"`
	paged
}

type mail struct {
	At      time.Time `json:"at"`
	From    string    `json:"from"`
	Subject string    `json:"subject"`
	Action  string    `json:"action"`
	Reason  string    `json:"reason"`
	Job     string    `json:"job"`
}

type noticePage struct {
	Notices []notice `json:"notices"`
	paged
}

type notice struct {
	ID        string    `json:"id"`
	Event     string    `json:"event"`
	Job       string    `json:"job"`
	To        string    `json:"to"`
	CreatedAt time.Time `json:"created_at"`
	Attempts  int       `json:"attempts"`
	Error     string    `json:"error"`
	Outdated  bool      `json:"outdated" jsonschema:"Its job has moved on, so it cannot be retried."`
}
