// Package wide measures text in a font of fixed width, where a kanji takes two columns.
package wide

import (
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Is reports whether a character takes two columns.
func Is(r rune) bool {
	if r < utf8.RuneSelf {
		return false
	}
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}

// Columns is how wide text is on a terminal, which is also what mail programs wrap by.
func Columns(text string) (count int) {
	for _, r := range text {
		count++
		if Is(r) {
			count++
		}
	}
	return count
}
