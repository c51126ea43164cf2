package worker

import (
	"context"
	"errors"
	"io"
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
	// Log is the job's log, for operators only.
	Log io.Writer `json:"-"`
}

// ErrLater tells the worker that a step did nothing, and is to be tried later. It is a program's exit 75.
var ErrLater = errors.New("try later")

// Reject tells the worker that the request is wrong. The requester reads the reason. It is a program's exit 65.
func Reject(reason string) error { return rejection(reason) }

type rejection string

func (r rejection) Error() string { return string(r) }
