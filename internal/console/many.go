package console

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/console/access"
	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

const (
	// mostAtOnce is how many jobs one click can change.
	mostAtOnce = 1000
	// refusalsQuoted is how many of the jobs that could not be changed are named.
	refusalsQuoted = 5
)

// manyPage asks before many jobs are retried or cancelled, and says how many.
type manyPage struct {
	Action  office.Action
	Title   catalog.Text
	IsRetry bool
	Back    string
	// Ready can take the action. Doubtful can be retried too, but may do their work twice.
	Ready, Doubtful []jobLine
	Warnings        []catalog.Text
	Refused         []refusedJob
	HasMore         bool
}

type refusedJob struct {
	jobLine
	Why catalog.Text
}

func (v *visit) actionOnMany() (office.Action, error) {
	action := office.Action(v.r.PathValue("action"))
	if action != office.Retry && action != office.Cancel {
		return "", noSuchPage(v)
	}
	return action, v.office.MayChange()
}

func askMany(v *visit) error {
	action, err := v.actionOnMany()
	if err != nil {
		return err
	}
	page := &manyPage{Action: action, IsRetry: action == office.Retry, Title: say("Cancel jobs"), Back: backTo(v.r.URL.Query().Get("back"))}
	if page.IsRetry {
		page.Title = say("Retry jobs")
	}
	jobs, hasMore, err := v.selected()
	if err != nil {
		return err
	}
	page.HasMore = hasMore
	for _, j := range jobs {
		if err := page.add(v, j); err != nil {
			return err
		}
	}
	if !page.IsRetry {
		page.warnOfCancelling()
	}
	v.render(view{Page: "many", Title: page.Title, Data: page})
	return nil
}

func backTo(typed string) string {
	if typed == "" {
		return "/jobs"
	}
	return access.LocalPath(typed)
}

// selected returns the jobs that were ticked or, with "all", those that the filters choose.
func (v *visit) selected() (jobs []office.Job, hasMore bool, err error) {
	parameters := v.r.URL.Query()
	if parameters.Has("all") {
		query, err := v.office.JobQuery(parameters)
		if err != nil {
			return nil, false, err
		}
		query.Limit = mostAtOnce
		found, err := v.office.Jobs(v.ctx, query)
		return found.Jobs, found.Next != 0, err
	}
	ids := parameters["job"]
	for _, id := range ids[:min(len(ids), mostAtOnce)] {
		j, err := v.office.Kept(v.ctx, id)
		if err != nil {
			return nil, false, err
		}
		jobs = append(jobs, j)
	}
	return jobs, len(ids) > mostAtOnce, nil
}

func (p *manyPage) add(v *visit, j office.Job) error {
	line := jobLine{Job: j, Title: titleOf(j).In(v.language)}
	err := v.office.May(v.ctx, j, p.Action)
	switch {
	case office.HasStatus(err, http.StatusUnprocessableEntity), office.HasStatus(err, http.StatusForbidden):
		p.Refused = append(p.Refused, refusedJob{line, office.Explain(err).Text()})
	case err != nil:
		return err
	case p.IsRetry && len(warnings(j, office.Retry)) > 0:
		p.Doubtful = append(p.Doubtful, line)
	default:
		p.Ready = append(p.Ready, line)
	}
	return nil
}

func (p *manyPage) warnOfCancelling() {
	var running, unknown, rows int
	for _, line := range p.Ready {
		j := line.Job
		if j.State == queue.Running {
			running++
		}
		if mayHaveRun(j) {
			unknown++
		}
		if j.Rows != nil && !j.Progress.RowsDone() {
			rows += j.Rows.Left + j.Rows.Failed
		}
	}
	if running > 0 {
		p.Warnings = append(p.Warnings, say("Running, and to be stopped midway: %d.", running))
	}
	if unknown > 0 {
		p.Warnings = append(p.Warnings, say("With an unknown outcome, so that their work may have been done: %d.", unknown))
	}
	if rows > 0 {
		p.Warnings = append(p.Warnings, say("Rows that will never be done: %d.", rows))
	}
}

// steerMany changes each job that is still at the version that the page showed. Each is given as ID:VERSION.
func steerMany(v *visit) (outcome, error) {
	action, err := v.actionOnMany()
	if err != nil {
		return outcome{}, err
	}
	chosen := v.r.PostForm["job"]
	if v.r.PostForm.Has("checked") {
		chosen = append(chosen, v.r.PostForm["doubtful"]...)
	}
	orders, err := ordersOf(action, chosen)
	if err != nil {
		return outcome{}, err
	}
	var refusals []catalog.Text
	for _, order := range orders {
		if _, err := v.office.Steer(v.ctx, order); err != nil {
			refusals = append(refusals, catalog.Plain("%s: %s").With(brief(order.ID), office.Explain(err).Text()))
		}
	}
	news := []catalog.Text{say("Cancelled: %d.", len(orders)-len(refusals))}
	if action == office.Retry {
		news[0] = say("Retried: %d.", len(orders)-len(refusals))
	}
	if len(refusals) > 0 {
		news = append(news, say("Left as they were: %d.", len(refusals)))
		news = append(news, refusals[:min(len(refusals), refusalsQuoted)]...)
	}
	return outcome{next: backTo(v.r.PostFormValue("back")), news: catalog.Join(news), isTrouble: len(refusals) > 0}, nil
}

func ordersOf(action office.Action, chosen []string) (orders []office.Order, err error) {
	for _, pair := range chosen {
		id, number, _ := strings.Cut(pair, ":")
		version, err := strconv.Atoi(number)
		if err != nil || version < 1 {
			return nil, office.Refuse(http.StatusBadRequest, say("Nothing was done: the form must carry the version of the job that you saw."))
		}
		orders = append(orders, office.Order{Action: action, ID: id, Version: version})
	}
	if len(orders) > mostAtOnce {
		return nil, office.Refuse(http.StatusBadRequest, say("Nothing was done: the form is too large, or cannot be read."))
	}
	return orders, nil
}
