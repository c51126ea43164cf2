package layout

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
)

// The rules in this file read nothing. They ask about a name that no other rule could make anything of.

// namesAlone asks about a line of names and marks alone. It may head a table in a form that is not known, or be a
// boolean that is shouted: "Urgent!".
func (r *reader) namesAlone(at int) int {
	if len(r.words(at)) > maxLabel {
		return 0
	}
	isMark := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' }
	var fields []value.Field
	for word := range strings.FieldsFuncSeq(r.words(at), isMark) {
		field, found := r.names.Find(word)
		if !found {
			return 0
		}
		fields = append(fields, field)
	}
	switch {
	case len(fields) == 1 && fields[0].Type == value.Boolean && at < r.closing && strings.ContainsAny(r.words(at), "!！"):
		r.doubtLine(fields[0], at)
	case len(fields) > 1 && !r.endsValue(r.nextWords(at+1)):
		for _, field := range fields {
			r.doubt(field, at, catalog.TableUnclear.With(r.place(at).Text))
		}
	default:
		return 0
	}
	return 1
}

// gluedValue asks about "Month2026-04", which is what a page gives that sets the two apart by its style alone.
func (r *reader) gluedValue(at int) int {
	const shortest = 3 // "Note1" is a label.
	for _, s := range r.spellings {
		rest, _ := s.cut(r.words(at))
		if len(rest) >= shortest && unicode.IsDigit(firstRune(rest)) && !isLittleWord(s.text) && r.fits(s.field, rest) {
			r.doubtLine(s.field, at)
			return 1
		}
	}
	return 0
}

// askedAbove asks about a value that has its line to itself, under any words that name its field: "Which month?".
// It leaves the line to the rules after it.
func (r *reader) askedAbove(at int) int {
	below := r.nextWords(at + 1)
	if len(r.words(at)) > maxLabel || at > r.closing || r.endsValue(below) {
		return 0
	}
	line := norm.NFKC.String(r.words(at))
	for _, s := range r.spellings {
		if !takesProse(s.field) && s.isIn(line) && r.fits(s.field, withoutLead(s.field, r.words(below))) {
			r.doubt(s.field, at, catalog.BelowUnclear.With(r.place(at).Text, r.place(below).Text))
		}
	}
	return 0
}
