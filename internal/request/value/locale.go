package value

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Locale settles dates and numbers that can be read two ways. The zero value settles nothing.
type Locale struct {
	decimal byte // '.', ',' or 0
	order   order
}

// order says which part of a date in digits comes first.
type order int

const (
	unknownOrder order = iota
	dayFirst
	monthFirst
	yearFirst
)

// ParseLocale reads a tag such as "en-US", "de" or "ja". The empty tag is no locale.
func ParseLocale(tag string) (Locale, error) {
	if tag == "" {
		return Locale{}, nil
	}
	parsed, err := language.Parse(tag)
	if _, confidence := parsed.Base(); err != nil || confidence != language.Exact {
		return Locale{}, fmt.Errorf(`%q is not a locale: write a language, with a country if it matters, such as "en-US", "en-GB", "de" or "ja"`, tag)
	}
	return Locale{decimal: decimalMark(parsed), order: dateOrder(parsed)}, nil
}

func decimalMark(tag language.Tag) byte {
	if strings.Contains(message.NewPrinter(tag).Sprintf("%.1f", 0.5), ",") {
		return ','
	}
	return '.'
}

// dateOrder is a table because x/text has no date formats.
func dateOrder(tag language.Tag) order {
	base, _ := tag.Base()
	region, confidence := tag.Region()
	lang := base.String()
	country := region.String()
	switch {
	case slices.Contains([]string{"ja", "zh", "ko", "hu", "lt", "mn", "sv"}, lang), country == "JP":
		return yearFirst
	case lang == "en" && confidence != language.Exact, country == "CA", country == "ZA", lang == "es" && country == "US":
		return unknownOrder // both orders are in daily use
	case slices.Contains([]string{"US", "PH", "PR", "GU", "PA"}, country):
		return monthFirst
	}
	return dayFirst
}
