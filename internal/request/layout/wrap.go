package layout

import (
	"strings"
	"unicode"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/lazy"
	"github.com/mailrun/mailrun/internal/text/wide"
)

// Mail programs wrap plain text at 70 to 78 columns, before the word that does not fit.
const (
	narrowestWrap = 68
	widestWrap    = 80
)

// takeWithRest takes a value together with the lines that it runs on to, and returns how many lines that makes.
func (r *reader) takeWithRest(l label, typed string, at int, rule string) int {
	var text strings.Builder
	text.WriteString(typed)
	end := at + 1
	for last := typed; (!r.endsValue(end) || r.breaksMidSentence(end)) && r.runsOn(l.Field, last, at, end); end++ {
		text.WriteString(joint(last, r.words(end)))
		last = r.words(end)
		text.WriteString(last)
	}
	if l.IsNumeric() && scaleAlone().MatchString(r.words(end)) {
		r.ask(l.Field, catalog.WrapUnclear.With(r.place(end).Text))
	}
	if end > at+1 {
		rule += ", wrapped"
	}
	r.take(l, text.String(), at, rule)
	return end - at
}

var (
	dangling   = lazy.Regexp(`(?:[,、，&]| (?:and|or|but|the|an?|to|of|for|with|in|on|at|by|from|is|are|not)|[\p{Han}\p{Katakana}ー](?:[のをにがはでとへや]|から|ので|ため|して))$`)
	scaleAlone = lazy.Regexp(`(?i)^[(（※ ]*(?:単位[:：は]?|in )?(?:[百千万億]+円?|thousands?|millions?)(?:単位)?[)）]?$`)
	newRequest = lazy.Regexp(`(?i)^(?:please|pls|kindly|could you|can you|let me know|thank|see attached)\b`)
)

// breaksMidSentence reports whether a line that looks like a label, but names no field, was wrapped off the line above.
func (r *reader) breaksMidSentence(at int) bool {
	line := r.words(at)
	return anyLabel().MatchString(line) && !r.opensWithName(line) && wasWrapped(r.lines[at-1], line) && dangling().MatchString(r.words(at-1))
}

// runsOn decides whether the line next goes on with a value that began at first and so far ends in last. Where that
// is in doubt it asks; where the line is likely not a part, it says so in a note.
func (r *reader) runsOn(field value.Field, last string, first, next int) bool {
	line := r.words(next)
	if strings.HasSuffix(last, "-") && field.IsFreeText() && looksLikeValue(line) {
		r.ask(field, catalog.WrapUnclear.With(r.place(next).Text))
		return false
	}
	if !field.IsFreeText() { // Two values in a list: joined, they are refused, and not cut to one.
		return strings.ContainsRune(",、;", lastRune(last)) && r.fits(field, line)
	}
	prose := takesProse(field)
	if !prose && (looksLikeValue(last) || !strings.Contains(last, " ") && !hasWide(last)) && !dangling().MatchString(last) {
		return false
	}
	words := strings.Contains(last, " ") || hasWide(last) // Nothing wraps inside one word, such as a link.
	continues := words && !endsSentence(last) && unicode.IsLower(firstRune(line)) && !newRequest().MatchString(line)
	wrapped := words && wasWrapped(r.lines[next-1], line)
	switch {
	case isHint(line):
		return false
	case indent(r.lines[next]) > indent(r.lines[first]):
		return true
	case dangling().MatchString(last) && (prose || !isSentence(line)):
		return true
	case continues && (prose || wrapped), wrapped && prose && !endsSentence(last) && !newRequest().MatchString(line):
		return true
	case wrapped:
		r.ask(field, catalog.WrapUnclear.With(r.place(next).Text))
	case prose, !isSentence(line):
		r.leaveOutOf(field, next)
	}
	return false
}

// leaveOutOf tells the sender that a line was not taken for the rest of a value.
func (r *reader) leaveOutOf(field value.Field, at int) {
	r.passOver(r.place(at), catalog.NotPartOfValue.With(field.Title()))
	r.note(catalog.NoteValueEnds.With(field.Title(), r.place(at).Text))
}

// wasWrapped reports whether line is as long as a mail program leaves one that it breaks before next.
func wasWrapped(line, next string) bool {
	word, _, _ := strings.Cut(next, " ")
	used := wide.Columns(line)
	if wide.Is(firstRune(next)) { // Japanese is broken anywhere, and some programs count its characters as one column.
		return used+2 > narrowestWrap && (used <= widestWrap || used <= 2*widestWrap && !endsSentence(line))
	}
	return used <= widestWrap && used >= narrowestWrap/2 && used+1+wide.Columns(word) > narrowestWrap
}

// joint is what a wrap took the place of: a space, or nothing in Japanese.
func joint(before, after string) string {
	if wide.Is(lastRune(before)) || wide.Is(firstRune(after)) {
		return ""
	}
	return " "
}

func indent(line string) int {
	return wide.Columns(line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))])
}
