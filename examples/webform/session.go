package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mailrun/mailrun/worker"
)

// The exit codes with which a session answers.
const (
	exitFailed       = 1
	exitWrongRequest = 65
	exitLater        = 75
)

// sessionJob is a line of stdin: the job, and the folder for its files.
type sessionJob struct {
	worker.Job
	Output string `json:"output"`
}

type answer struct {
	ID   string `json:"id"`
	Exit int    `json:"exit"`
	Text string `json:"text"`
}

// session starts the browser once, and then registers a visitor for each line of in, until that closes.
// After a failure mailrun ends the program, so no row meets a page that an earlier one left broken.
func (r reception) session(ctx context.Context, in io.Reader, out io.Writer) error {
	tab, closeBrowser, err := r.startBrowser(ctx)
	if err != nil {
		return err
	}
	defer closeBrowser()
	// A site that has a sign-in page is signed in to here.
	jobs := json.NewDecoder(in)
	answers := json.NewEncoder(out)
	if err := answers.Encode(map[string]bool{"ready": true}); err != nil {
		return err
	}
	for jobs.More() {
		var line sessionJob
		if err := jobs.Decode(&line); err != nil {
			return err
		}
		job := line.Job
		job.Output = line.Output
		job.Log = os.Stderr
		if err := answers.Encode(r.answer(tab, job)); err != nil {
			return err
		}
	}
	return nil
}

func (r reception) answer(tab context.Context, job worker.Job) answer {
	text, err := r.enter(tab, job)
	reason, refused := errors.AsType[refusal](err)
	switch {
	case err == nil:
		return answer{ID: job.ID, Text: text}
	case refused:
		return answer{ID: job.ID, Exit: exitWrongRequest, Text: string(reason)}
	case errors.Is(err, worker.ErrLater):
		return answer{ID: job.ID, Exit: exitLater}
	}
	fmt.Fprintln(job.Log, err)
	return answer{ID: job.ID, Exit: exitFailed}
}
