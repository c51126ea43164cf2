package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/clip"
	"github.com/mailrun/mailrun/internal/text/lazy"
	"github.com/mailrun/mailrun/internal/text/wide"
)

// spelling is one way to write a field's name, in lower case.
type spelling struct {
	text  string
	field value.Field
}

// spellingsOf lists the longest first, so that "due date" is found before "due".
func spellingsOf(fields []value.Field) []spelling {
	var all []spelling
	for _, field := range fields {
		for _, name := range field.Spellings() {
			name = strings.ToLower(name)
			all = append(all, spelling{name, field})
			if spaced := strings.ReplaceAll(name, "_", " "); spaced != name {
				all = append(all, spelling{spaced, field})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b spelling) int { return cmp.Compare(len(b.text), len(a.text)) })
	return all
}

// cut takes the spelling off the start of text, if it stands there as a whole word.
func (s spelling) cut(text string) (rest string, found bool) {
	if len(text) < len(s.text) || !strings.EqualFold(text[:len(s.text)], s.text) {
		return "", false
	}
	rest = text[len(s.text):]
	return rest, !joinsWords(lastRune(s.text), firstRune(rest)) || strings.HasPrefix(rest, "__")
}

// joinsWords reports whether two characters side by side are in one word. Japanese does not show where words end.
func joinsWords(a, b rune) bool {
	inWord := func(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_') && !wide.Is(r) }
	return inWord(a) && inWord(b)
}

// each calls found with the words before and after every place where the spelling stands in text, until that is true.
func (s spelling) each(text string, found func(before, after string) bool) bool {
	const context = 80
	lower := strings.ToLower(text)
	if len(lower) != len(text) {
		text = lower
	}
	for from := 0; s.text != ""; {
		at := strings.Index(lower[from:], s.text)
		if at < 0 {
			break
		}
		at += from
		from = at + len(s.text)
		before := lower[max(at-context, 0):at]
		after := clip.Prefix(text[from:], context)
		if !joinsWords(lastRune(before), firstRune(s.text)) && found(before, after) {
			return true
		}
	}
	return false
}

var idiom = lazy.Regexp(`(?:please|kindly|important|side|take|to|quick|nb|credit|debit|delivery|release) $`)

// longerLabel asks about a label that has a field's name among other words, such as "Total amount" or "ご請求金額".
func (r *reader) longerLabel(at int) int {
	name, typed := value.SplitLine(r.lines[at])
	if name == "" {
		name, typed, _ = strings.Cut(r.words(at), "\t")
		typed, _, _ = strings.Cut(typed, "\t")
	} else if below := at + 1; typed == "" && !r.endsValue(below) {
		typed = r.words(below)
	}
	if r.doubtLongerLabel(name, typed, at) {
		return 1
	}
	return 0
}

func (r *reader) doubtLongerLabel(name, typed string, at int) bool {
	const mostColumns, mostSpaces = 30, 3
	if typed == "" || len(name) > maxLabel {
		return false
	}
	isLong := wide.Columns(name) > mostColumns || strings.Count(trim(name), " ") > mostSpaces
	name = norm.NFKC.String(name)
	for _, s := range r.spellings {
		if !s.isIn(name) || r.inSignature(s.field, at) {
			continue
		}
		if isLong && (takesProse(s.field) || !r.fits(s.field, typed)) { // It may be a sentence with a colon in it.
			continue
		}
		if r.fits(s.field, typed) || s.field.IsFreeText() && at < r.closing && (takesProse(s.field) || !isSentence(typed) && !unicode.IsLower(firstRune(typed))) {
			r.doubtLine(s.field, at)
			return true
		}
	}
	return false
}

// isIn reports whether the words of a label may mean the field, and not another thing of that name.
func (s spelling) isIn(label string) bool {
	named := s.each(label, func(before, after string) bool {
		after = strings.TrimPrefix(after, "s")
		return !joinsWords(lastRune(s.text), firstRune(after)) && !idiom().MatchString(before) && !someOther().MatchString(before)
	})
	return named && !isLittleWord(s.text) && !otherValue().MatchString(strings.ToLower(label))
}

// isLittleWord recognises a name that most sentences hold anyway.
func isLittleWord(name string) bool {
	return len(name) == 1 || slices.Contains([]string{"to", "from", "for", "by", "on", "at", "in", "no", "of"}, name)
}

var (
	someOther  = lazy.Regexp(`(?:\b(?:this|that|last|next|previous|each|every|per|a|one|same|save the) |(?:前回|先月|前月|昨年)の?)$`)
	connector  = lazy.Regexp(`^(?: ?[:=] ?| (?:is|was|are|of|will be|should be|to|on|by) | ?[はがを][、 ]?)`)
	amountNext = lazy.Regexp(`(?i)^(?:about |around |約|税込|税抜)?(?:[\p{Sc}\\]|usd|eur|jpy)? ?-?\d`)
	dateNext   = lazy.Regexp(`(?i)^(?:\d{1,4}[-/.年月]\d|令和|r\d|(?:the )?\d{1,2}(?:st|nd|rd|th)? (?:of )?` + route.MonthName + `\b|` + route.MonthName + ` \d)`)
	codeNext   = lazy.Regexp(`^(?:[A-Za-z#]*-?\d{3}|[A-Z]+-?\d|\d+[-/年月]|(?:Jan|Febr)uary|March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber)`)
	nameNext   = lazy.Regexp(`^(?:\d|\p{Lu}\pL|[\p{Han}\p{Katakana}ー]{1,10}(?:です|でお願い|になります))`)
	elsewhere  = lazy.Regexp(`^(?:以下|下記|上記|添付|別紙|別途|不要|未定|同様|空欄)`)
)

// mention asks about a sentence that has a field's name with something like a value beside it: "Please run it for
// month 2026-04". A name alone is prose: "Nothing is urgent this month".
func (r *reader) mention(at int) int {
	if r.isSmallPrint(at) {
		return 1
	}
	line := r.words(at)
	if next := firstWord(r.words(at + 1)); !r.names.AnyIn(next) && !r.endsValue(at+1) { // A wrap may part the name from its value.
		line += joint(line, next) + next
	}
	r.doubtMentions(line, at)
	return 1
}

func (r *reader) doubtMentions(text string, at int) {
	text = norm.NFKC.String(text)
	for _, s := range r.spellings {
		if !r.hasDoubtsEnough(s.field) && r.mentions(text, s) && !r.inSignature(s.field, at) {
			r.doubtLine(s.field, at)
		}
	}
}

// askAboutMixture asks about a code or a month that goes on to mention another field, as in "month: 2026-04 (yen 5000)".
// The two cannot be told apart for certain.
func (r *reader) askAboutMixture(field value.Field, typed string, at int) {
	if !field.IsFreeText() || takesProse(field) || len(typed) > maxLabel || !r.names.AnyIn(typed) || strings.Contains(typed, "://") {
		return
	}
	typed = norm.NFKC.String(typed)
	for _, s := range r.spellings {
		if s.field.Name != field.Name && looksLikeValue(firstWord(typed)) && r.mentions(typed, s) {
			r.ask(field, catalog.LineUnclear.With(r.place(at).Text))
			r.doubtLine(s.field, at)
		}
	}
}

func (r *reader) mentions(text string, s spelling) bool {
	return s.each(text, func(before, after string) bool {
		if joinsWords(lastRune(s.text), firstRune(after)) || !r.standsByValue(s, before, after) {
			return false
		}
		return !someOther().MatchString(before) || strings.HasSuffix(before, "make that ")
	})
}

func (r *reader) standsByValue(s spelling, before, after string) bool {
	link := connector().FindString(after)
	next := trim(after[len(link):])
	stated := strings.ContainsAny(link, ":=は") || link == " is "
	switch {
	case link == "" && !strings.HasPrefix(after, " ") && !wide.Is(lastRune(s.text)):
		return s.field.IsNumeric() && endsInNumber(before)
	case s.field.IsNumeric(): // The name may be the unit, as in "5,000 yen".
		return !isLittleWord(s.text) && (amountNext().MatchString(next) || endsInNumber(before) && !isTimeSpan(before, after))
	case s.field.Type == value.Date:
		return dateNext().MatchString(next)
	case s.field.Type == value.Boolean:
		return strings.ContainsAny(link, ":=") && r.fits(s.field, firstWord(next))
	case !s.field.IsFreeText():
		return r.fits(s.field, firstWord(next)) && (stated || !isLittleWord(s.text))
	case takesProse(s.field) || isLittleWord(s.text):
		return false
	case link == "" && unicode.In(lastRune(before), unicode.Han, unicode.Katakana): // the end of a longer word, as in 大阪支店
		return false
	}
	return codeNext().MatchString(next) || stated && nameNext().MatchString(next) && !elsewhere().MatchString(next)
}

var spanOpening = lazy.Regexp(`\b(?:within|takes?|took|last|past|every|after) (?:about |up to )?[\d-]+ $`)

// isTimeSpan knows a number before a name that only tells of time passing: "within 30 days", "3 days ago".
func isTimeSpan(before, after string) bool {
	return spanOpening().MatchString(before) || strings.HasPrefix(after, " ago")
}

func endsInNumber(text string) bool { return unicode.IsDigit(lastRune(strings.TrimSuffix(text, " "))) }
