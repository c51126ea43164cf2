package parse

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// A habit is one way in which mail programs begin an earlier mail. It returns how many of lines that beginning
// takes, or 0. If it is not certain, a person could have typed it, and only a quotation after it shows that it is one.
//
// New habits belong here and not in history.go, whose rules are part of every job's id: see [Mail.Identity].
// A habit is tried only on a line that passes [mayOpen].
type habit func(lines, above []line) (size int, certain bool)

func habits() [6]habit {
	return [...]habit{titledSeparator, attributionInAnyLanguage, headerInAnyLanguage, notesHeader, oldNotesHeader, headerBelowOutlookRule}
}

// longestOpening is the most bytes in a line that begins history.
const longestOpening = 2000

// markHistory returns lines with the history that the habits find marked as quoted.
func markHistory(lines []line) []line {
	marked := lines
	isCopy := false
	for i := 0; i < len(marked); i++ {
		size, certain := firstHabit(marked[i:], marked[:i])
		if size > 0 && !isCopy {
			marked = slices.Clone(lines)
			isCopy = true
		}
		switch {
		case size > 0 && nextWords(marked[i+size:]).kind == quoted:
			markQuoted(marked[i : i+size])
		case size > 0 && certain:
			markQuoted(marked[len(trimRule(marked[:i])):])
			return marked
		default:
			size, certain = introduction(marked[i:])
			if certain && nextWords(marked[i+size:]).kind != quoted ||
				startsHeaderBlock(marked[i:], marked[:i], headerField) {
				return marked // All that follows is history already.
			}
			i += max(size-1, 0)
		}
	}
	return marked
}

func firstHabit(lines, above []line) (size int, certain bool) {
	if lines[0].kind != written || len(lines[0].text) > longestOpening || !strings.ContainsFunc(lines[0].text, mayOpen) {
		return 0, false
	}
	for _, begins := range habits() {
		if size, certain := begins(lines, above); size > 0 {
			return size, certain
		}
	}
	return 0, false
}

// mayOpen reports whether a character is one by which some habit knows its first line. Most prose has none.
func mayOpen(r rune) bool {
	switch r {
	case ':', '：', '@', '/', '-', '_', '=', '—', '─':
		return true
	}
	return '0' <= r && r <= '9'
}

func markQuoted(lines []line) {
	for i := range lines {
		lines[i].unmarked = true
	}
	quoteAll(lines)
}

// openingSize returns how many of lines are a separator or an attribution.
func openingSize(lines []line) int {
	for _, begins := range []habit{titledSeparator, attributionInAnyLanguage, oldNotesHeader} {
		if size, _ := begins(lines, nil); size > 0 {
			return size
		}
	}
	size, _ := introduction(lines)
	return size
}

// titledSeparator recognises "----- Messaggio inoltrato -----" and Apple Mail's "Vidarebefordrat mejl:". The title
// must say that something is forwarded or original, and a header must follow, since people title their own parts too.
func titledSeparator(lines, _ []line) (size int, certain bool) {
	const longestTitle = 200
	text := lines[0].words()
	dashed := hasAnyPrefix(text, "---", "___", "===", "——", "──")
	if !dashed && !hasAnySuffix(text, ":", "：") || len(text) > longestTitle || !saysForwarded(text) && !saysOriginal(text) {
		return 0, false
	}
	next := nextWords(lines[1:])
	if next.kind == quoted {
		next = newLine(strings.TrimLeft(next.words(), ">＞ "))
	}
	name, value := anyHeaderField(next)
	if name == "" || !dashed && !strings.Contains(value, "@") {
		return 0, false
	}
	return 1, true
}

// attributionInAnyLanguage recognises "Den 2 mars 2026 09:00 skrev Ken <ken@example.com>:", on up to three lines.
func attributionInAnyLanguage(lines, _ []line) (size int, certain bool) {
	const mostLines = 3
	if !strings.ContainsAny(lines[0].text, "0123456789@") && !hasAnySuffix(lines[0].words(), ":", "：") {
		return 0, false
	}
	text := ""
	for size = 1; size <= min(len(lines), mostLines) && lines[size-1].kind == written; size++ {
		words := lines[size-1].words()
		if _, isParameter := parameterName(strings.TrimRight(words, ":：")); isParameter || words == "" || len(words) > longestOpening {
			break
		}
		text += words + " "
		if hasAnySuffix(words, ":", "：") {
			addressed := strings.Contains(text, "@")
			dated := hasYear(text)
			wrote := saysWroteInAnyLanguage(text)
			if count(addressed, dated, wrote) < 2 {
				break
			}
			byProgram := wrote && containsAny(text, "<", "(", "[", "/") || bareAttribution().MatchString(text)
			return size, byProgram && dated && clock().MatchString(text)
		}
		if !hasAnySuffix(words, "<", ">") || !hasYear(text) { // where programs wrap one
			break
		}
	}
	return 0, false
}

var (
	clock = lazy.Regexp(`\d[:.h]\d\d`)
	// bareAttribution is Gmail's in the languages where it has no verb: a short weekday, the date, and the sender.
	bareAttribution = lazy.Regexp(`^\pL{1,3}\.?, \d.*@\S+>: $`)
	// framedAttribution is Zoho's "---- On …, Ken wrote ----", or GroupWise's ">>> Ken <…> 5/1/2026 9:00 AM >>>".
	framedAttribution = lazy.Regexp(`^-{3,} ?(.+@.+) wrote ?-{3,}$|^>>> ([^>].*\d:\d\d.*) >>>$`)
)

// respellAttributions gives an attribution that stands in a frame the usual form.
func respellAttributions(lines []line) []line {
	for i, l := range lines {
		if words := l.words(); len(words) <= longestOpening && hasAnySuffix(words, "---", ">>>") && hasYear(words) && hasClock(words) {
			if parts := framedAttribution().FindStringSubmatch(words); parts != nil && (l.kind == written || !l.unmarked) {
				return slices.Concat(lines[:i], []line{newLine(parts[1] + parts[2] + " wrote:")}, lines[i+1:])
			}
		}
	}
	return lines
}

// headerInAnyLanguage recognises Outlook's "Från:", "Skickat:", "Till:" and "Ämne:", by the marks that
// [startsHeaderBlock] counts. The subject or the date may also come first, if the date is written as only programs do.
func headerInAnyLanguage(lines, above []line) (size int, certain bool) {
	name, _ := anyHeaderField(lines[0])
	if name == "from" && startsHeaderBlock(lines, above, anyHeaderField) {
		return 1, true
	}
	if name != "from" && name != "subject" && name != "date" && name != "sent" {
		return 0, false
	}
	fields := fieldsAt(lines)
	date := fields["date"] + fields["sent"]
	byProgram := zone().MatchString(date) && strings.Contains(fields["from"], "@") || hasAddress(fields["from"]) && (name == "from" || name == "sent")
	if byProgram && strings.Contains(fields["to"], "@") && fields["subject"] != "" && hasYear(date) && clock().MatchString(date) {
		return 1, true
	}
	return 0, false
}

var zone = lazy.Regexp(`:\d\d [-+]\d{4}`)

// notesHeader recognises the header of HCL Notes, whose people have names such as Ken Ito/Sales/Example.
func notesHeader(lines, _ []line) (size int, certain bool) {
	if name, value := anyHeaderField(lines[0]); name != "from" || !containsAny(value, "/", "@") {
		return 0, false
	}
	fields := fieldsAt(lines)
	date := fields["date"] + fields["sent"]
	if containsAny(fields["to"], "/", "@") && strings.Contains(fields["from"]+fields["to"], "/") && fields["subject"] != "" &&
		hasClock(date) && hasYear(date) {
		return 1, true
	}
	return 0, false
}

// oldNotesHeader recognises the header of Lotus Notes, in which each label and each value has a line of its own.
func oldNotesHeader(lines, _ []line) (size int, certain bool) {
	const longestBlock = 20
	if !containsAny(lines[0].text, "/", "@") || len(lines) < 2 || !hasYear(lines[1].text) || !hasClock(lines[1].text) {
		return 0, false
	}
	addressed := false
	for i, l := range lines[:min(len(lines), longestBlock)] {
		switch l.words() {
		case "To", "宛先":
			addressed = true
		case "Subject", "件名":
			if addressed {
				return min(i+2, len(lines)), true
			}
		}
	}
	return 0, false
}

// headerBelowOutlookRule recognises Outlook's header in a language that is not listed, by its shape: the rule of
// 32 underscores, a name and address, a date and time, and two more fields.
func headerBelowOutlookRule(lines, _ []line) (size int, certain bool) {
	const (
		underscores = "________________________________"
		fields      = 4
	)
	if lines[0].words() != underscores || len(lines) <= fields {
		return 0, false
	}
	for _, l := range lines[1 : 1+fields] {
		if _, isField := parameterName(l.words()); !isField {
			return 0, false
		}
	}
	if hasAddress(lines[1].text) && hasYear(lines[2].text) && clock().MatchString(lines[2].text) && strings.Contains(lines[3].text, "@") {
		return 1, true
	}
	return 0, false
}

// fieldsAt returns the header fields that lines begin with.
func fieldsAt(lines []line) map[string]string {
	const longestBlock = 12
	fields := map[string]string{}
	for _, l := range lines[:min(len(lines), longestBlock)] {
		name, value := anyHeaderField(l)
		if name == "" && l.hasWords() || fields[name] != "" && name != "other" {
			break
		}
		fields[name] = value
	}
	return fields
}

// Yahoo and some phones make their plain text without line ends around a separator or an attribution.
var (
	gluedSeparator   = lazy.Regexp(`-{4,} ?[^-\s][^-]{3,60}-{4,}`)
	gluedAttribution = lazy.Regexp(`On (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*, [^<>]{10,150}<[^<> ]+@[^<> ]+> ?wrote:`)
)

// splitGlued gives a separator or an attribution a line of its own.
func splitGlued(lines []line) []line {
	for i, l := range lines {
		if from, to := findGlued(l); to > 0 {
			pieces := []line{newLine(l.text[:from]), newLine(l.text[from:to]), newLine(l.text[to:])}
			return slices.Concat(lines[:i], pieces, lines[i+1:])
		}
	}
	return lines
}

// gluedSubject finds the subject in the rest of a From line into which the whole header has run. It is the last field.
func gluedSubject(rest string) (subject string, glued bool) {
	const longestLabel = 24
	if len(rest) > longestOpening {
		return "", false
	}
	for colon := strings.LastIndexByte(rest, ':'); colon > 0; colon = strings.LastIndexByte(rest[:colon], ':') {
		for start := max(colon-longestLabel, 0); start < colon; start++ {
			if name, value := anyHeaderField(line{text: rest[start:]}); name == "subject" {
				return value, true
			}
		}
	}
	return "", false
}

func findGlued(l line) (from, to int) {
	if l.kind != written || !strings.Contains(l.text, "@") {
		return 0, 0
	}
	if strings.Contains(l.text, "----") {
		if at := gluedSeparator().FindStringIndex(l.text); at != nil {
			name, _ := anyHeaderField(newLine(l.text[at[1]:]))
			if title := l.text[at[0]:at[1]]; name != "" && (saysForwarded(title) || saysOriginal(title)) {
				return at[0], at[1]
			}
		}
	}
	if strings.Contains(l.text, "wrote:") {
		if at := gluedAttribution().FindStringIndex(l.text); at != nil && hasClock(l.text[at[0]:at[1]]) && l.text[at[0]:at[1]] != l.words() {
			return at[0], at[1]
		}
	}
	return 0, 0
}
