package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
