package console

import (
	"slices"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// stepLine is a step as the job's page shows it.
type stepLine struct {
	Name string
	// Look is a state, "passed" or "ahead".
	Look   string
	Note   catalog.Text
	Text   string
	Values map[string]string
}

// steps lists the steps behind the job as they went, then the current one, then those still ahead in the settings.
func steps(j office.Job) (lines []stepLine) {
	for _, done := range j.Progress.Done {
		lines = append(lines, behind(done))
	}
	if j.State == queue.Completed {
		return lines
	}
	if j.Step != "" {
		lines = append(lines, current(j))
	}
	for _, step := range j.OwnSteps() {
		if !j.IsDone(step) && !slices.ContainsFunc(lines, func(l stepLine) bool { return l.Name == step.Name }) {
			lines = append(lines, ahead(step))
		}
	}
	return lines
}

func behind(done job.Done) stepLine {
	line := stepLine{Name: done.Step, Look: string(queue.Completed), Note: say("done"), Text: done.Text, Values: done.Values}
	switch done.How {
	case job.RanRows:
		line.Note = say("its rows have run")
	case job.Approved:
		line.Note = say("approved by %s", approvers(done))
	case job.Handled:
		line.Note = say("done by %s", done.By)
	case job.Passed, job.Bypassed:
		line.Look = "passed"
		line.Note = say("not needed")
	case job.Skipped:
		line.Look = "passed"
		line.Note = say("skipped by %s", done.By)
	}
	return line
}

func approvers(done job.Done) catalog.Text {
	var names []string
	for _, approval := range done.Approvals {
		names = append(names, approval.By)
	}
	if len(names) == 0 {
		return catalog.Plain(done.By)
	}
	return catalog.List(names)
}

func current(j office.Job) stepLine {
	line := stepLine{Name: j.Step, Look: string(j.State), Note: catalog.State(string(j.State))}
	switch {
	case j.Progress.Ask != nil:
		line.Note = summary(j)
	case j.Attempt > 1:
		line.Note = say("%s, attempt %d", line.Note, j.Attempt)
	}
	return line
}

func ahead(step *settings.Step) stepLine {
	var notes []catalog.Text
	switch step.Kind {
	case settings.Approval:
		notes = append(notes, say("approval"))
	case settings.Task:
		notes = append(notes, say("task"))
	}
	if step.When != "" {
		notes = append(notes, say("if %s", step.When))
	}
	return stepLine{Name: step.Name, Look: "ahead", Note: catalog.JoinWith(notes, catalog.Plain(", "))}
}
