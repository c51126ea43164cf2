package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

const (
	// hitsShown is how many jobs, and how many mails, the page shows for each reading of a search. The lists have the rest.
	hitsShown = 20
	// mostNamesakes bounds the people whose jobs and mails one search looks up.
	mostNamesakes = 5
)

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

func showSearch(v *visit) (err error) {
	page := searchPage{Search: strings.TrimSpace(v.r.URL.Query().Get("search")), ShowsMails: !v.caller.Reads().IsEmpty()}
	if page.Search == "" {
		return v.redirect("/jobs")
	}
	if page.found, err = v.jobsWithID(page.Search); err != nil {
		return err
	}
	if len(page.found) > 0 && wholeID(page.Search) != "" {
		return v.redirect(jobPath(page.found[0].ID))
	}
	for _, filter := range v.readingsOf(page.Search) {
		if err := page.findJobs(v, filter); err != nil {
			return err
		}
		if err := page.findMails(v, filter); err != nil {
			return err
		}
	}
	slices.SortStableFunc(page.found, func(a, b office.Job) int { return b.Created.Compare(a.Created) })
	slices.SortStableFunc(page.Mails, func(a, b queue.Mail) int { return cmp.Compare(b.Ordinal, a.Ordinal) })
	page.Jobs = v.tableOf(page.found, nil)
	v.render(view{Page: "search", Title: say("Search"), Data: page})
	return nil
}

// readingsOf returns a filter for each thing that a search may mean: its words, an amount, or someone's name.
func (v *visit) readingsOf(search string) []url.Values {
	filters := []url.Values{{"search": {search}}}
	if plain := withPlainAmounts(search); plain != fold.String(search) {
		filters = append(filters, url.Values{"search": {plain}})
	}
	for _, address := range v.peopleNamed(search) {
		filters = append(filters, url.Values{"from": {address}})
	}
	return filters
}

// peopleNamed looks in the people file, since a mail need not carry its sender's name. It returns nobody for a name
// that many share.
func (v *visit) peopleNamed(search string) (addresses []string) {
	directory, err := v.Settings.People()
	if err != nil { // the overview says what is wrong with it
		return nil
	}
	for _, person := range directory.All() {
		if records.HasWords(strings.ReplaceAll(fold.String(person.Name), " ", ""), search) {
			addresses = append(addresses, person.Address)
		}
	}
	if len(addresses) > mostNamesakes {
		return nil
	}
	return addresses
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

func (p *searchPage) findJobs(v *visit, filter url.Values) error {
	query, err := v.office.JobQuery(filter)
	if err != nil {
		return err
	}
	query.Limit = hitsShown
	found, err := v.office.Jobs(v.ctx, query)
	for _, j := range found.Jobs {
		if !slices.ContainsFunc(p.found, func(listed office.Job) bool { return listed.ID == j.ID }) {
			p.found = append(p.found, j)
		}
	}
	p.Incomplete = cmp.Or(p.Incomplete, found.Incomplete)
	if found.Next != 0 {
		p.MoreJobs = cmp.Or(p.MoreJobs, address("/jobs", filter))
	}
	return err
}

func (p *searchPage) findMails(v *visit, filter url.Values) error {
	query, err := v.office.MailQuery(filter)
	if err != nil || !p.ShowsMails {
		return err
	}
	query.Limit = hitsShown
	found, err := v.office.Mails(v.ctx, query)
	for _, mail := range found.Mails {
		if !slices.ContainsFunc(p.Mails, func(listed queue.Mail) bool { return listed.Ordinal == mail.Ordinal }) {
			p.Mails = append(p.Mails, mail)
		}
	}
	if found.Next != 0 {
		p.MoreMails = cmp.Or(p.MoreMails, address("/mails", filter))
	}
	return err
}
