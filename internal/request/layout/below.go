package layout

import (
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

const ruleBelow = "value below"

// valueBelow reads a label that has its line to itself, with the value under it. The label may also be a line of a
// form that was left empty, with the rest of the mail under it.
func (r *reader) valueBelow(at int) int {
	l, found := r.label(r.lines[at])
	if !found {
		return 0
	}
	below := r.nextWords(at + 1)
	for isHint(r.words(below)) || isDivider(r.words(below)) && below == at+1 {
		below = r.nextWords(below + 1)
	}
	typed := r.words(below)
	if r.endsValue(below) || r.inSignature(l.Field, at) {
		if l.Type == value.Boolean && r.isBare(at) && at < r.closing {
			r.doubtLine(l.Field, at) // "Urgent", all alone
		}
		if l.remark != "" && r.isBare(at) && r.fits(l.Field, l.remark) {
			r.doubtLine(l.Field, at) // The value may be in the brackets.
		}
		return 1
	}
	adjacent := r.words(below-1) != "" || r.isDoubleSpaced(at)
	typed = withoutLead(l.Field, typed)
	switch {
	case takesProse(l.Field) && adjacent:
		return r.takeParagraph(l, at, below)
	case r.fits(l.Field, typed), (adjacent || r.writesBelow()) && !isSentence(typed) && !r.isBare(at):
		end := below + r.takeWithRest(l, typed, below, ruleBelow)
		if r.mayBeMoreOf(l.Field, typed, end) {
			r.ask(l.Field, catalog.SeveralBelow.With(r.place(at).Text))
		}
		return end - at
	case l.IsFreeText() || hasDigit(typed) || adjacent && !isSentence(typed):
		r.doubt(l.Field, at, catalog.BelowUnclear.With(r.place(at).Text, r.place(below).Text))
	}
	return 1
}

var answerMark = lazy.Regexp(`^(?:[・•●:：]|[*＊] |A\d{0,2}[.:] )[\s\x{3000}]*`)

// withoutLead takes the bullet, colon or arrow off a value that has its line to itself.
func withoutLead(field value.Field, typed string) string {
	return withoutArrow(field, typed[len(answerMark().FindString(typed)):])
}

// mayBeMoreOf reports whether the line under a value may be a second one, or the rest of an address or a list.
func (r *reader) mayBeMoreOf(field value.Field, typed string, at int) bool {
	line := r.words(at)
	if r.endsValue(at) || isHint(line) {
		return false
	}
	return r.fits(field, value.Unlisted(line)) || field.IsFreeText() && !looksLikeValue(typed) && !isSentence(line)
}

// writesBelow reports whether the value before this one stood below its label too.
func (r *reader) writesBelow() bool {
	return len(r.Values) > 0 && r.Values[len(r.Values)-1].Rule == ruleBelow
}

// takeParagraph takes the lines from first to the next blank one. Those that no mail program wrapped stay apart.
func (r *reader) takeParagraph(l label, at, first int) int {
	var text strings.Builder
	text.WriteString(r.words(first))
	end := first + 1
	for ; !r.endsValue(end); end++ {
		if wasWrapped(r.lines[end-1], r.words(end)) {
			text.WriteString(joint(r.words(end-1), r.words(end)))
		} else {
			text.WriteString("\n")
		}
		text.WriteString(r.words(end))
	}
	r.take(l, text.String(), first, ruleBelow)
	r.accountForParagraph(l.Field, r.nextWords(end))
	return end - at
}

// accountForParagraph tells of a further paragraph that stands between a text and the next field's label.
func (r *reader) accountForParagraph(field value.Field, first int) {
	if r.endsValue(first) {
		return
	}
	end := first + 1
	for !r.endsValue(end) {
		end++
	}
	if _, found := r.givenBy(r.words(r.nextWords(end))); found && end < r.closing {
		r.leaveOutOf(field, first)
	}
}

// isBare reports whether a label has no colon, bullet or bracket to mark it as one.
func (r *reader) isBare(at int) bool {
	line := r.words(at)
	return value.Unlisted(line) == line && unwrap(line) == line && !strings.ContainsAny(line, ":：=＝")
}

// isDoubleSpaced reports whether every line around at has a blank one after it, as Outlook's plain text does.
func (r *reader) isDoubleSpaced(at int) bool {
	const reach = 8
	wider := false // Without a wider gap somewhere, the blank lines may be the sender's own.
	for i := max(at-reach, 0); i < min(at+reach, len(r.lines)-2); i++ {
		if r.words(i) != "" && r.words(i+1) != "" {
			return false
		}
		wider = wider || r.words(i) == "" && r.words(i+1) == ""
	}
	return wider && r.words(at+2) != ""
}

var hint = lazy.Regexp(`(?i)^(?:[(（].*[)）]$|[※#]|[(（]?(?:e\.g\.|ex\.|example:|(?:記入|入力)?例[:：)）]))`)

// isHint recognises a form's advice on what to write.
func isHint(text string) bool {
	return hint().MatchString(text) && !accountantsMinus().MatchString(text)
}

var accountantsMinus = lazy.Regexp(`^(?:\([\d.,]+\)|#\d\S*)$`)

// endsValue reports whether a line can be no part of a value above it.
func (r *reader) endsValue(at int) bool {
	line := r.words(at)
	return line == "" || strings.HasPrefix(line, ">") || isDivider(line) || r.isLabelLine(at) || isGreeting(line) || r.isSender(line)
}

var anyLabel = lazy.Regexp(`^(?:[^\s:：]+(?: [^\s:：]+){0,3} ?(?:：|:(?:$|[^/\d]))|[^\s\d:：]+:\d|\w+ ?=|[■◆●▼【]|[^\t]+\t)`)

// isLabelLine reports whether a line begins with a label, whether or not that names a field.
func (r *reader) isLabelLine(at int) bool {
	line := r.words(at)
	if anyLabel().MatchString(line) || box().MatchString(line) {
		return true
	}
	_, found := r.givenBy(line)
	return found
}

// flattenedTable asks about a table that came with each cell on a line of its own, headings first. Its empty cells
// have left no trace, so nothing says which value is whose.
func (r *reader) flattenedTable(at int) int {
	var headings []label
	end := at
	for end < len(r.lines) && r.isBare(end) && len(headings) <= len(r.Fields) {
		l, found := r.label(r.lines[end])
		if !found {
			break
		}
		headings = append(headings, l)
		end = r.nextWords(end + 1)
	}
	if len(headings) < 2 || r.endsValue(end) {
		return 0
	}
	for _, l := range headings {
		r.doubt(l.Field, at, catalog.TableUnclear.With(r.place(at).Text))
	}
	return end - at
}
