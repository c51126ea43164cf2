package value

import (
	"math/big"
	"strconv"
	"strings"
	"sync"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// maxNumberLength keeps every number within a float64's range, for `when`.
const maxNumberLength = 100

const (
	// Shift_JIS has the yen sign where ASCII has the backslash.
	yenMarks   = `jp¥|¥|\\|円|yen|jpy`
	otherMarks = `(?:us|ca|au|nz|hk|nt|[acsr])?\$|\p{Sc}|元|원|ドル|ユーロ|euros?|dollars?|s?fr\.?|kr\.?|zł|kč|rs\.?|` +
		`usd|eur|gbp|chf|cny|rmb|krw|inr|aud|cad|nzd|sgd|hkd|twd|thb|vnd|php|idr|myr|sek|nok|dkk|pln|czk|huf|brl|mxn|zar`
	currency = `(` + yenMarks + `|` + otherMarks + `)?`
)

var (
	amountForm  = lazy.Regexp(`^([-+]?) ?` + currency + ` ?([-+]?) ?([\d.,][\d.,' 千万億]*?)([.,]?--?)? ?` + currency + `$`)
	raisedDigit = lazy.Regexp(`(?:^|\PL)[⁰¹²³⁴⁵⁶⁷⁸⁹]`)
	yenMark     = lazy.Regexp(yenMarks)
	exponent    = lazy.Regexp(`^([-+]?\d+)(?:[.,](\d+))?e([-+]?\d\d?)$`)
	numberSigns = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("−", "-", "‐", "-", "–", "-", "—", "-", "―", "-", "▲", "-", "△", "-", "’", "'", "、", ",")
	})
)

func readInteger(typed string, loc Locale) (string, refusal) {
	v, cause := readNumber(typed, loc, true)
	if cause != nil {
		return "", cause
	}
	if strings.Contains(v, ".") {
		return "", because(catalog.NotAWholeNumber)
	}
	if _, err := strconv.ParseInt(v, 10, 64); err != nil {
		return "", because(catalog.NumberTooLarge)
	}
	return v, nil
}

// readNumber works on the digits as text, so that no amount is rounded on its way to a step.
func readNumber(typed string, loc Locale, whole bool) (string, refusal) {
	if len(typed) > maxNumberLength || hasPower(typed) {
		return "", notANumber()
	}
	if allDigits(typed) {
		return tidy(typed, ""), nil
	}
	s := numberSigns().Replace(fold.String(typed))
	if len(s) > 2 && s[0] == '(' && s[len(s)-1] == ')' { // an accountant's minus
		s = "-" + strings.TrimSpace(s[1:len(s)-1])
	}
	if m := exponent().FindStringSubmatch(s); m != nil {
		return readScientific(m[1], m[2], atoi(m[3]))
	}
	m := amountForm().FindStringSubmatch(s)
	if m == nil {
		return "", explainNumber(s)
	}
	sign := m[1] + m[3]
	digits := strings.TrimSpace(m[4])
	dash := m[5]
	yen := yenMark().MatchString(m[2] + m[6])
	// A dash closes an amount in ¥1,200- and 12,-; on its own it may be a minus instead.
	if len(sign) > 1 || strings.HasPrefix(dash, "-") && !yen {
		return "", because(catalog.NumberSignUnclear)
	}
	if loc.decimal == 0 && (yen || strings.ContainsAny(digits, "千万億")) {
		loc.decimal = '.'
	}
	v, cause := readMyriads(digits, loc, whole)
	if cause == nil && sign == "-" && v != "0" {
		v = "-" + v
	}
	return v, cause
}

// hasPower finds a raised digit that is no part of a unit such as m². Folding would turn 10² into 102.
func hasPower(typed string) bool {
	return strings.ContainsAny(typed, "⁰¹²³⁴⁵⁶⁷⁸⁹") && raisedDigit().MatchString(typed)
}

func notANumber() refusal {
	return because(catalog.NotANumber)
}

func explainNumber(s string) refusal {
	if !strings.HasSuffix(s, "%") {
		return notANumber()
	}
	return because(catalog.NumberIsPercentage)
}

// readScientific refuses a number whose last digits are left out, as in the 4.9E+12 that Excel saves for a barcode.
func readScientific(integer, fraction string, power int) (string, refusal) {
	n, ok := new(big.Rat).SetString(integer + "." + fraction + "e" + strconv.Itoa(power))
	if !ok || power > len(fraction) {
		return "", because(catalog.NumberIsScientific)
	}
	return exactly(n), nil
}

func exactly(n *big.Rat) string {
	decimals, _ := n.FloatPrec()
	return n.FloatString(decimals)
}

// readMyriads reads digits that may be counted in Japanese units, as in 1億2,000万, 1.5万 or 3千万.
func readMyriads(s string, loc Locale, whole bool) (string, refusal) {
	if !strings.ContainsAny(s, "千万億") {
		return readDigits(s, loc, whole)
	}
	sum := new(big.Rat)
	for _, unit := range []struct {
		mark string
		size int64
	}{{"千億", 1e11}, {"億", 1e8}, {"千万", 1e7}, {"万", 1e4}, {"千", 1e3}, {"", 1}} {
		count, rest, found := strings.Cut(s, unit.mark)
		if unit.mark == "" {
			count = s
		}
		if !found || s == "" {
			continue
		}
		v, cause := readDigits(strings.TrimSpace(count), loc, false)
		part, ok := new(big.Rat).SetString(v)
		if cause != nil || !ok {
			return "", notANumber()
		}
		sum.Add(sum, part.Mul(part, big.NewRat(unit.size, 1)))
		s = rest
	}
	return exactly(sum), nil
}
