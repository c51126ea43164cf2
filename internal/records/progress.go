package records

import (
	"encoding/json"
	"strings"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
)

// progressOf is empty for a job that was damaged by hand, which is recorded and shown all the same.
func progressOf(stored *queue.Job) *job.Progress {
	read, _ := job.Read(new(*stored))
	return &read.Progress
}

// decisionsOf lists the decisions that count now.
func decisionsOf(stored *queue.Job) (decisions []Decision) {
	if !strings.Contains(stored.Progress, `"by"`) { // Most jobs have none, and need not be decoded.
		return nil
	}
	add := func(a job.Approval, decision string) {
		decisions = append(decisions, Decision{
			Step: a.Step, By: a.By, For: a.For, At: a.At, Asked: a.AskedAt, Decision: decision, Comment: a.Comment, Words: a.Words,
		})
	}
	progress := progressOf(stored)
	for _, approval := range progress.Approvals() {
		add(approval, approved)
	}
	if progress.Refusal != nil {
		add(*progress.Refusal, rejected)
	}
	return decisions
}

func stepsOf(stored *queue.Job) (steps []stepDone) {
	for _, done := range progressOf(stored).Done {
		steps = append(steps, stepDone{Step: done.Step, How: done.How, By: done.By, Text: done.Text, Child: done.Child})
	}
	return steps
}

// questionsOf leaves out the tokens.
func questionsOf(stored *queue.Job) (questions []question) {
	for _, q := range progressOf(stored).Questions {
		questions = append(questions, question{By: q.By, At: q.At, Text: q.Text, Answer: q.Answer, AnsweredBy: q.AnsweredBy, Answered: q.AnsweredAt})
	}
	return questions
}

// filesOf lists every file that a job names, wherever in its progress that is.
func filesOf(stored *queue.Job) []queue.File {
	files := append([]queue.File{}, stored.Files...)
	if strings.Contains(stored.Progress, `"sha256"`) {
		var progress any
		_ = json.Unmarshal([]byte(stored.Progress), &progress) // a damaged one names none
		files = appendFiles(files, progress)
	}
	return distinctFiles(files)
}

func appendFiles(files []queue.File, node any) []queue.File {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			files = appendFiles(files, item)
		}
	case map[string]any:
		size, isFile := node["size"].(float64) // The values that users give are all text.
		if sum, _ := node["sha256"].(string); isFile && sum != "" {
			id, _ := node["id"].(string)
			name, _ := node["name"].(string)
			return append(files, queue.File{ID: id, Name: name, Size: int64(size), SHA256: sum})
		}
		for _, item := range node {
			files = appendFiles(files, item)
		}
	}
	return files
}
