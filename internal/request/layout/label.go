package layout

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// maxLabel is the most bytes in a label, with its remark.
const maxLabel = 300

// label is a field as a line or a cell names it.
type label struct {
	value.Field
	remark string // what stood in brackets beside the name
}

var (
	remarked   = lazy.Regexp(`^(.+?)[\s\x{3000}]*(?:[(（\[［<＜〈【](.*)[)）\]］>＞〉】]|※(.+))[\s\x{3000}*]*$`)
	tagged     = lazy.Regexp(`(?i)^(?:[(（\[［【](?:必須|任意|required|optional)[)）\]］】]|p\.?s\.?[:\s]|追伸[:：]?|done[,.!]|完了(?:しました|です)?[、。])[\s\x{3000}]*`)
	remarkHead = lazy.Regexp(`^[(（]([^()（）]*)[)）][\s\x{3000}:：]*`)
)

// label finds the field that text names, with or without a bullet, brackets, a colon or a remark.
func (r *reader) label(text string) (label, bool) {
	if len(text) > maxLabel {
		return label{}, false
	}
	text = unwrap(strings.TrimRight(untagged(value.Unlisted(text)), " \t\u3000:：?？"))
	if text == "" {
		return label{}, false
	}
	if field, found := r.names.Find(text); found {
		return label{Field: field}, true
	}
	if !strings.ContainsAny(text, "(（[［<＜〈【※/／") {
		return r.labelWithTax(text)
	}
	if parts := remarked().FindStringSubmatch(text); parts != nil {
		field, found := r.names.Find(unwrap(parts[1]))
		return label{field, trim(parts[2] + parts[3])}, found
	}
	return r.labelInTwoLanguages(text)
}

// labelWithTax reads "Amount incl. tax" and "税込金額".
func (r *reader) labelWithTax(text string) (label, bool) {
	if !strings.Contains(text, "税") && !strings.Contains(text, " ") {
		return label{}, false
	}
	for _, bare := range [...]string{withoutTaxRemark(text), strings.TrimPrefix(text, "税込"), strings.TrimPrefix(text, "税抜")} {
		if bare == text {
			continue
		}
		if field, found := r.names.Find(bare); found && field.IsNumeric() {
			return label{Field: field}, true
		}
	}
	return label{}, false
}

// labelInTwoLanguages reads "金額 / Amount". The other half must name the same field, or be in another script.
func (r *reader) labelInTwoLanguages(text string) (label, bool) {
	first, second, _ := strings.Cut(strings.ReplaceAll(text, "／", "/"), "/")
	a, foundA := r.names.Find(first)
	b, foundB := r.names.Find(second)
	switch {
	case foundA && foundB:
		return label{Field: a}, a.Name == b.Name
	case hasWide(first) == hasWide(second) || hasDigit(text):
		return label{}, false
	case foundA:
		return label{Field: a}, true
	}
	return label{Field: b}, foundB
}

// untagged drops a "【必須】", a "P.S." or a task's "Done." from the start of a line.
func untagged(text string) string {
	return text[len(tagged().FindString(text)):]
}

// unwrap takes off the brackets or ornaments around a whole heading.
func unwrap(text string) string {
	text = strings.Trim(text, " \u3000#■□●○◆◇★☆=＝")
	for _, pair := range [...][2]string{{"【", "】"}, {"[", "]"}, {"［", "］"}, {"<", ">"}, {"＜", "＞"}, {"〈", "〉"}, {"《", "》"}, {"「", "」"}, {"≪", "≫"}} {
		if inside, found := strings.CutPrefix(text, pair[0]); found && strings.Index(inside, pair[1]) == len(inside)-len(pair[1]) {
			return strings.TrimSuffix(inside, pair[1])
		}
	}
	return text
}

// labelled cuts a line of the shape "name: value". The value may be empty.
func (r *reader) labelled(line string) (l label, typed string, found bool) {
	name, typed := value.SplitLine(line)
	l, found = r.label(strings.TrimSuffix(name, "."))
	if !found {
		return r.labelledPastRemark(line)
	}
	// In "【金額】（千円）5" the remark follows the label's own brackets.
	if remark := remarkHead().FindStringSubmatch(typed); remark != nil && remark[0] != typed && !l.IsFreeText() {
		l.remark += remark[1]
		typed = typed[len(remark[0]):]
	}
	if line[max(0, strings.LastIndex(line, typed)-1):] == "="+typed { // The "=" may be the start of "=>".
		typed = trim(strings.TrimPrefix(typed, ">"))
	}
	return l, withoutArrow(l.Field, typed), true
}

var arrow = lazy.Regexp(`^(?:[→⇒➡]|[-=]> |[:=] )[\s\x{3000}]*`)

// withoutArrow reads "month: → April" and "month:- April". Before a number, a dash may be its minus.
func withoutArrow(field value.Field, typed string) string {
	if rest, found := strings.CutPrefix(typed, "- "); found && !field.IsNumeric() && !takesProse(field) {
		return trim(rest)
	}
	return typed[len(arrow().FindString(typed)):]
}

var colonInRemark = lazy.Regexp(`^([^:：(（]+[(（][^()（）]*[)）][\s\x{3000}]*)[:：](.*)$`)

// labelledPastRemark reads a label whose own remark or tag holds what would end it, as in "金額（例：5000）：300".
func (r *reader) labelledPastRemark(line string) (l label, typed string, found bool) {
	line = value.Unlisted(line)
	if bare := untagged(line); bare != line {
		name, typed := value.SplitLine(bare)
		l, found = r.label(name)
		return l, typed, found
	}
	if !strings.ContainsAny(line, "(（") {
		return label{}, "", false
	}
	parts := colonInRemark().FindStringSubmatch(line)
	if parts == nil {
		return label{}, "", false
	}
	l, found = r.label(parts[1])
	return l, trim(parts[2]), found
}

var (
	// A remark that says how to fill in, or whether tax is included, leaves the value what it is.
	harmlessRemark = lazy.Regexp(`^(?:(?:` + taxRemark + `|required|optional|mandatory|if any|if known|total|digits(?: only)?|numbers?(?: only)?` +
		`|whole number|必須|任意|あれば|合計|総額|半角(?:英?数字)?|数字(?:のみ)?|整数|数値|(?:e\.g\.|ex\.|such as|例)[^()]*)[ ,、・/()]*)+$`)
	currencyRemark = lazy.Regexp(`(?:in |単位:? ?)?(?:日本円|円|¥|yen|jpy)`)
	otherValue     = lazy.Regexp(`\b(?:last|before|next|example|sample)\b|記入例|^例$|^誤$`)
	scaled         = lazy.Regexp(`[千万億]`)
)

// keepsMeaning reports whether a label still means its field with this remark. Beside a number, a remark that is not
// known may be a scale or another currency, as in "金額（千円）".
func keepsMeaning(field value.Field, remark string) bool {
	remark = fold.String(remark)
	if !field.IsNumeric() {
		return !otherValue().MatchString(remark) && !value.IsOfAnotherTime(remark)
	}
	own := append(field.Spellings(), field.Unit.EN, field.Unit.JA)
	if slices.ContainsFunc(own, func(word string) bool { return fold.String(word) == strings.TrimPrefix(remark, "in ") }) {
		return true
	}
	if scaled().MatchString(remark) {
		return false
	}
	if unit := fold.String(field.Unit.EN + field.Unit.JA); unit == "" || currencyRemark().MatchString(unit) && !scaled().MatchString(unit) {
		remark = strings.Trim(currencyRemark().ReplaceAllString(remark, ""), " ,、・/")
	}
	return remark == "" || harmlessRemark().MatchString(remark)
}
