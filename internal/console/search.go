package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// hitsShown is how many jobs, and how many mails, the search page shows. The lists have the rest.
const hitsShown = 20

var (
	isWholeID   = lazy.Regexp(`^[0-9a-f]{20}(-\d+)?$`)
	isStartOfID = lazy.Regexp(`^[0-9a-f]{4,20}(-\d+)?$`)
	// shownAmount is a number with marks between its thousands, and perhaps a currency's sign.
	shownAmount = lazy.Regexp(`\p{Sc}?(\d{1,3}(?:,\d{3})+)円?`)
)

// withPlainAmounts writes amounts such as 68,400円 as a job's values have them.
func withPlainAmounts(search string) string {
	return shownAmount().ReplaceAllStringFunc(fold.String(search), func(amount string) string {
		return strings.ReplaceAll(shownAmount().FindStringSubmatch(amount)[1], ",", "")
	})
}

func asID(typed string) string { return strings.TrimPrefix(fold.String(typed), "#") }

// wholeID takes an id, or the pasted subject of a notice. It returns "" for anything else.
func wholeID(typed string) string {
	if ref, tagged := notice.Find(typed, nil); tagged {
		return ref.Job
	}
	if id := asID(typed); isWholeID().MatchString(id) {
		return id
	}
	return ""
}

type searchPage struct {
	Search string
	Jobs   jobTable
	Mails  []queue.Mail
	// MoreJobs and MoreMails lead to the lists, if there are more than are shown.
	MoreJobs, MoreMails string
	ShowsMails          bool
	Incomplete          error

	found []office.Job
}

func showSearch(v *visit) error {
	page := searchPage{Search: strings.TrimSpace(v.r.URL.Query().Get("search"))}
	if page.Search == "" {
		return v.redirect("/jobs")
	}
	byID, err := v.jobsWithID(page.Search)
	if err != nil {
		return err
	}
	if len(byID) > 0 && wholeID(page.Search) != "" {
		return v.redirect(jobPath(byID[0].ID))
	}
	parameters := url.Values{"search": {page.Search}}
	if err := page.findJobs(v, parameters, byID); err != nil {
		return err
	}
	if plain := withPlainAmounts(page.Search); plain != fold.String(page.Search) {
		if err := page.findJobs(v, url.Values{"search": {plain}}, page.found); err != nil {
			return err
		}
	}
	if err := page.findMails(v, parameters); err != nil {
		return err
	}
	v.render(view{Page: "search", Title: say("Search"), Data: page})
	return nil
}

// jobsWithID returns the job whose id is what was typed, or starts with it, if there is just one.
func (v *visit) jobsWithID(typed string) ([]office.Job, error) {
	id := cmp.Or(wholeID(typed), asID(typed))
	if !isStartOfID().MatchString(id) {
		return nil, nil
	}
	story, err := v.office.Story(v.ctx, id)
	if office.IsMissing(err) {
		return nil, nil
	}
	return []office.Job{story.Job}, err
}

func (p *searchPage) findJobs(v *visit, parameters url.Values, jobs []office.Job) error {
	query, err := v.office.JobQuery(parameters)
	if err != nil {
		return err
	}
	query.Limit = hitsShown
	found, err := v.office.Jobs(v.ctx, query)
	if err != nil {
		return err
	}
	for _, j := range found.Jobs {
		if !slices.ContainsFunc(jobs, func(listed office.Job) bool { return listed.ID == j.ID }) {
			jobs = append(jobs, j)
		}
	}
	p.found = jobs
	p.Jobs = v.tableOf(jobs, nil)
	p.Incomplete = found.Incomplete
	if found.Next != 0 {
		p.MoreJobs = address("/jobs", parameters)
	}
	return nil
}

func (p *searchPage) findMails(v *visit, parameters url.Values) error {
	p.ShowsMails = !v.caller.Reads().IsEmpty()
	query, err := v.office.MailQuery(parameters)
	if err != nil || !p.ShowsMails {
		return err
	}
	query.Limit = hitsShown
	found, err := v.office.Mails(v.ctx, query)
	p.Mails = found.Mails
	if found.Next != 0 {
		p.MoreMails = address("/mails", parameters)
	}
	return err
}
