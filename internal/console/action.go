package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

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

// steerJob carries out an action, if the job is still as the operator saw it.
func steerJob(v *visit) (outcome, error) {
	action, err := v.action()
	if err != nil {
		return outcome{}, err
	}
	version, err := strconv.Atoi(v.r.PostFormValue("version"))
	if err != nil || version < 1 {
		return outcome{}, office.Refuse(http.StatusBadRequest, say("Nothing was done: the form must carry the version of the job that you saw."))
	}
	order := office.Order{
		Action: action, ID: v.r.PathValue("id"), Version: version, FromStep: v.r.PostFormValue("from_step"), Values: v.changedValues(),
		People: strings.FieldsFunc(v.r.PostFormValue("people"), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;、，", r) }),
	}
	j, err := v.office.Steer(v.ctx, order)
	if office.HasStatus(err, http.StatusConflict) || office.HasStatus(err, http.StatusUnprocessableEntity) {
		return outcome{}, v.explainRefusal(order, office.Explain(err))
	}
	if err != nil {
		return outcome{}, err
	}
	return outcome{next: jobPath(j.ID), news: newsOf(action, j.Version != version)}, nil
}

// changedValues leaves out the boxes that were not touched, since a stored value need not read back as itself.
func (v *visit) changedValues() office.Values {
	values := office.Values{}
	for key := range v.r.PostForm {
		name, isValue := strings.CutPrefix(key, "value.")
		typed := strings.ReplaceAll(v.r.PostFormValue(key), "\r\n", "\n")
		if isValue && v.r.PostFormValue(key) != v.r.PostFormValue("was."+name) {
			values[name] = typed
		}
	}
	return values
}

func newsOf(action office.Action, changed bool) catalog.Text {
	switch {
	case !changed:
		return say("Nothing was changed.")
	case action == office.Skip:
		return say("The step was skipped.")
	case action == office.Edit:
		return say("The values were saved.")
	case action == office.Reassign:
		return say("The job was reassigned.")
	case action == office.Cancel:
		return say("The job was cancelled.")
	}
	return say("The job was retried.")
}

// explainRefusal shows the form again if what was typed is wrong, and otherwise the job as it is now.
func (v *visit) explainRefusal(order office.Order, refusal *office.Refusal) error {
	page, err := v.readJob()
	if err != nil {
		return err
	}
	takesInput := order.Action != office.Retry && order.Action != office.Cancel
	if refusal.Status != http.StatusConflict && takesInput && page.Can[string(order.Action)] {
		form := v.formFor(page.Job, order.Action)
		form.Problem = refusal.Text()
		v.render(view{Status: refusal.Status, Page: "action", Title: form.Title, Data: form})
		return nil
	}
	page.Problem = say("Nothing was done: %s", refusal.Text())
	if refusal.Status == http.StatusConflict {
		page.Problem = conflict(refusal.Text(), changesSince(page, order.Version, v.r.PostFormValue("seen")))
	}
	shown := page.view()
	shown.Status = refusal.Status
	v.render(shown)
	return nil
}

// changesSince returns the history since the form was drawn. seen is when the job had then last changed. Without it
// this goes by the version, which a few changes raise without a line.
func changesSince(page *jobPage, version int, seen string) []queue.Line {
	lines := page.History[len(page.History)-min(max(page.Job.Version-version, 0), len(page.History)):]
	at, err := strconv.ParseInt(seen, 10, 64)
	for err == nil && len(lines) > 1 && lines[0].At.UnixMilli() <= at {
		lines = lines[1:]
	}
	return lines
}

// conflict names the first change, since the later ones are mostly a worker's, and follow from it.
func conflict(refusal catalog.Text, changes []queue.Line) catalog.Text {
	said := []catalog.Text{refusal}
	if len(changes) > 0 {
		said = append(said, say("The first change was by %s: %s.", changes[0].By, wordsOfChange(changes[0])))
	}
	return catalog.JoinWith(append(said, say("This is the job as it is now.")), catalog.Text{EN: " "})
}

// HasLines reports whether the value needs a box of several lines, since one of a single line drops line breaks.
func (f formField) HasLines() bool { return strings.Contains(f.Was+f.Typed, "\n") }
