package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// stepLine is a step as the job's page shows it. Look is a state, "passed" or "ahead".
type stepLine struct{ Name, Look, Note, Text string }

// steps lists the steps behind the job as they went, then the current one, then those still ahead in the settings.
func steps(j *engine.Job) (lines []stepLine) {
	for _, done := range j.Progress.Done {
		lines = append(lines, behind(done))
	}
	if j.Step != "" && j.State != queue.Completed {
		lines = append(lines, current(j))
	}
	if j.Spec == nil || j.State == queue.Completed {
		return lines
	}
	for _, step := range j.Spec.Steps {
		if isOwn(j, step) && !slices.ContainsFunc(lines, func(l stepLine) bool { return l.Name == step.Name }) {
			lines = append(lines, ahead(step))
		}
	}
	return lines
}

// isOwn reports whether the job takes that step: a row has the per_row steps, and its batch passes them as one.
func isOwn(j *engine.Job, step *settings.Step) bool {
	if j.IsRow() {
		return step.PerRow
	}
	return !step.PerRow || step == j.Spec.RowSteps()[0]
}

func behind(done job.Done) stepLine {
	line := stepLine{done.Step, string(queue.Completed), "done", done.Text}
	switch done.How {
	case job.RanRows:
		line.Note = "its rows have run"
	case job.Approved:
		line.Note = "approved by " + done.By
	case job.Passed, job.Bypassed:
		line.Look, line.Note = "passed", "not needed"
	case job.Skipped:
		line.Look, line.Note = "passed", "skipped by "+done.By
	}
	return line
}

func current(j *engine.Job) stepLine {
	line := stepLine{Name: j.Step, Look: string(j.State), Note: string(j.State)}
	switch {
	case j.State == queue.Waiting && j.Progress.Ask != nil:
		line.Note = "waiting for " + strings.Join(j.Progress.Ask.Pending(), " or ")
	case j.State == queue.Waiting:
		line.Note = "waiting for its rows"
	case j.Attempt > 1:
		line.Note += fmt.Sprintf(", attempt %d", j.Attempt)
	}
	return line
}

func ahead(step *settings.Step) stepLine {
	var notes []string
	if step.IsApproval() {
		notes = append(notes, "approval")
	}
	if step.When != "" {
		notes = append(notes, "if "+step.When)
	}
	return stepLine{Name: step.Name, Look: "ahead", Note: strings.Join(notes, ", ")}
}
