package sheet

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// What stands beside the name in a heading is mostly harmless. These are the remarks that are not.

// fitWith judges a heading by its remark, which is folded.
func fitWith(remark string, f value.Field, loc value.Locale) fit {
	bare := strings.Trim(remark, " _")
	switch {
	case (bare == "date" || bare == "日") && f.Type != value.Date:
		return unrelated // "Order date" is not the order
	case hasOtherMeaning(remark), otherScale(remark, f), otherUnit(remark, f), otherDateOrder(remark, f, loc):
		return doubtful
	}
	return remarked
}

var otherQuantity = lazy.Regexp(`\b(?:total|stock|do not use)\b|合計|在庫`)

func hasOtherMeaning(remark string) bool {
	return value.IsOfAnotherTime(remark) || otherQuantity().MatchString(remark)
}

// otherScale knows "(千円)" and "(in thousands)", unless the field's own unit says the same.
func otherScale(remark string, f value.Field) bool {
	if !f.IsNumeric() {
		return false
	}
	own := fold.String(f.Unit.EN + " " + f.Unit.JA)
	return value.ScaleIn(remark) != value.ScaleIn(own) && (value.ScaleIn(remark) != "" || len(unitsIn(remark)) > 0)
}

// units has the spellings of one unit on each line.
var units = [][]string{
	{"jpy", "yen", "円", "¥"}, {"eur", "euro", "euros", "€", "ユーロ"}, {"usd", "dollars", "$", "ドル"}, {"gbp", "£"}, {"chf"}, {"cny", "rmb", "元"},
	{"pcs", "pc", "pieces", "ea", "each", "unit", "units", "stk", "stück", "個", "点", "本", "枚", "台"},
	{"box", "boxes", "cases", "箱", "ケース"}, {"kg"}, {"g", "grams"}, {"t", "tons", "tonnes"}, {"lb", "lbs"},
	{"km"}, {"m"}, {"cm"}, {"mm"}, {"l"}, {"ml"}, {"h", "hours", "時間"}, {"minutes", "分"}, {"days"}, {"%"},
}

var (
	unitWord   = lazy.Regexp(`[a-zü]+|[円¥€$£元個点本枚台箱%]|ユーロ|ドル|ケース|時間`)
	unitEnding = lazy.Regexp(`(?i)[\s,_–-]+(?:in |per )?(?:` + unitSpellings() + `|(?:incl|excl)\.? (?:vat|tax)|税込み?|税抜き?)$|[円€$¥£%]$`)
)

func unitSpellings() string {
	return strings.ReplaceAll(strings.Join(slices.Concat(units...), "|"), "$", `\$`)
}

// unitsIn returns the units that folded text names, by their places in the list.
func unitsIn(text string) (found []int) {
	for _, word := range unitWord().FindAllString(text, -1) {
		if at := unitOf(word); at >= 0 {
			found = append(found, at)
		}
	}
	return found
}

func unitOf(word string) int {
	return slices.IndexFunc(units, func(spellings []string) bool { return slices.Contains(spellings, word) })
}

// otherUnit knows "(USD)" on a field whose unit, or name, is the yen.
func otherUnit(remark string, f value.Field) bool {
	own := ownUnits(f)
	written := unitsIn(perSomething().ReplaceAllString(remark, ""))
	isOwn := func(unit int) bool { return slices.Contains(own, unit) }
	return f.IsNumeric() && len(own) > 0 && len(written) > 0 && !slices.ContainsFunc(written, isOwn)
}

func ownUnits(f value.Field) []int {
	if own := unitsIn(fold.String(f.Unit.EN + " " + f.Unit.JA)); len(own) > 0 {
		return own
	}
	return slices.DeleteFunc(unitsIn(fold.String(f.Name)), func(unit int) bool { return unit == perPiece })
}

// perPiece is the unit that a name such as unit_price mentions without being counted in it.
var perPiece = unitOf("unit")

var perSomething = lazy.Regexp(`(?:\bper |/) ?\pL+`)

var dateOrder = lazy.Regexp(`(?:^|[^y/.-])\b(dd?[/.-]mm?|mm?[/.-]dd?)[/.-]y`)

// otherDateOrder knows "(DD/MM/YYYY)" where the process reads the month first, and the other way round.
func otherDateOrder(remark string, f value.Field, loc value.Locale) bool {
	order := dateOrder().FindStringSubmatch(remark)
	if f.Type != value.Date || order == nil {
		return false
	}
	read, err := value.Field{Type: value.Date}.Parse("01/02/2026", loc)
	return err == nil && (read == "2026-02-01") != (order[1][0] == 'd')
}

var hint = lazy.Regexp(`^[(\[【※* ]*(?:(?:required|optional|mandatory|必須|任意)(?:項目|入力)?|[半全]角.{0,12}|\d+(?:文字|桁)(?:以内|まで)?|[ymd]{1,4}[/.-][ymd]{1,4}[/.-][ymd]{1,4})[)\]】]*$`)

// isHint reports whether text under a field's heading says how to fill it in, and cannot be a value.
func isHint(text string, f value.Field) bool {
	if len(text) > maxHeading {
		return false
	}
	text = fold.String(text)
	if slices.ContainsFunc(f.Choices, func(choice string) bool { return fold.String(choice) == text }) {
		return false
	}
	if hint().MatchString(text) {
		return true
	}
	if !f.IsNumeric() && f.Type != value.Date || hasDigit(text) {
		return false
	}
	return brackets().ReplaceAllString(text, "") == "" || unitEnding().ReplaceAllString(" "+text, "") == "" || value.ScaleIn(text) != "" && len(unitsIn(text)) > 0
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }
