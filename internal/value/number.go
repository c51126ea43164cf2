package value

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/mailrun/mailrun/internal/fold"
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
	amountForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([-+]?) ?` + currency + ` ?([-+]?) ?([\d.,][\d.,' 千万億]*?)([.,]?--?)? ?` + currency + `$`)
	})
	yenMark  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(yenMarks) })
	exponent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[\d.,]+e[-+]?\d+$`) })
	// Groups of three, or India's twos and a last three.
	grouping = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[1-9](?:\d{0,2}(?:_\d{3})+|\d?(?:_\d\d)+_\d{3})$`)
	})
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
		return "", because("is not a whole number. Please write one such as 12000.", "は整数ではありません。12000 のようにご記入ください。")
	}
	if _, err := strconv.ParseInt(v, 10, 64); err != nil {
		return "", because("is too large. A whole number may have 18 digits.", "は大きすぎます。整数は 18 桁までです。")
	}
	return v, nil
}

// readNumber works on the digits as text, so that no amount is rounded on its way to a step.
func readNumber(typed string, loc Locale, whole bool) (string, refusal) {
	// NFKC would turn 10² into 102.
	if len(typed) > maxNumberLength || strings.ContainsAny(typed, "⁰¹²³⁴⁵⁶⁷⁸⁹") {
		return "", notANumber()
	}
	if allDigits(typed) {
		return tidy(typed, ""), nil
	}
	s := numberSigns().Replace(fold.String(typed))
	if len(s) > 2 && s[0] == '(' && s[len(s)-1] == ')' { // an accountant's minus
		s = "-" + strings.TrimSpace(s[1:len(s)-1])
	}
	m := amountForm().FindStringSubmatch(s)
	if m == nil {
		return "", explainNumber(s)
	}
	sign, digits, dash, yen := m[1]+m[3], strings.TrimSpace(m[4]), m[5], yenMark().MatchString(m[2]+m[6])
	// A dash closes an amount in ¥1,200- and 12,-; on its own it may be a minus instead.
	if len(sign) > 1 || strings.HasPrefix(dash, "-") && !yen {
		return "", because("has an unclear sign. Please put one minus sign in front, or none.", "は符号がはっきりしません。負の数は先頭にマイナスを 1 つ付けてください。")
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

func notANumber() refusal {
	return because("is not a number. Please write it in digits, such as 12000.", "は数値として読み取れません。12000 のように数字でご記入ください。")
}

func explainNumber(s string) refusal {
	switch {
	case strings.HasSuffix(s, "%"):
		return because("is a percentage, and 15%% could mean 15 or 0.15. Please write the number without the %% sign.",
			"は百分率のため、15%% が 15 か 0.15 かを判断できません。%% を付けずにご記入ください。")
	case exponent().MatchString(s):
		return because("is in scientific notation, which may have lost digits. Please write all the digits.",
			"は指数表記のため、桁が失われているおそれがあります。すべての桁をご記入ください。")
	}
	return notANumber()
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
	integer, fraction, _ := strings.Cut(sum.FloatString(maxNumberLength), ".")
	return tidy(integer, fraction), nil
}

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
	return "", because("could mean %s or %s. Please write it with no thousands separator, and not with exactly three decimals (add a 0).",
		"は %s とも %s とも読めます。桁区切りを付けず、小数点以下がちょうど 3 桁のときは末尾に 0 を足してください。", asInteger, asDecimal)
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
	if integer = strings.TrimLeft(integer, "0"); integer == "" {
		integer = "0"
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction == "" {
		return integer
	}
	return integer + "." + fraction
}

func allDigits(s string) bool {
	return s != "" && strings.Trim(s, "0123456789") == ""
}
