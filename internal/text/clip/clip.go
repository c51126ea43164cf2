// Package clip shortens text. It never cuts inside a character, and marks each cut with "…".
package clip

import (
	"strings"
	"unicode/utf8"
)

const mark = "…"

// Characters keeps the first limit characters. It is for text that people read on one line.
func Characters(text string, limit int) string {
	count := 0
	for at := range text {
		if count == limit {
			return text[:at] + mark
		}
		count++
	}
	return text
}

// Head keeps at most the first limit bytes.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Prefix(text, limit) + mark
}

// Prefix is Head without the mark, for names and for text that is searched and not shown.
func Prefix(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// Tail keeps at most the last limit bytes.
func Tail(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	start := len(text) - limit
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return mark + text[start:]
}

// Line puts text on one line with single spaces, and keeps its first limit characters.
func Line(text string, limit int) string {
	var line strings.Builder
	for word := range strings.FieldsSeq(text) {
		if line.Len() > utf8.UTFMax*limit {
			break
		}
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return Characters(line.String(), limit)
}
