package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// Step is a step written in Go. The text it returns is for the requester, as a program's stdout is.
//
// It returns [Reject] if the request is wrong, and [ErrLater] if it did nothing and is to be tried later. Any other
// error, or a panic, is a failure. It must return when ctx ends, which is on timeout, cancel or a lost lease.
type Step func(ctx context.Context, job Job) (text string, err error)

// Job is what a step is given. A program reads the same from stdin, as JSON.
type Job struct {
	// ID, Step and Revision together make an idempotency key.
	ID       string `json:"id"`
	Process  string `json:"process"`
	Step     string `json:"step"`
	Attempt  int    `json:"attempt"`
	Revision int    `json:"revision"`
	From     string `json:"from"`
	Subject  string `json:"subject"`
	Text     string `json:"text"`
	// Params has the parameters and, in a per_row step, the row's columns.
	Params map[string]string `json:"params"`
	// Results has the earlier steps' text, by name.
	Results map[string]string `json:"results"`
	// Row is the row's number in its sheet, in a per_row step.
	Row int `json:"row,omitempty"`
	// Rows is the path of a file with the rows' results, in a step that follows the per_row steps. It holds a JSON
	// array with an object for each row: row, id, state, params, text and reason.
	Rows string `json:"rows,omitempty"`

	// Name is the sender's display name, and Mailbox the one that took the request.
	Name    string `json:"name"`
	Mailbox string `json:"mailbox"`
	// To and Cc are the addresses on the mail. ForwardedFrom is the sender of a mail that it forwards, unverified.
	To            []string  `json:"to"`
	Cc            []string  `json:"cc"`
	ForwardedFrom string    `json:"forwarded_from"`
	ReceivedAt    time.Time `json:"received_at"`
	// Approvals are those that count, oldest first.
	Approvals []Approval `json:"approvals"`

	// Input is a folder with the attachments. Output is carried from step to step, and its files go to the requester.
	Input  string `json:"-"`
	Output string `json:"-"`
	// Values is a folder for the values that the step gives, each in a file of its name. [Job.Set] writes them.
	Values string `json:"-"`
	// Secrets has the step's own secrets by name. A program finds them in its environment.
	Secrets map[string]string `json:"-"`
	// Log is the job's log, for operators only.
	Log io.Writer `json:"-"`
}

// Approval is one person's approval of a request.
type Approval struct {
	Step    string    `json:"step"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Comment string    `json:"comment"`
}

// Set gives one of the values that the step's `gives` declares, written as a requester would write it.
// It counts only if the step succeeds, and its type is checked then.
func (j Job) Set(name, value string) error {
	if j.Values == "" || !filepath.IsLocal(name) || filepath.Base(name) != name {
		return fmt.Errorf("the value %q cannot be set: it needs a plain name, and the job a Values folder", name)
	}
	return os.WriteFile(filepath.Join(j.Values, name), []byte(value), 0o600)
}

// ErrLater tells the worker that a step did nothing, and is to be tried later. It is a program's exit 75.
var ErrLater = errors.New("try later")

// Reject tells the worker that the request is wrong. The requester reads the reason. It is a program's exit 65.
func Reject(reason string) error { return rejection(reason) }

type rejection string

func (r rejection) Error() string { return string(r) }
