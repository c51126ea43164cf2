package console

import (
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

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
