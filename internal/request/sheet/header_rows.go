package sheet

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// A header may have several rows: a group's heading over its columns, a row of units, or a row for each language.
const maxHeaderRows = 3

// withRowsAbove returns r as a header, with the headings that begin just above it and reach down beside it.
func (s *search) withRowsAbove(r record, above []record) *header {
	h := s.asHeader(r, r)
	for _, upper := range above {
		if h.named == 0 || upper.number != h.lines[0].number-1 {
			break
		}
		reaching := upper.clone()
		reaching.cells = slices.DeleteFunc(reaching.cells, func(c cell) bool { return !s.reachesDown(c, h) })
		stacked := s.stack(reaching, h.headings)
		h = s.asHeader(stacked, append([]record{upper}, h.lines...)...)
	}
	// A title that gave nothing is no part of the header.
	for len(h.lines) > 1 && !slices.ContainsFunc(h.lines[0].cells, func(c cell) bool { return s.match(c).names() }) {
		h.lines = h.lines[1:]
	}
	return h
}

// reachesDown is true of a cell that names a column which the header lacks. Over a heading in the other language,
// it is more likely a form's label than that heading's translation.
func (s *search) reachesDown(c cell, h *header) bool {
	m := s.match(c)
	if !m.names() || slices.ContainsFunc(h.columns, func(named column) bool { return named.at > 0 && named.Name == m.field.Name }) {
		return false
	}
	below := h.headings.at(c.column)
	return below.empty() || isHint(below.text, m.field) || hasEastAsian(below.text) == hasEastAsian(c.text)
}

// continues reports whether a row is more of the header, and cannot be an item.
func (s *search) continues(h *header, r record) bool {
	if r.number != h.row+1 || len(h.lines) >= maxHeaderRows || slices.ContainsFunc(r.cells, func(c cell) bool { return c.kind != typed }) {
		return false
	}
	var headings, values int
	for _, c := range r.cells {
		m := s.match(c)
		above := h.columnAt(c.column)
		switch {
		case above == nil && m.names():
			headings++
		case above == nil:
		case m.names() && m.field.Name == above.Name && !hasDigit(c.text) && (m.fit == exact || hasEastAsian(c.text) != hasEastAsian(above.heading)):
			return s.couldBeNoItem(h, r)
		case isHint(c.text, above.Field), h.divides(r, *above):
			headings++
		default:
			values++
		}
	}
	return headings > 0 && values == 0
}

// couldBeNoItem is false of a row with a digit in a declared column: its "note" is then a note.
func (s *search) couldBeNoItem(h *header, r record) bool {
	same := 0
	for _, c := range h.columns {
		below := r.at(c.at)
		if hasDigit(below.text) {
			return false
		}
		if m := s.match(below); m.names() && m.field.Name == c.Name {
			same++
		}
	}
	return 2*same >= h.named
}

// divides reports whether r splits a column of numbers or dates in two, as "net" and "gross" do under "price".
func (h *header) divides(r record, c column) bool {
	first := r.at(c.at)
	second := r.at(c.at + 1)
	isTyped := c.IsNumeric() || c.Type == value.Date
	return isTyped && h.headings.at(c.at+1).empty() && !second.empty() && !hasDigit(first.text+second.text)
}

// stack returns what two rows of a header say together.
func (s *search) stack(upper, lower record) record {
	both := record{number: lower.number, width: max(upper.width, lower.width)}
	for _, c := range upper.cells {
		if lower.at(c.column).empty() {
			both.cells = append(both.cells, c)
		}
	}
	for _, c := range lower.cells {
		c.text = s.stackedHeading(upper.at(c.column), c)
		both.cells = append(both.cells, c)
	}
	slices.SortFunc(both.cells, func(a, b cell) int { return a.column - b.column })
	return both
}

func (s *search) stackedHeading(upper, lower cell) string {
	above := s.match(upper)
	joined := upper.text + " " + lower.text
	switch {
	case upper.empty():
		return lower.text
	case s.match(cell{text: joined}).fit == exact:
		return joined
	case s.match(lower).names() && !above.names() && (value.ScaleIn(fold.String(upper.text)) != "" || hasOtherMeaning(fold.String(upper.text))):
		return lower.text + " (" + upper.text + ")"
	case s.match(lower).names() && above.fit != doubtful, !above.names():
		return lower.text
	case isHint(lower.text, above.field), s.match(lower).names():
		return upper.text + " (" + strings.Trim(lower.text, "()（）") + ")"
	}
	return joined
}
