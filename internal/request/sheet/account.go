package sheet

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// name is that of the sheet's own file.
func (l Layout) name() string { return cmp.Or(l.Inner, l.File) }

// place names the file, and the tab if there are several.
func (t *table) place() catalog.Text {
	place := catalog.Plain(t.layout.File)
	if t.layout.Inner != "" {
		place = catalog.SheetInZip.With(t.layout.Inner, t.layout.File)
	}
	if t.amongTabs() {
		return catalog.SheetTab.With(place, t.layout.Worksheet)
	}
	return place
}

func (t *table) amongTabs() bool { return t.worksheet != nil && len(t.worksheet.book.visible) > 1 }

// sheet returns the rows, with an account of how they were read. The other files were looked at and not taken.
func (r *reading) sheet(otherFiles []string) *Sheet {
	s := &Sheet{Layout: r.layout, Rows: r.rows}
	say := func(line catalog.Text, noteworthy bool) {
		s.account = append(s.account, line)
		if noteworthy {
			s.Notes = append(s.Notes, line)
		}
	}
	say(catalog.SheetReadFrom.With(r.place(), r.row), r.amongTabs() || r.layout.Inner != "" || len(otherFiles) > 0)
	var absent []value.Field
	for _, c := range r.columns {
		if c.at == 0 {
			absent = append(absent, c.Field)
			continue
		}
		say(catalog.SheetReadColumn.With(columnName(c.at), excerpt(c.heading), c.Title()), c.fit != exact)
	}
	if unread := r.unreadHeadings(); len(unread) > 0 && len(absent) > 0 {
		say(catalog.SheetUnreadColumns.With(shortList(unread), labels(absent)), true)
	}
	for _, line := range slices.Concat(r.unreadTitles, r.skippedRows()) {
		say(line, true)
	}
	if len(r.otherTabs) > 0 {
		say(catalog.SheetUnread.With(catalog.SheetTab.With(r.layout.name(), shortList(r.otherTabs))), true)
	}
	if len(otherFiles) > 0 {
		say(catalog.SheetUnread.With(shortList(otherFiles)), true)
	}
	return s
}

// Explain returns the whole account of the reading, a count of the rows, and the first few that are wrong.
func (s *Sheet) Explain() []catalog.Text {
	const mostWrong = 20
	var wrong []catalog.Text
	var toRun, toCorrect, prior int
	for _, row := range s.Rows {
		switch {
		case row.Prior != "":
			prior++
		case len(row.Problems) == 0:
			toRun++
		default:
			toCorrect++
			if toCorrect <= mostWrong {
				wrong = append(wrong, catalog.SheetWrongRow.With(row.Number, catalog.JoinWith(row.Problems, catalog.Plain(" "))))
			}
		}
	}
	return slices.Concat(s.account, []catalog.Text{catalog.SheetRowCounts.With(toRun, toCorrect, prior)}, wrong)
}

func (h *header) unreadHeadings() (headings []string) {
	for _, c := range h.headings.cells {
		isRead := h.columnAt(c.column) != nil || c.column == h.status || c.column == h.result
		if !isRead && !numberHeading().MatchString(label(excerpt(c.text))) {
			headings = append(headings, `"`+excerpt(c.plain())+`"`)
		}
	}
	return headings
}

// skippedRows has a line for each reason.
func (r *reading) skippedRows() (lines []catalog.Text) {
	var reasons []string
	rows := map[string][]string{}
	for _, s := range r.layout.Skipped {
		if !slices.Contains(reasons, s.Reason) {
			reasons = append(reasons, s.Reason)
		}
		numbers := strconv.Itoa(s.First)
		if s.Last > s.First {
			numbers += "–" + strconv.Itoa(s.Last)
		}
		rows[s.Reason] = append(rows[s.Reason], numbers)
	}
	for _, reason := range reasons {
		lines = append(lines, wordings[reason].inNotice.With(shortList(rows[reason])))
	}
	return lines
}

// excerpt puts a heading on one short line.
func excerpt(heading string) string {
	return clip.Line(heading, 60)
}

func labels(fields []value.Field) catalog.Text {
	var titles []catalog.Text
	for _, f := range fields {
		titles = append(titles, f.Title())
	}
	return catalog.JoinWith(titles, catalog.Text{EN: ", ", JA: "、"})
}
