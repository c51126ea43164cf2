// Package fold makes the different ways of typing one name compare equal.
package fold

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// String applies NFKC and case folding, drops invisible format characters, and leaves one space between words.
func String(s string) string {
	s = strings.Map(visible, cases.Fold().String(norm.NFKC.String(s)))
	return strings.Join(strings.Fields(s), " ")
}

func visible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}
