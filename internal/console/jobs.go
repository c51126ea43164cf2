package console

import (
	"maps"
	"net/url"
	"slices"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/queue"
)

// listPage is what the pages of jobs and of mails share.
type listPage struct {
	Filters url.Values
	// IsFiltered is set unless it is the first page of everything.
	IsFiltered bool
	Processes  []string
	// OtherProcess is one that the address names, and that the caller does not know. Its label is not theirs to see.
	OtherProcess string
	Pager        pager
	CSV          string
	// Incomplete says why the records could not be read.
	Incomplete error
}

func (v *visit) listAt(path string, next int64, incomplete error) listPage {
	list := listPage{Filters: v.filters(), Pager: v.pagerAt(path, next), Incomplete: incomplete}
	list.IsFiltered = address(path, v.r.URL.Query()) != path
	list.CSV = address(path+".csv", list.Filters)
	for _, p := range v.office.Processes() {
		list.Processes = append(list.Processes, p.Name)
	}
	if asked := list.Filters.Get("process"); !slices.Contains(list.Processes, asked) {
		list.OtherProcess = asked
	}
	return list
}

// jobTable is a list of requests or of rows, with what can be done to many of them.
type jobTable struct {
	Lines []jobLine
	// CanSelect is set if any line can be.
	CanSelect bool
	// RetryAll and CancelAll lead to doing that to every job that the filters choose. Back is the list's own address.
	RetryAll, CancelAll, Back string
}

type jobLine struct {
	Job       office.Job
	Title     string
	CanSelect bool
}

// tableOf lists jobs. With filters, which are those that chose them, the ones that have not ended can be selected.
func (v *visit) tableOf(jobs []office.Job, filters url.Values) jobTable {
	table := jobTable{Back: v.r.URL.RequestURI()}
	for _, j := range jobs {
		canSelect := filters != nil && !j.State.Ended() && v.office.Changes(j.Process)
		table.Lines = append(table.Lines, jobLine{j, titleOf(j).In(v.language), canSelect})
		table.CanSelect = table.CanSelect || canSelect
	}
	state := queue.State(filters.Get("state"))
	if !table.CanSelect || state == "" {
		return table
	}
	all := maps.Clone(filters)
	all.Set("all", "yes")
	all.Set("back", table.Back)
	table.CancelAll = address("/many/cancel", all)
	if state == queue.Failed || state == queue.Delayed {
		table.RetryAll = address("/many/retry", all)
	}
	return table
}

type jobsPage struct {
	listPage
	Table jobTable
}

func showJobs(v *visit) error {
	if typed := v.r.URL.Query().Get("id"); typed != "" {
		if id := wholeID(typed); id != "" {
			return v.redirect(jobPath(id))
		}
		return v.redirect(address("/search", url.Values{"search": {typed}}))
	}
	query, err := v.office.JobQuery(v.r.URL.Query())
	if err != nil {
		return err
	}
	query.Limit = pageSize
	found, err := v.office.Jobs(v.ctx, query)
	if err != nil {
		return err
	}
	page := jobsPage{v.listAt("/jobs", found.Next, found.Incomplete), v.tableOf(found.Jobs, v.filters())}
	v.render(view{Page: "jobs", Title: say("Jobs"), Data: page})
	return nil
}

func exportJobs(v *visit) error {
	query, err := v.office.JobQuery(v.r.URL.Query())
	if err != nil {
		return err
	}
	return v.office.JobsCSV(v.ctx, query).Send(v.ctx, v.w)
}

func jobPath(id string) string { return "/jobs/" + url.PathEscape(id) }
