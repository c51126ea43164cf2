package value

import (
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// grouping is groups of three, or India's twos and a last three, with _ for the separator.
var grouping = lazy.Regexp(`^[1-9](?:\d{0,2}(?:_\d{3})+|\d?(?:_\d\d)+_\d{3})$`)

// readDigits reads digits with their thousands separators and decimal mark.
func readDigits(s string, loc Locale, whole bool) (string, refusal) {
	asInteger, grouped := ungroup(s)
	asDecimal, mark := decimal(s)
	switch {
	case !grouped && mark == 0:
		return "", notANumber()
	case !grouped, mark != 0 && mark == loc.decimal:
		return asDecimal, nil
	case mark == 0, loc.decimal != 0:
		return asInteger, nil
	case whole && (mark == ',' || strings.Contains(asDecimal, ".")):
		// Exports write twelve as 12.000, so that form alone stays in doubt for a whole number.
		return asInteger, nil
	}
	return "", because(catalog.NumberSeparatorUnclear, asInteger, asDecimal)
}

// decimal reads s with its last point or comma as the decimal mark. The mark is 0 if s cannot be read so.
func decimal(s string) (v string, mark byte) {
	at := strings.LastIndexAny(s, ".,")
	if at < 0 || !allDigits(s[at+1:]) || strings.IndexByte(s, s[at]) != at {
		return "", 0
	}
	integer, ok := ungroup(s[:at])
	if !ok && at > 0 {
		return "", 0
	}
	return tidy(integer, s[at+1:]), s[at]
}

// ungroup reads s as a whole number with at most one kind of separator.
func ungroup(s string) (string, bool) {
	if allDigits(s) {
		return tidy(s, ""), true
	}
	at := strings.IndexAny(s, ".,' ")
	if at < 0 || !grouping().MatchString(strings.ReplaceAll(s, s[at:at+1], "_")) {
		return "", false
	}
	return strings.ReplaceAll(s, s[at:at+1], ""), true
}

func tidy(integer, fraction string) string {
	integer = strings.TrimLeft(integer, "0")
	if integer == "" {
		integer = "0"
	}
	fraction = strings.TrimRight(fraction, "0")
	if fraction == "" {
		return integer
	}
	return integer + "." + fraction
}

func allDigits(s string) bool {
	return s != "" && strings.Trim(s, "0123456789") == ""
}
