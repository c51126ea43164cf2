package parse

import (
	"slices"
	"strings"
)

// cell is a table cell, as a range of the page's lines.
type cell struct {
	first, end int
	heading    bool
	span
}

// joinRow makes a row of name and value into the line "name: value", and other rows of short cells into one
// line with tabs. A table that only lays out the page keeps its lines.
func (p *page) joinRow(row element) {
	lines := p.lines
	cells := row.cells
	of := written
	if row.quoted || p.inHistory && row.firstLine < len(lines) && lines[row.firstLine].unmarked {
		of = quoted
	}
	noteTabbed(lines, p.lineUp(cells), of)
	var all []string   // the first words of every cell
	var firsts []*line // the first line of each cell that has one
	headings := 0
	lastIsLong := false
	for _, c := range cells {
		first, more := firstOfKind(lines[c.first:c.end], of)
		if first == nil {
			all = append(all, "")
			continue
		}
		if words := first.words(); (words == ":" || words == "：") && len(firsts) == 1 {
			first.kind = removed
			continue
		}
		if lastIsLong || first.row {
			return
		}
		all = append(all, first.words())
		firsts = append(firsts, first)
		headings += count(c.heading)
		lastIsLong = more
	}
	if len(firsts) == 1 && !lastIsLong && len(all) > 1 {
		firsts[0].cells = all
	}
	if len(firsts) < 2 {
		return
	}
	name := strings.TrimRight(firsts[0].words(), ":： ")
	if _, isParameter := parameterName(name); isParameter {
		return // each cell is a line of its own
	}
	texts := []string{name}
	separator := "\t"
	if len(firsts) == 2 && headings < 2 {
		separator = ": "
	}
	for _, l := range firsts[1:] {
		texts = append(texts, l.words())
		l.kind = removed
	}
	firsts[0].text = strings.Join(texts, separator)
	firsts[0].row = true
	firsts[0].cells = all
}

func firstOfKind(lines []line, of kind) (first *line, more bool) {
	for i := range lines {
		if lines[i].kind == of && lines[i].words() != "" {
			if first != nil {
				return first, true
			}
			first = &lines[i]
		}
	}
	return first, false
}

// spellTables gives the rows below a row with tabs a tab for every cell, the empty ones too, so that each value
// stays under its heading.
func spellTables(lines []line) []line {
	if !slices.ContainsFunc(lines, func(l line) bool { return l.row }) {
		return lines
	}
	lines = slices.Clone(lines)
	columns := 0 // of the row above, if it has tabs
	for i, l := range lines {
		switch {
		case l.words() == "":
		case l.kind == written && len(l.cells) > 2 && (len(l.cells) == columns || strings.Contains(l.text, "\t")):
			lines[i].text = strings.Join(l.cells, "\t")
			columns = len(l.cells)
		default:
			columns = 0
		}
	}
	return lines
}
