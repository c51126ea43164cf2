package sheet

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

// notes is what Annotate has to write.
type notes struct {
	Layout
	results map[int]Result
}

// on returns the two cells to write on a row, from the left, or none.
func (n notes) on(row int) []cell {
	result, ok := n.results[row]
	if row == n.HeaderRow {
		result, ok = Result{statusName, resultName}, true
	}
	if !ok {
		return nil
	}
	cells := []cell{{column: n.StatusColumn, text: cellText(result.Status)}, {column: n.ResultColumn, text: cellText(result.Text)}}
	if n.ResultColumn < n.StatusColumn {
		cells[0], cells[1] = cells[1], cells[0]
	}
	return cells
}

// added returns the names of the columns that follow the sender's own.
func (n notes) added() (names []string) {
	for _, c := range n.on(n.HeaderRow) {
		if c.column > n.Width {
			names = append(names, c.text)
		}
	}
	return names
}

// cellText makes a step's output fit a cell, and leaves nothing in it for which a resent file would be refused.
func cellText(text string) string {
	text = strings.TrimSpace(strings.Map(printable, strings.ReplaceAll(text, "\r\n", "\n")))
	units := 0
	for i, r := range text {
		if units += utf16.RuneLen(r); units > maxResult {
			return text[:i] + "…"
		}
	}
	return text
}

func printable(r rune) rune {
	switch {
	case r == '\n', r == '\t':
		return r
	case r == '\r':
		return '\n'
	case r == unicode.ReplacementChar, r == 0xfffe, r == 0xffff:
		return '?'
	case unicode.IsControl(r):
		return -1
	}
	return r
}
