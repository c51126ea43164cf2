package layout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/lazy"
	"github.com/mailrun/mailrun/internal/text/wide"
)

// nameAndValue reads the plain form, "name: value".
func (r *reader) nameAndValue(at int) int {
	l, typed, found := r.labelled(r.lines[at])
	switch {
	case !found || typed == "":
		return 0
	case r.inSignature(l.Field, at) && r.given[l.Name]:
		r.passOver(r.place(at), catalog.IsSignature)
		return 1
	case r.inSignature(l.Field, at) && isSentence(typed) && unicode.IsUpper(firstRune(r.words(at))) && untagged(r.words(at)) == r.words(at):
		r.passOver(r.place(at), catalog.IsSignature)
		r.note(catalog.NoteSignature.With(r.place(at).Text, l.Title()))
		return 1
	}
	return r.takeWithRest(l, r.withoutOtherLabel(l.Field, typed), at, "name and value")
}

var otherLabel = lazy.Regexp(`^(.+?)(?:[,;] +|[、，；\t\x{3000}]| {2,}| [/|] )[\s\x{3000}]*\pL[\pL ]{0,24}(?:: |：)`)

// withoutOtherLabel ends a value where a label begins that names no field, as in "month: 2026-04, branch: Osaka".
func (r *reader) withoutOtherLabel(field value.Field, typed string) string {
	if takesProse(field) || !strings.ContainsAny(typed, ":：") {
		return typed
	}
	if parts := otherLabel().FindStringSubmatch(typed); parts != nil && r.fits(field, trim(parts[1])) {
		return trim(parts[1])
	}
	return typed
}

var (
	gap      = lazy.Regexp(`^(?:[ \t\x{3000}\x{a0}]*(?:→|⇒|->|=>|…+|\.{3,}|・{2,}|_{2,}|[;；∶꞉﹕︓])| +[-–—] |[\t\x{3000}]|[ \x{a0}]{2})[\s\x{3000}\x{a0}]*`)
	remarkAt = lazy.Regexp(`^ ?[(（]([^()（）]*)[)）]`)
)

// noColon reads a name and a value with only space, a dash or an arrow between them. After a single space, the words
// may be a sentence that begins with the name, so they must plainly be a value.
func (r *reader) noColon(at int) int {
	l, rest, found := r.cutName(r.words(at))
	if !found || r.inSignature(l.Field, at) {
		return 0
	}
	between := gap().FindString(rest)
	typed := trim(rest[len(between):])
	spaced := value.IsBlank(firstRune(rest))
	// Japanese prose has no spaces, so there one is enough.
	apart := between != "" || spaced && wide.Is(lastRune(strings.TrimSuffix(r.words(at), rest)))
	switch {
	case typed == "":
		return 0
	case r.fits(l.Field, typed) && (apart || spaced || unicode.In(firstRune(rest), unicode.Digit, unicode.Sc)):
		r.take(l, strings.TrimSuffix(typed, "."), at, "no colon")
		return 1
	case apart && l.IsFreeText() && (takesProse(l.Field) || !isSentence(typed)):
		return r.takeWithRest(l, typed, at, "no colon")
	case apart && !isSentence(typed), r.fits(l.Field, strings.Trim(typed, looseMarks)) && !takesProse(l.Field),
		spaced && at < r.closing && isProperName(typed) && l.Type != value.Email && !takesProse(l.Field),
		spaced && l.IsFreeText() && !isSentence(typed) && r.isInList(at, typed):
		r.doubtLine(l.Field, at)
		return 1
	}
	return 0
}

// looseMarks may stand between a name and its value, or around the value, but have other uses too.
const looseMarks = " \u3000-–—/／>＞~～〜,、.#「」『』【】[]\"'"

// isInList reports whether the line above or below gives a value too. Words in lower case may well be prose, so beside
// them that line must have no colon either.
func (r *reader) isInList(at int, typed string) bool {
	for _, line := range [...]string{r.words(max(at-1, 0)), r.words(at + 1)} {
		if _, _, found := r.labelled(line); found && at < r.closing && unicode.IsUpper(firstRune(typed)) && !titleWord().MatchString(typed) {
			return true
		}
		if l, rest, found := r.cutName(line); found && r.fits(l.Field, trim(rest)) && !strings.ContainsAny(rest, ":：=＝") {
			return true
		}
	}
	return false
}

// cutName takes a field's name, and any remark, off the start of a line.
func (r *reader) cutName(line string) (l label, rest string, found bool) {
	line = untagged(value.Unlisted(line))
	l.Field, rest, found = r.cutSpelling(line)
	if !found {
		return label{}, "", false
	}
	if remark := remarkAt().FindStringSubmatch(rest); remark != nil {
		l.remark = remark[1]
		rest = rest[len(remark[0]):]
	}
	return l, strings.TrimLeft(rest, "*"), true
}

var bracketed = lazy.Regexp(`^[<＜〈《≪「(（]([^>＞〉》≫」)）]{1,60})[>＞〉》≫」)）]`)

// cutSpelling also finds a name in brackets, and one that is spaced out to line up with others, as in "金　額".
func (r *reader) cutSpelling(line string) (field value.Field, rest string, found bool) {
	const mostPieces = 5
	for _, s := range r.spellings {
		rest, found = s.cut(line)
		if found {
			return s.field, rest, true
		}
	}
	if parts := bracketed().FindStringSubmatch(line); parts != nil {
		field, found = r.names.Find(parts[1])
		return field, "\t" + line[len(parts[0]):], found
	}
	rest = line
	for range mostPieces {
		after, spacedOut := strings.CutPrefix(rest, string(firstRune(rest)))
		if !spacedOut || !wide.Is(firstRune(rest)) || !value.IsBlank(firstRune(after)) {
			break
		}
		field, found = r.names.Find(line[:len(line)-len(after)])
		if found {
			return field, after, true
		}
		rest = trim(after)
	}
	return value.Field{}, "", false
}

func (r *reader) opensWithName(line string) bool {
	_, _, named := r.cutName(line)
	_, _, labelled := r.labelled(line)
	return named || labelled
}

// titleWord makes capitalised words a job title or a headline, and no name.
var titleWord = lazy.Regexp(`\b(?:Manager|Director|Officer|Lead|Specialist|Representative|Assistant|Services?|Support|Success|Relations|Team|Department` +
	`|Details|Information|Request|Form|Meeting|Visit|Report|Update|List|Unchanged)\b`)

// isProperName recognises a few words of which none is in lower case, such as New York.
func isProperName(text string) bool {
	const mostWords = 5
	words := strings.Fields(text)
	isLower := func(word string) bool { return unicode.IsLower(firstRune(word)) }
	return len(words) <= mostWords && unicode.IsLetter(lastRune(text)) && !slices.ContainsFunc(words, isLower) && !titleWord().MatchString(text)
}

var statementForm = lazy.Regexp(`(?i)^(?: (?:is|should be) (.+?)\.?|は[、 \x{3000}]?(.+?)(?:です|になります|となります|でお願い(?:します|いたします|致します))。?)$`)

// statement reads a whole line that only states a value: "The amount is 5,000." or "金額は5,000円です。".
func (r *reader) statement(at int) int {
	line := r.words(at)
	for _, article := range [...]string{"The ", "the "} {
		line = strings.TrimPrefix(line, article)
	}
	l, rest, found := r.cutName(line)
	if !found {
		return 0
	}
	parts := statementForm().FindStringSubmatch(rest)
	// Only a type can tell that "4月ではなく5月" is no single value.
	if parts == nil || l.IsFreeText() || l.Type == value.Boolean || !r.fits(l.Field, parts[1]+parts[2]) {
		return 0
	}
	r.take(l, parts[1]+parts[2], at, "statement")
	return 1
}

var box = lazy.Regexp(`^(?:[-*・] ?)?(?:(☑|☒|✅|✓|✔|\[[xX✓✔]\])|☐|\[ \])\x{fe0f}?[ \t\x{3000}]*(.+)$`)

// tickBox reads "☑ urgent" and "[ ] urgent".
func (r *reader) tickBox(at int) int {
	if !strings.ContainsAny(r.lines[at], "☑☒✅✓✔☐[") {
		return 0
	}
	parts := box().FindStringSubmatch(r.words(at))
	if parts == nil {
		return 0
	}
	l, found := r.label(parts[2])
	if !found || l.Type != value.Boolean {
		return 0
	}
	answer := "no"
	if parts[1] != "" {
		answer = "yes"
	}
	r.take(l, answer, at, "tick box")
	return 1
}
