package layout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/clip"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// A rule reads one habit. It is given the index of a line that has words, and returns how many lines it has dealt
// with from there, or 0 if the habit is not there.
type rule func(r *reader, at int) (lines int)

// rules are tried in this order on each line.
func rules() [15]rule {
	return [...]rule{
		(*reader).disclaimer,
		(*reader).businessCard,
		(*reader).table,
		(*reader).tickBox,
		(*reader).severalOnALine,
		(*reader).nameAndValue,
		(*reader).flattenedTable,
		(*reader).valueBelow,
		(*reader).noColon,
		(*reader).statement,
		(*reader).longerLabel,
		(*reader).namesAlone,
		(*reader).gluedValue,
		(*reader).askedAbove,
		(*reader).mention,
	}
}

// reader reads one text.
type reader struct {
	Form
	Reading
	names     value.Names
	spellings []spelling
	lines     []string
	closing   int             // the index of the greeting that the signature follows, or len(lines)
	given     map[string]bool // by field name
	doubts    []doubt
	doubted   map[string]int // how many of them each field has
}

// doubt is a question that is asked only if its field gets no value from anywhere else.
type doubt struct {
	field value.Field
	at    int
	why   catalog.Text
}

// Text reads the values in words that are the sender's own.
func (f Form) Text(text string) Reading {
	if len(f.Fields) == 0 || text == "" {
		return Reading{}
	}
	r := &reader{Form: f, names: value.Index(f.Fields), spellings: spellingsOf(f.Fields), given: map[string]bool{}, doubted: map[string]int{}}
	r.lines = strings.Split(lineEnds.Replace(text), "\n")
	r.closing = r.findClosing()
	for _, pair := range f.Known {
		if field, found := r.names.Find(pair.Name); found {
			r.given[field.Name] = true
		}
	}
	for at := 0; at < len(r.lines); {
		at += r.readLine(at)
	}
	r.settleDoubts()
	return r.Reading
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n")

func (r *reader) readLine(at int) (lines int) {
	if r.words(at) == "" || strings.HasPrefix(r.words(at), ">") {
		return 1
	}
	// Most lines name no field. One that may be the header of a table is looked at even so.
	if !r.names.AnyIn(r.lines[at]) && !strings.ContainsAny(r.lines[at], "\t"+barMarks) {
		return 1
	}
	if r.isOwnHint(r.words(at)) {
		return 1
	}
	for _, try := range rules() {
		lines = try(r, at)
		if lines > 0 {
			return lines
		}
	}
	return 1
}

var hintLine = lazy.Regexp(`(?: \((?:required|optional)\) - |（(?:必須|任意)）… )(.+)$`)

// isOwnHint knows the lines under the form in a notice, which people copy along with it.
func (r *reader) isOwnHint(line string) bool {
	parts := hintLine().FindStringSubmatch(line)
	return parts != nil && slices.ContainsFunc(r.Fields, func(field value.Field) bool {
		hint := field.Hint()
		return parts[1] == cmp.Or(hint.EN, "text") || parts[1] == cmp.Or(hint.JA, "文字列")
	})
}

// words returns a line without the space around it, and "" past the end.
func (r *reader) words(at int) string {
	if at >= len(r.lines) {
		return ""
	}
	return trim(r.lines[at])
}

// nextWords returns the index of the first line with words from at on, or len(r.lines).
func (r *reader) nextWords(at int) int {
	for at < len(r.lines) && r.words(at) == "" {
		at++
	}
	return min(at, len(r.lines))
}

func (r *reader) place(at int) Place { return Place{Line: at + 1, Text: excerpt(r.lines[at])} }

func excerpt(line string) string {
	const most = 80
	return clip.Line(line, most)
}

// take gives a field a value, unless a remark on its label puts that in doubt.
func (r *reader) take(l label, typed string, at int, rule string) {
	if l.remark != "" && !keepsMeaning(l.Field, l.remark) {
		r.doubt(l.Field, at, catalog.RemarkUnclear.With(r.place(at).Text, excerpt(l.remark)))
		return
	}
	if l.IsNumeric() && strings.HasPrefix(typed, "- ") && !strings.Contains(r.words(at), " - ") {
		r.doubtLine(l.Field, at) // The dash may be a minus, a bullet, or the end of ":-".
		return
	}
	r.given[l.Name] = true
	r.askAboutMixture(l.Field, typed, at)
	r.Values = append(r.Values, Value{value.Pair{Name: l.Name, Value: r.tidy(l.Field, typed)}, r.place(at), rule})
}

func (r *reader) doubt(field value.Field, at int, why catalog.Text) {
	if !r.hasDoubtsEnough(field) {
		r.doubts = append(r.doubts, doubt{field, at, why})
		r.doubted[field.Name]++
	}
}

func (r *reader) hasDoubtsEnough(field value.Field) bool {
	const mostForAField = 5
	return r.doubted[field.Name] == mostForAField
}

// doubtLine is a doubt that has no more to say than which line raised it.
func (r *reader) doubtLine(field value.Field, at int) {
	if !r.hasDoubtsEnough(field) {
		r.doubt(field, at, catalog.LineUnclear.With(r.place(at).Text))
	}
}

// secondThought marks a sentence that may overrule a value which the mail gives plainly.
var secondThought = lazy.Regexp(`(?i)\b(?:make (?:that|it)|actually|correction|instead|i meant)\b|訂正|正しくは|ではなく`)

func (r *reader) overrules(d doubt) bool {
	isAbove := func(v Value) bool { return v.Name == d.field.Name && v.Line <= d.at }
	return secondThought().MatchString(r.words(d.at)) && slices.ContainsFunc(r.Values, isAbove)
}

func (r *reader) settleDoubts() {
	for _, d := range r.doubts {
		switch {
		case slices.ContainsFunc(r.Values, func(v Value) bool { return v.Line == d.at+1 && v.Name == d.field.Name }):
		case !r.given[d.field.Name], r.overrules(d):
			r.ask(d.field, d.why)
		default:
			r.passOver(r.place(d.at), catalog.GivenElsewhere.With(d.field.Title()))
		}
	}
}

// parses reports whether typed would be accepted for the field.
func (r *reader) parses(field value.Field, typed string) bool {
	_, err := field.Parse(typed, r.Locale)
	return err == nil
}

// fits reports whether typed is plainly a value of the field, and not prose. Any words are a text, so a text must look
// like a code, a number or a month.
func (r *reader) fits(field value.Field, typed string) bool {
	if field.IsFreeText() {
		return looksLikeValue(typed)
	}
	typed = r.tidy(field, typed)
	return typed != "" && r.parses(field, typed)
}
