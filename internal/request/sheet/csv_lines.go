package sheet

import (
	"iter"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// A line is one row of a CSV file, exactly as written.
type line struct {
	number int
	fields []string // with their quotes; valid until the next line is read
	end    string
}

// csvLines splits rows as RFC 4180 2 does. encoding/csv will not do: it drops empty lines, which a spreadsheet
// counts, and it accepts the inch mark in 5" only if it also lets an unclosed quote swallow the rows below.
func csvLines(text, separator string) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		var l line
		for rest := text; rest != ""; {
			var err error
			if rest, err = l.cut(rest, separator); err != nil {
				yield(line{}, err)
				return
			}
			if !yield(l, nil) {
				return
			}
		}
	}
}

// cut makes l the next line, and returns what follows it.
func (l *line) cut(text, separator string) (string, error) {
	l.number = l.number + 1
	l.fields = l.fields[:0]
	stops := separator + "\r\n"
	for more := true; more; text, more = strings.CutPrefix(text, separator) {
		n, ok := fieldLength(text, stops)
		if !ok {
			return "", catalog.SheetOpenQuote.With(l.number)
		}
		if len(l.fields) == maxColumns {
			return "", tooWide()
		}
		l.fields = append(l.fields, text[:n])
		text = text[n:]
	}
	l.end = lineEnd(text)
	return text[len(l.end):], nil
}

func fieldLength(text, stops string) (n int, ok bool) {
	rest, quoted := strings.CutPrefix(strings.TrimLeft(text, " "), `"`)
	if !quoted {
		return indexOrEnd(text, stops), true
	}
	for doubled := true; doubled; rest, doubled = strings.CutPrefix(rest, `"`) {
		_, rest, ok = strings.Cut(rest, `"`)
		if !ok {
			return 0, false
		}
	}
	after := indexOrEnd(rest, stops)
	return len(text) - len(rest) + after, strings.Trim(rest[:after], " ") == ""
}

func indexOrEnd(text, stops string) int {
	if at := strings.IndexAny(text, stops); at >= 0 {
		return at
	}
	return len(text)
}

// lineEnd returns the line break that text starts with, if any.
func lineEnd(text string) string {
	for _, end := range [...]string{"\r\r\n", "\r\n", "\n", "\r"} {
		if strings.HasPrefix(text, end) {
			return end
		}
	}
	return ""
}
