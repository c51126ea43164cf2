package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
)

// actionPage asks for what an action needs, and says first what it may repeat or give up.
type actionPage struct {
	Job      office.Job
	Action   office.Action
	Title    catalog.Text
	Problem  catalog.Text
	Effect   catalog.Text
	Warnings []catalog.Text
	Button   catalog.Text

	Fields []formField
	Steps  []earlierStep
	People string
}

type formField struct {
	value.Field
	// Was is the value that the job has, and Typed what the box shows.
	Was, Typed string
}

// HasLines reports whether the value needs a box of several lines, since one of a single line drops line breaks.
func (f formField) HasLines() bool { return strings.Contains(f.Was+f.Typed, "\n") }

// earlierStep is one that a job can go back to. Again counts the steps that would run again, and Once those of them
// whose work is not meant to be repeated.
type earlierStep struct {
	Name        string
	Again, Once int
}

func (v *visit) action() (office.Action, error) {
	action := office.Action(v.r.PathValue("action"))
	if !slices.Contains(office.Actions(), action) {
		return "", noSuchPage(v)
	}
	return action, nil
}

// hasForm is false for an action that the job would take, but for which there is nothing to choose.
func hasForm(j office.Job, action office.Action) bool {
	switch action {
	case office.Edit:
		return len(j.Fields()) > 0
	case office.Rewind:
		return len(j.Progress.Done) > 0 || j.State == queue.Failed && j.Failure == queue.Unknown
	}
	return true
}

// askAction leads back to the job if the action is no longer open, as when it has just been done.
func askAction(v *visit) error {
	action, err := v.action()
	if err != nil {
		return err
	}
	j, err := v.office.Kept(v.ctx, v.r.PathValue("id"))
	if err == nil {
		err = v.office.May(v.ctx, j, action)
	}
	if office.HasStatus(err, http.StatusUnprocessableEntity) {
		return v.redirect(jobPath(v.r.PathValue("id")))
	}
	if err != nil {
		return err
	}
	page := v.formFor(j, action)
	v.render(view{Page: "action", Title: page.Title, Data: page})
	return nil
}

func (v *visit) formFor(j office.Job, action office.Action) *actionPage {
	p := &actionPage{Job: j, Action: action, Warnings: warnings(j, action)}
	step := stepTitle(j, j.Step)
	switch action {
	case office.Retry:
		p.Title = say("Retry")
		p.Effect = say("The job goes on from the step at which it stopped.")
		p.Button = say("I have checked: run it again")
	case office.Rewind:
		p.Title = say("Go back to a step")
		p.Effect = say("That step and all after it run again, and their approvals are asked for again.")
		p.Button = say("Run again from that step")
		p.Steps = earlierSteps(j)
	case office.Skip:
		p.Title = say("Skip step %s", step)
		p.Effect = say("The job goes on as if the step had been done. Do this when its work is done, or not needed.")
		p.Button = p.Title
		p.Fields = v.formFields(j.Gives(), nil, nil)
	case office.Edit:
		p.Title = say("Edit values")
		p.Effect = say("Approvals are asked for again. A failed or rejected job stays so until you retry it.")
		p.Button = say("Save the values")
		p.Fields = v.formFields(j.Fields(), j.Params, j.Progress.Wrong)
	case office.Reassign:
		p.Title = say("Ask someone else")
		p.Effect = say("These people are asked instead. The request that is out no longer counts.")
		p.Button = say("Send the request")
		p.People = v.r.PostFormValue("people")
	case office.Cancel:
		p.Title = say("Cancel the job")
		p.Effect = say("The job stops for good, and those who hear of it are told. Nothing is rolled back.")
		p.Button = p.Title
	}
	return p
}

// formFields keeps what was typed into a form that has been refused.
func (v *visit) formFields(fields []value.Field, values, wrong map[string]string) (form []formField) {
	for _, field := range fields {
		was := cmp.Or(values[field.Name], wrong[field.Name])
		typed := was
		if v.r.PostForm.Has("value." + field.Name) {
			typed = v.r.PostFormValue("value." + field.Name)
		}
		form = append(form, formField{field, was, typed})
	}
	return form
}

func earlierSteps(j office.Job) (earlier []earlierStep) {
	var again, once int
	for _, step := range slices.Backward(j.OwnSteps()) {
		at := slices.IndexFunc(j.Progress.Done, func(done job.Done) bool { return done.Step == step.Name })
		if at >= 0 && j.Progress.Done[at].How != job.Passed {
			again++
		}
		if at >= 0 && j.Progress.Done[at].Once {
			once++
		}
		if j.IsDone(step) || step.Name == j.Step {
			earlier = append(earlier, earlierStep{step.Name, again, once})
		}
	}
	slices.Reverse(earlier)
	return earlier
}

// mayHaveRun reports whether a retry of the job may do work twice.
func mayHaveRun(j office.Job) bool {
	if failedAtRows(j) {
		return j.Rows.Unknown > 0
	}
	return j.Failure == queue.Unknown
}

// warnings says what work an action may repeat or give up.
func warnings(j office.Job, action office.Action) (said []catalog.Text) {
	warn := func(applies bool, text catalog.Text) {
		if applies {
			said = append(said, text)
		}
	}
	var rows queue.Rows
	if j.Rows != nil && !j.Progress.RowsDone() {
		rows = *j.Rows
	}
	step := stepTitle(j, j.Step)
	isUnknown := mayHaveRun(j) && rows.Unknown == 0
	switch action {
	case office.Retry, office.Rewind:
		warn(isUnknown, say("Check first that %s did not do its work, or it will be done twice. If it did, skip the step instead.", step))
		warn(rows.Unknown > 0, say("Failed rows that will run again: %d. The outcome of %d of them is unknown, so their work may be done twice.", rows.Failed, rows.Unknown))
		warn(j.State == queue.Rejected && j.Progress.Repeats != "", say("It was held back for equalling an earlier request, whose work it may repeat."))
		warn(j.State == queue.Rejected && j.Progress.Repeats == "", say("It was rejected, and its requester may have sent it again since. A retry takes it up again."))
	case office.Skip:
		warn(rows.Failed > 0, say("Failed rows that will be given up for good: %d. To settle only some, open those rows instead.", rows.Failed))
	case office.Cancel:
		warn(rows.Failed+rows.Left > 0, say("Rows that will never be done: %d.", rows.Failed+rows.Left))
		warn(j.State == queue.Running, say("Step %s is running, and will be stopped midway.", step))
		warn(isUnknown, say("The outcome is unknown: the step may have done its work."))
	}
	return said
}
