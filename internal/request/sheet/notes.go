package sheet

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// notes is what Annotate has to write.
type notes struct {
	Layout
	results  map[int]Result
	language string
}

// on returns the cells to write on a row, from the left.
func (n notes) on(row int) []cell {
	if row == n.HeaderRow {
		return n.headings()
	}
	result, ok := n.results[row]
	if !ok {
		result, ok = n.skipped(row)
	}
	if !ok {
		return nil
	}
	cells := []cell{{column: n.StatusColumn, text: cellText(result.Status)}, {column: n.ResultColumn, text: cellText(result.Text)}}
	if n.ResultColumn < n.StatusColumn {
		slices.Reverse(cells)
	}
	return cells
}

func (n notes) skipped(row int) (Result, bool) {
	at, _ := slices.BinarySearchFunc(n.Skipped, row, func(s Skipped, row int) int { return s.Last - row })
	if at == len(n.Skipped) || n.Skipped[at].First > row {
		return Result{}, false
	}
	return Result{Status: skippedStatus, Text: wordings[n.Skipped[at].Reason].inSheet.In(n.language)}, true
}

// headings leaves alone those that the sheet came with: a table's own list of its columns must go on matching them.
func (n notes) headings() (cells []cell) {
	first := n.Width - len(n.Bridge) + 1
	for i, name := range slices.Concat(n.Bridge, n.added()) {
		cells = append(cells, cell{column: first + i, text: name})
	}
	return cells
}

// added returns the names of the columns that follow the sender's own.
func (n notes) added() (names []string) {
	if n.StatusColumn > n.Width {
		names = append(names, statusName)
	}
	if n.ResultColumn > n.Width {
		names = append(names, resultName)
	}
	return names
}

// cellText makes a step's output fit a cell, and leaves nothing in it for which a resent file would be refused.
func cellText(text string) string {
	text = strings.TrimSpace(strings.Map(printable, strings.ReplaceAll(text, "\r\n", "\n")))
	units := 0
	for i, r := range text {
		units += utf16.RuneLen(r)
		if units > maxResult {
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
