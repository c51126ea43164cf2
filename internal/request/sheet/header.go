package sheet

import (
	"iter"
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
)

// A record is a row as the file has it. Its cells are valid until the next record is read.
type record struct {
	number        int
	cells         []cell // those with something in them, from the left
	width         int    // the last column in use
	hidden        bool
	blankFormulas []int // the columns of formulas that show nothing
}

func (r record) at(column int) cell {
	if i, found := slices.BinarySearchFunc(r.cells, column, func(c cell, column int) int { return c.column - column }); found {
		return r.cells[i]
	}
	return cell{column: column}
}

func (r record) clone() record {
	r.cells = slices.Clone(r.cells)
	r.blankFormulas = slices.Clone(r.blankFormulas)
	return r
}

type records = iter.Seq2[record, error]

// A header is the row, or the rows, that name the columns.
type header struct {
	row, width     int      // its last row, and its last column
	lines          []record // its rows
	headings       record   // what they say together
	columns        []column // every declared field, in the settings' order
	named          int      // how many of them it names
	status, result int      // 0 if the sheet has no such column yet
	doubled        []catalog.Text
	doubts         []column // headings to ask about, if a value stands under them
}

type column struct {
	value.Field
	at      int    // 0 if the sheet lacks it
	heading string // as the sheet spells it
	fit     fit
}

// asHeader gives each field the heading that fits it best.
func (s *search) asHeader(headings record, lines ...record) *header {
	h := &header{row: headings.number, width: headings.width, headings: headings, lines: lines}
	found := map[string][]column{}
	for _, c := range headings.cells {
		m := s.match(c)
		best := found[m.field.Name]
		switch candidate := (column{m.field, c.column, c.text, m.fit}); {
		case m.fit == unrelated:
		case len(best) == 0 || m.fit > best[0].fit:
			found[m.field.Name] = []column{candidate}
		case m.fit == best[0].fit:
			found[m.field.Name] = append(best, candidate)
		}
	}
	for _, f := range s.Columns {
		c := h.settle(f, found[f.Name])
		h.columns = append(h.columns, c)
		if c.at > 0 {
			h.named++
		}
	}
	h.status = h.settle(value.Field{Name: statusName}, found[statusName]).at
	h.result = h.settle(value.Field{Name: resultName}, found[resultName]).at
	return h
}

// settle returns a field's column, given the headings that fit it equally well.
func (h *header) settle(f value.Field, best []column) column {
	if len(best) == 0 {
		return column{Field: f}
	}
	if best[0].fit <= doubtful {
		h.doubts = append(h.doubts, best[:min(len(best), 10)]...)
	}
	if best[0].fit == similar {
		return column{Field: f}
	}
	if len(best) > 1 {
		h.doubled = append(h.doubled, catalog.SheetDoubledColumn.With(f.Title(), columnName(best[0].at), columnName(best[1].at)))
	}
	return best[0]
}

// question asks about a heading that is in doubt.
func (c column) question() catalog.Text {
	text := catalog.SheetHeadingRemark
	if c.fit == similar {
		text = catalog.SheetSimilarHeading
	}
	return text.With(columnName(c.at), excerpt(c.heading), c.Title(), c.Title())
}

// columnAt returns the declared column in that place, or nil.
func (h *header) columnAt(at int) *column {
	for i := range h.columns {
		if h.columns[i].at == at {
			return &h.columns[i]
		}
	}
	return nil
}

// numberColumn returns the place of a first column that only numbers the rows, or 0.
func (h *header) numberColumn() int {
	if len(h.headings.cells) == 0 {
		return 0
	}
	first := h.headings.cells[0]
	if h.columnAt(first.column) != nil || len(first.text) > maxLabel || !numberHeading().MatchString(label(first.text)) {
		return 0
	}
	return first.column
}

// isTwinOf reports whether h is other with a heading or two misspelt.
func (h *header) isTwinOf(other *header) bool {
	for i, c := range h.columns {
		if c.at > 0 && c.at != other.columns[i].at {
			return false
		}
	}
	return h.named >= 2 && len(h.headings.cells) == len(other.headings.cells)
}

func (h *header) lacking() (fields []value.Field) {
	for _, c := range h.columns {
		if c.at == 0 && c.IsNeeded() {
			fields = append(fields, c.Field)
		}
	}
	return fields
}

// complete is true of a header that names the required columns or, if none is required, any column.
func (h *header) complete() bool {
	return len(h.lacking()) == 0 && (h.named > 0 || len(h.columns) == 0)
}

func (h *header) namesExactly() bool {
	return slices.ContainsFunc(h.columns, func(c column) bool { return c.fit == exact })
}
