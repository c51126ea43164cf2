package sheet

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/unzip"
)

// A choice is what has been found among a mail's files.
type choice struct {
	*search
	matches    []*reading     // one for each file that has the columns
	unreadable []catalog.Text // why a file could not be searched
	unfit      []catalog.Text // why a file is not the sheet
	others     []string       // the names of those files
}

// choose passes over files that lack the columns, but not one that cannot be opened: it may be the one meant.
// Zips are opened only if no file beside them has rows, since they often hold receipts for a step.
func choose(files []File, s *search) (*Sheet, error) {
	c := choice{search: s}
	for _, file := range files {
		c.consider(file, "")
	}
	if !slices.ContainsFunc(c.matches, (*reading).hasRows) {
		for _, file := range files {
			c.considerZip(file)
		}
	}
	best := likeliest(c.matches)
	switch {
	case len(best) > 1:
		var names []string
		for _, r := range best {
			names = append(names, r.layout.name())
		}
		return nil, catalog.Join(append(c.unreadable, catalog.SheetTwoFiles.With(catalog.List(names))))
	case len(best) == 0 && len(c.unreadable)+len(c.unfit) == 0:
		return nil, catalog.SheetNone.With(s.wanted())
	case len(best) == 0:
		return nil, catalog.Join(slices.Concat(c.unreadable, c.unfit))
	case !best[0].hasRows():
		return nil, catalog.Join(slices.Concat(best[0].refusals, c.unreadable, c.unfit))
	case len(c.unreadable)+len(best[0].refusals) > 0:
		return nil, catalog.Join(slices.Concat(best[0].refusals, c.unreadable))
	}
	for _, r := range c.matches {
		if r != best[0] {
			c.others = append(c.others, r.layout.name())
		}
	}
	return best[0].sheet(c.others), nil
}

func (c *choice) considerZip(file File) {
	if !unzip.Is(file.Name) {
		return
	}
	files, err := unzip.All(c.ctx, []File{file})
	if err != nil {
		c.unreadable = append(c.unreadable, cause(err))
	}
	for _, inner := range files {
		c.unzipped += uint64(len(inner.Data))
		c.consider(inner, file.Name)
	}
}

// consider reads a file, which came in the zip of that name if there is one.
func (c *choice) consider(file File, zip string) {
	if !Is(file.Name) {
		return
	}
	tables, err := c.open(file)
	if err != nil {
		c.unreadable = append(c.unreadable, about(file.Name, err))
		return
	}
	// The example is all that fits, because the tab that was filled in has a wrong heading.
	if c.nearest != nil && len(tables) == 1 && isExampleTab(tables[0].layout.Worksheet) {
		tables = nil
	}
	if len(tables) == 0 {
		c.unfit = append(c.unfit, about(file.Name, c.missing()))
		c.others = append(c.others, file.Name)
		return
	}
	if zip != "" {
		for _, t := range tables {
			t.layout.File = zip
			t.layout.Inner = file.Name
		}
	}
	c.matches = append(c.matches, chooseTab(tables, c.search))
}

// chooseTab returns the reading of the one tab that is meant, or a refused one if that is in doubt. Which tab was
// open says too little by itself: people look at last month's before they save.
func chooseTab(tables []*table, s *search) *reading {
	isExample := func(t *table) bool { return isExampleTab(t.layout.Worksheet) }
	onlyExamples := !slices.ContainsFunc(tables, func(t *table) bool { return !isExample(t) })
	var readings []*reading
	for _, t := range tables {
		if onlyExamples || !isExample(t) {
			readings = append(readings, t.read(s))
		}
	}
	best := withoutLookupTabs(likeliest(readings))
	chosen := best[0]
	if len(best) > 1 {
		var names []string
		for _, r := range best {
			names = append(names, `"`+r.layout.Worksheet+`"`)
		}
		chosen.refusals = []catalog.Text{about(chosen.layout.name(), catalog.SheetTwoTabs.With(shortList(names)))}
	}
	for _, t := range tables {
		if t != chosen.table {
			chosen.otherTabs = append(chosen.otherTabs, t.layout.Worksheet)
		}
	}
	return chosen
}

// likeliest returns the readings that have rows still to run. With none, it returns the first that has rows from an
// earlier run, or else the first.
func likeliest(all []*reading) []*reading {
	pending := slices.DeleteFunc(slices.Clone(all), func(r *reading) bool { return !r.pending })
	if len(pending) > 0 || len(all) == 0 {
		return pending
	}
	at := max(0, slices.IndexFunc(all, (*reading).hasRows))
	return all[at : at+1]
}

// withoutLookupTabs keeps the open tab alone if each other lacks some of its columns, as a price list does.
func withoutLookupTabs(all []*reading) []*reading {
	at := slices.IndexFunc(all, func(r *reading) bool { return r.worksheet != nil && r.worksheet.open })
	if at < 0 || slices.ContainsFunc(all, func(r *reading) bool { return r != all[at] && r.named >= all[at].named }) {
		return all
	}
	return all[at : at+1]
}

// shortList joins the first few names.
func shortList(names []string) string {
	const most = 10
	if len(names) > most {
		names = append(names[:most:most], "…")
	}
	return strings.Join(names, ", ")
}
