package console

import (
	"maps"
	"net/url"
	"slices"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

type batchView struct {
	Total  int
	Shares []share
	Table  jobTable
	Pager  pager
	CSV    string
	Search string
}

// share is a part of a bar. X and Width are percentages.
type share struct {
	// Name is a state, or stillToEnd.
	Name     string
	Count    int
	X, Width float64
}

// leastShare is a percentage of a bar.
const leastShare = 0.7

// stillToEnd names the share of those that are queued, running, delayed or waiting.
const stillToEnd = "left"

// Label gives the share's count with its name.
func (s share) Label() catalog.Text {
	if s.Name == stillToEnd {
		return say("%s left", count(s.Count))
	}
	return counted(s.Count, queue.State(s.Name))
}

func counted(n int, state queue.State) catalog.Text {
	return say("%[1]s %[2]s", count(n), catalog.State(string(state)))
}

func (v *visit) readBatch(j office.Job) (*batchView, error) {
	asked := v.r.URL.Query()
	filters := url.Values{"parent": {j.ID}, "state": {asked.Get("state")}, "search": {asked.Get("search")}}
	ofPage := maps.Clone(filters)
	ofPage.Set("cursor", asked.Get("cursor"))
	query, err := v.office.JobQuery(ofPage)
	if err != nil {
		return nil, err
	}
	query.Limit = pageSize
	found, err := v.office.Jobs(v.ctx, query)
	if err != nil {
		return nil, err
	}
	b := &batchView{Pager: v.pagerAt(jobPath(j.ID), found.Next), CSV: address("/jobs.csv", filters), Search: query.Search}
	b.Shares, b.Total = shares(j.Rows)
	if !slices.ContainsFunc(found.Jobs, func(row office.Job) bool { return j.MayChangeRow(row.Job) == nil }) {
		filters = nil
	}
	b.Table = v.tableOf(found.Jobs, filters)
	return b, nil
}

func shares(rows *queue.Rows) (parts []share, total int) {
	total = rows.Completed + rows.Rejected + rows.Failed + rows.Cancelled + rows.Left
	return spread(*rows, total), total
}

// spread lays counts side by side, on a bar whose whole width stands for scale.
func spread(counts queue.Rows, scale int) []share {
	parts := slices.DeleteFunc([]share{
		{Name: string(queue.Completed), Count: counts.Completed}, {Name: string(queue.Rejected), Count: counts.Rejected},
		{Name: string(queue.Failed), Count: counts.Failed}, {Name: string(queue.Cancelled), Count: counts.Cancelled},
		{Name: stillToEnd, Count: counts.Left},
	}, func(s share) bool { return s.Count <= 0 })
	x := 0.0
	for i, part := range parts {
		parts[i].X = x
		// Each share is given its least width first, so that one failure still shows among thousands of successes.
		parts[i].Width = leastShare + (100-leastShare*float64(len(parts)))*float64(part.Count)/float64(scale)
		x += parts[i].Width
	}
	return parts
}
