package value

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// Title names the field to people. It is the label, or else the name, with a Japanese alias before it in Japanese.
func (f Field) Title() catalog.Text {
	return catalog.Text{EN: cmp.Or(f.Label.EN, f.Name), JA: cmp.Or(f.Label.JA, f.aliasAndName())}
}

func (f Field) aliasAndName() string {
	if alias := f.japaneseAlias(); alias != "" {
		return alias + "（" + f.Name + "）"
	}
	return f.Name
}

// Show writes a value that is in its one form for people to read. A number with a unit is an amount, and gets the
// unit and marks between its thousands, as in "600,000円". A number without a unit may be a year or a code, so it
// stays as it is. So does all else, but that true and false are put into Japanese.
func (f Field) Show(v, language string, loc Locale) string {
	if word, known := japaneseBooleans[v]; known && f.Type == Boolean && language == catalog.Japanese {
		return word
	}
	unit := f.Unit.In(language)
	if f.Unit == (catalog.Label{}) || !isPlainNumber(v) {
		return v
	}
	digits, negative := strings.CutPrefix(v, "-")
	amount := withUnit(loc.group(digits), unit)
	if negative {
		return "-" + amount
	}
	return amount
}

var japaneseBooleans = map[string]string{"true": "はい", "false": "いいえ"}

func isPlainNumber(v string) bool {
	return allDigits(strings.Replace(strings.TrimPrefix(v, "-"), ".", "", 1))
}

// group puts the locale's marks between the thousands and before the fraction.
func (loc Locale) group(digits string) string {
	thousands := ","
	point := "."
	if loc.decimal == ',' {
		thousands = "."
		point = ","
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	var out strings.Builder
	for i, digit := range whole {
		if i > 0 && (len(whole)-i)%3 == 0 {
			out.WriteString(thousands)
		}
		out.WriteRune(digit)
	}
	if fraction != "" {
		out.WriteString(point + fraction)
	}
	return out.String()
}

// withUnit puts a currency's sign in front, a space before a unit in Latin letters, and any other unit straight after.
func withUnit(amount, unit string) string {
	first, _ := utf8.DecodeRuneInString(unit)
	last, _ := utf8.DecodeLastRuneInString(unit)
	switch {
	case unicode.Is(unicode.Sc, last):
		return unit + amount
	case unicode.Is(unicode.Latin, first):
		return amount + " " + unit
	}
	return amount + unit
}
