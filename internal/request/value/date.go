package value

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

var (
	// A time of day is dropped. With a zone it could fall on another day, so only midnight may have one.
	clockForm   = lazy.Regexp(`(?:t|,? )(?:00:00(?::00(?:\.0+)?)? ?(?:z|utc|[-+]\d\d:?\d\d)|[012]?\d:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?: ?[ap]m)?)$`)
	weekdayForm = sync.OnceValue(func() *regexp.Regexp {
		const english = `(sun|mon|tue|wed|thu|fri|sat)(?:day|s|sday|nesday|rs?|rsday|urday)?\.?`
		return regexp.MustCompile(`^` + english + `,? |,? ?\(?\b` + english + `\)?$| ?\(([日月火水木金土])(?:曜日?)?\)$| ?([日月火水木金土])曜日?$`)
	})
	digitsForm    = lazy.Regexp(`^(\d{1,4}) ?[-/.] ?(\d\d?) ?[-/.] ?(\d{1,4})\.?$`)
	yearFirstForm = lazy.Regexp(`^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]?$|^((?:19|20)\d\d)(\d\d)(\d\d)$`)
	eraForm       = lazy.Regexp(`^(令和?|平成?|昭和?|[rhs])\.? ?(元|\d\d?) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?日?$`)
	namedForm     = sync.OnceValue(func() *regexp.Regexp {
		const day, month, gap = `(\d\d?)(?:st|nd|rd|th|er)?`, `(\pL{3,})`, `(?: of | de |[-/., ]*)`
		return regexp.MustCompile(`^(?:` + day + gap + month + gap + `(\d{4}|\d\d)|` + month + gap + day + `[-/., ]+(\d{4}|\d\d)|(\d{4})` + gap + month + gap + day + `)$`)
	})
	dashes = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("−", "-", "‐", "-", "–", "-", "ー", "-") })
)

func readDate(typed string, loc Locale) (string, refusal) {
	if day, err := time.Parse(time.DateOnly, typed); err == nil && day.Year() >= 1000 {
		return typed, nil
	}
	s, weekday := cutWeekday(clockForm().ReplaceAllString(dashes().Replace(fold.String(typed)), ""))
	day, cause := readDay(s, loc)
	if cause != nil {
		return "", cause
	}
	if actual := weekdayNames(day); weekday != "" && !strings.Contains(actual, weekday) {
		return "", because(catalog.DateWrongWeekday, day.Format(time.DateOnly), catalog.Text{EN: day.Weekday().String(), JA: actual[3:]})
	}
	return day.Format(time.DateOnly), nil
}

func cutWeekday(s string) (rest, weekday string) {
	m := weekdayForm().FindStringSubmatch(s)
	if m == nil {
		return s, ""
	}
	return strings.Replace(s, m[0], "", 1), strings.Join(m[1:], "")
}

func weekdayNames(day time.Time) string {
	return [...]string{"sun日", "mon月", "tue火", "wed水", "thu木", "fri金", "sat土"}[day.Weekday()]
}

func readDay(s string, loc Locale) (time.Time, refusal) {
	if m := digitsForm().FindStringSubmatch(s); m != nil {
		return orderDigits(m[1], m[2], m[3], loc.order)
	}
	if m := yearFirstForm().FindStringSubmatch(s); m != nil {
		return calendar(atoi(m[1]+m[4]), atoi(m[2]+m[5]), atoi(m[3]+m[6]))
	}
	if m := eraForm().FindStringSubmatch(s); m != nil {
		return calendar(eraYear(m[1], m[2]), atoi(m[3]), atoi(m[4]))
	}
	if m := namedForm().FindStringSubmatch(s); m != nil {
		if month := monthNamed(m[2] + m[4] + m[8]); month != 0 {
			return calendar(fullYear(m[3]+m[6]+m[7]), month, atoi(m[1]+m[5]+m[9]))
		}
	}
	return time.Time{}, notADate()
}

func notADate() refusal {
	return because(catalog.NotADate)
}

// orderDigits decides which of three numbers is the year, the month and the day.
func orderDigits(first, second, third string, order order) (time.Time, refusal) {
	a := atoi(first)
	b := atoi(second)
	c := atoi(third)
	switch {
	case len(first) == 4 && len(third) <= 2:
		return calendar(a, b, c)
	case len(first) <= 2 && len(third) == 4:
		return yearLast(a, b, c, order)
	case len(first) > 2 || len(third) > 2:
		return time.Time{}, notADate()
	case order == yearFirst && a >= 20: // a smaller year may count from the start of Reiwa
		return calendar(fullYear(first), b, c)
	case order == dayFirst && len(third) == 2:
		return calendar(fullYear(third), b, a)
	case order == monthFirst && len(third) == 2:
		return calendar(fullYear(third), a, b)
	}
	return time.Time{}, because(catalog.DateYearUnclear)
}

func yearLast(a, b, year int, order order) (time.Time, refusal) {
	dayMonth, notDayMonth := calendar(year, b, a)
	monthDay, notMonthDay := calendar(year, a, b)
	switch {
	case a > 12:
		return dayMonth, notDayMonth
	case b > 12, a == b, a*b == 0, order == monthFirst:
		return monthDay, notMonthDay
	case order == dayFirst:
		return dayMonth, notDayMonth
	}
	return time.Time{}, because(catalog.DateOrderUnclear, dayMonth.Format(time.DateOnly), monthDay.Format(time.DateOnly))
}

func calendar(year, month, day int) (time.Time, refusal) {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if year < 1000 || int(t.Month()) != month || t.Day() != day {
		return time.Time{}, because(catalog.DateNotInCalendar)
	}
	return t, nil
}

// fullYear reads two digits as 1950 to 2049, as Windows does.
func fullYear(digits string) int {
	year := atoi(digits)
	switch {
	case len(digits) > 2:
		return year
	case year < 50:
		return 2000 + year
	}
	return 1900 + year
}

// eraYear returns 0 for a year that no era has.
func eraYear(era, digits string) int {
	year := atoi(strings.Replace(digits, "元", "1", 1))
	switch {
	case year == 0:
		return 0
	case strings.ContainsAny(era, "r令"):
		return 2018 + year
	case strings.ContainsAny(era, "h平"):
		return 1988 + year
	}
	return 1925 + year
}

// monthNamed knows the months and their abbreviations in English, German, French and Spanish. It returns 0
// for a word that begins no month's name, or those of two.
func monthNamed(word string) (month int) {
	for i, names := range [...]string{
		" january januar jänner janvier enero", " february februar février fevrier febrero", " march märz maerz mrz mars marzo",
		" april avril abril", " may mai mayo", " june juni juin junio", " july juli juillet julio", " august août aout agosto",
		" september septembre septiembre", " october oktober octobre octubre", " november novembre noviembre",
		" december dezember décembre diciembre",
	} {
		if !strings.Contains(names, " "+word) {
			continue
		}
		if month != 0 {
			return 0
		}
		month = i + 1
	}
	return month
}

// atoi is for digits that a regular expression has matched.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
