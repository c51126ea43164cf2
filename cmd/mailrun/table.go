package main

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/mailrun/mailrun/internal/text/wide"
)

// table lines up cells by their width on a terminal, where a kanji takes two columns.
type table [][]string

func (t *table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = strings.Join(strings.Fields(printable(fmt.Sprint(cell))), " ")
	}
	*t = append(*t, row)
}

func (t table) String() string {
	widths := map[int]int{}
	for _, row := range t {
		for i, cell := range row {
			widths[i] = max(widths[i], wide.Columns(cell))
		}
	}
	var text strings.Builder
	for _, row := range t {
		var line string
		for i, cell := range row {
			line += cell + strings.Repeat(" ", widths[i]-wide.Columns(cell)+2)
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

// printable keeps users' text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ") + "\n"
}

func clock(t time.Time, zone *time.Location) string { return t.In(zone).Format(time.DateTime) }

// orNull is a time for JSON: null if there is none.
func orNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
