package sheet

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// maxTitles is how many of the cells above a header are looked at.
const maxTitles = 200

// A title is a cell above the header, with the one that follows it in its row.
type title struct {
	cell
	row  int
	next cell
}

func appendTitles(titles []title, rec record) []title {
	for i, c := range rec.cells[:min(len(rec.cells), maxTitles-len(titles))] {
		t := title{cell: c, row: rec.number}
		if i+1 < len(rec.cells) {
			t.next = rec.cells[i+1]
		}
		titles = append(titles, t)
	}
	return titles
}

// weighTitles accounts for what a form says once, above its rows, that may be meant for them all. It asks where
// the rows would run with a wrong or missing value, and otherwise only says that the cell was not read.
func (r *reading) weighTitles() {
	for _, t := range r.titles {
		if t.kind != typed || t.struck || len(t.text) > maxHeading {
			continue
		}
		where := cellName(t.column, t.row)
		if f, ok := r.valueForAll(t); ok && f.IsFreeText() {
			r.unreadTitles = append(r.unreadTitles, catalog.SheetUnreadCell.With(where, excerpt(t.text)))
		} else if ok {
			r.questions = append(r.questions, catalog.SheetValueAbove.With(where, f.Title()))
		}
		text := fold.String(t.text)
		if !unitLine().MatchString(text) || value.ScaleIn(text) == "" {
			continue
		}
		if f, ok := r.scaledBy(text); ok {
			r.questions = append(r.questions, catalog.SheetScaleAbove.With(where, excerpt(t.text), f.Title()))
		} else {
			r.unreadTitles = append(r.unreadTitles, catalog.SheetUnreadCell.With(where, excerpt(t.text)))
		}
	}
}

// valueForAll knows "Due: 2026-05-20", in one cell or two, above a table that has no such column.
func (r *reading) valueForAll(t title) (value.Field, bool) {
	name, written, _ := strings.Cut(strings.Replace(t.text, "：", ":", 1), ":")
	given := cell{text: tidy(written)}
	if given.empty() {
		given = t.next
	}
	f, named := r.search.names.Find(name)
	absent := slices.ContainsFunc(r.columns, func(c column) bool { return c.Name == f.Name && c.at == 0 })
	if !named || !absent || given.empty() {
		return f, false
	}
	v, err := given.value(f, r.search.Locale)
	return f, err == nil && v != ""
}

var unitLine = lazy.Regexp(`単位|\bin \S*(?:thousands|millions|000|[kmt]eur)|\bunits? ?:`)

// scaledBy returns a field that counts plain yen, say, under "(単位:千円)".
func (r *reading) scaledBy(text string) (value.Field, bool) {
	for _, c := range r.columns {
		isOwn := func(unit int) bool { return slices.Contains(ownUnits(c.Field), unit) }
		if c.at > 0 && otherScale(text, c.Field) && slices.ContainsFunc(unitsIn(text), isOwn) {
			return c.Field, true
		}
	}
	return value.Field{}, false
}
