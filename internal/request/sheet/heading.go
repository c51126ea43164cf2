package sheet

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// maxHeading, in bytes, spares prose from being taken apart.
const maxHeading = 300

// maxTakenApart is how many cells of one tab the rules are tried on. After that only a plain name is a heading.
const maxTakenApart = 5_000

// A fit is how well a heading names a field. Of two headings for one field, the better counts.
type fit uint8

const (
	unrelated fit = iota
	similar       // the name is one word of several: "Unit price"
	doubtful      // a remark may change the meaning: "Price (thousands)"
	remarked      // "Price (EUR)"
	exact
)

type match struct {
	field value.Field
	fit   fit
}

func (m match) names() bool { return m.fit >= doubtful }

// headingRules each return what a heading may stand for. A rule also sees what those before it returned.
var headingRules = []func(heading string) []string{withoutOrnaments, withoutRemarks, eachLanguage, withoutUnit, withoutEnding}

// match returns the field that a cell names.
func (s *search) match(c cell) match {
	if c.kind != typed || c.struck || c.text == "" || len(c.text) > maxHeading {
		return match{}
	}
	m, known := s.matched[c.text]
	if !known {
		m = s.matchText(c.text)
		if len(s.matched) < maxColumns && s.takenApart < maxTakenApart {
			s.matched[strings.Clone(c.text)] = m
		}
	}
	return m
}

func (s *search) matchText(heading string) match {
	if f, ok := s.names.Find(heading); ok {
		return match{f, exact}
	}
	if s.takenApart >= maxTakenApart || !s.holdsName(heading) {
		return match{}
	}
	s.takenApart++
	spellings := []string{norm.NFKC.String(heading)}
	for _, rule := range headingRules {
		for _, spelling := range spellings {
			spellings = append(spellings, rule(strings.TrimSpace(spelling))...)
		}
	}
	var found match
	for _, spelling := range spellings {
		f, ok := s.names.Find(spelling)
		switch {
		case !ok || f.Name == statusName || f.Name == resultName:
		case found.fit == unrelated:
			remark := strings.Replace(fold.String(heading), fold.String(spelling), " ", 1)
			found = match{f, fitWith(remark, f, s.Locale)}
		case f.Name != found.field.Name:
			found.fit = similar
		}
	}
	if found.fit == unrelated {
		return s.matchWord(heading)
	}
	return found
}

// holdsName rules out most text at little cost.
func (s *search) holdsName(heading string) bool {
	letters := onlyLetters(fold.String(heading))
	return slices.ContainsFunc(s.stems, func(stem string) bool { return strings.Contains(letters, stem) })
}

func onlyLetters(text string) string { return strings.Join(words(text), "") }

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// matchWord finds a name at the start or the end of a longer heading.
func (s *search) matchWord(heading string) match {
	text := fold.String(brackets().ReplaceAllString(norm.NFKC.String(heading), " "))
	if hasOtherMeaning(text) {
		return match{}
	}
	for at, r := range text {
		if at == 0 || unicode.IsLetter(r) && !isEastAsian(r) {
			continue
		}
		for _, part := range []string{text[at:], text[:at]} {
			if f, ok := s.names.Find(part); ok {
				return match{f, similar}
			}
		}
	}
	return match{}
}

var (
	ornaments = lazy.Regexp(`^(?:\d{1,2}[.):]? *|[■□●○◆◇▼★☆◎・#@]+|税込|税抜)|[■□●○◆◇▼★☆◎†‡.?:]+$`)
	brackets  = lazy.Regexp(`\([^()]*\)|\[[^\[\]]*\]|【[^【】]*】|<[^<>]*>|〔[^〔〕]*〕|《[^《》]*》`)
	footnote  = lazy.Regexp(`(?is)(\S)\s*(?:[※*].*|必須|任意|[\s,-]+(?:required|optional|e\.g\..*)|\s例[:)].*)$`)
	ending    = lazy.Regexp(`(?i)(?:s|欄|日|[ _]date)$`)
)

// withoutOrnaments reads "1. Code", "★数量" and "Urgent?".
func withoutOrnaments(heading string) []string {
	return changed(heading, ornaments().ReplaceAllString(heading, ""))
}

// withoutRemarks reads "Price (EUR)" and "数量 ※半角". What is in brackets may be the name itself, if it stands alone
// or is in the other language: "【数量】", "品番 (code)".
func withoutRemarks(heading string) []string {
	outside := brackets().ReplaceAllString(heading, " ")
	outside = strings.TrimSpace(footnote().ReplaceAllString(outside, "$1"))
	spellings := changed(heading, outside)
	for _, remark := range brackets().FindAllString(heading, 2) {
		letters := []rune(remark)
		inside := string(letters[1 : len(letters)-1])
		if outside == "" || hasEastAsian(inside) != hasEastAsian(outside) {
			spellings = append(spellings, inside)
		}
	}
	return spellings
}

// eachLanguage reads "数量 Quantity", and "Menge / Quantity" on one line or two. A line that only wraps is not split.
func eachLanguage(heading string) (parts []string) {
	start := 0
	var last rune      // the latest letter
	var between []rune // what has come since
	for at, r := range heading {
		if !unicode.IsLetter(r) {
			between = append(between, r)
			continue
		}
		gap := string(between)
		newScript := gap != "" && isEastAsian(r) != isEastAsian(last)
		newLine := strings.Contains(gap, "\n") && unicode.IsUpper(r)
		if last != 0 && (newScript || newLine || strings.ContainsAny(gap, "/|")) {
			parts = append(parts, strings.TrimRight(heading[start:at], " \r\n/|-・"))
			start = at
		}
		last = r
		between = between[:0]
	}
	if start == 0 {
		return nil
	}
	return append(parts, heading[start:])
}

// withoutUnit reads "Price in EUR" and "単価 円".
func withoutUnit(heading string) []string {
	return changed(heading, unitEnding().ReplaceAllString(heading, ""))
}

// withoutEnding reads "Notes", "備考欄" and "Due date".
func withoutEnding(heading string) []string {
	if stem, ok := strings.CutSuffix(strings.ToLower(heading), "ies"); ok {
		return []string{stem + "y"}
	}
	return changed(heading, ending().ReplaceAllString(heading, ""))
}

func changed(before, after string) []string {
	if before == after || after == "" {
		return nil
	}
	return []string{after}
}

func isEastAsian(r rune) bool { return r >= '\u2e80' && unicode.IsLetter(r) }

func hasEastAsian(text string) bool { return strings.ContainsFunc(text, isEastAsian) }
