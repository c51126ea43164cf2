package hours

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mailrun/mailrun/internal/text/fold"
)

// Parse reads the hours and holidays settings, such as "Mon-Fri 09:00-12:00,13:00-17:00; Sat 10:00-12:00".
// Times alone apply to every day, and days alone are open all day. A span that ends before it starts runs into the
// next day. A nil zone is the machine's. An error starts with the key at fault.
func Parse(hours string, holidays []string, zone *time.Location) (Calendar, error) {
	if strings.TrimSpace(hours) == "" && len(holidays) == 0 {
		return Calendar{}, nil
	}
	w, err := parseWeek(cmp.Or(fold.String(hours), "00:00-24:00"))
	if err != nil {
		return Calendar{}, fmt.Errorf(`hours: in %q, %w; write hours like "Mon-Fri 09:00-17:00; Sat 10:00-12:00"`, hours, err)
	}
	c := Calendar{week: w, holidays: map[date]bool{}, zone: cmp.Or(zone, time.Local)}
	for _, text := range holidays {
		t, err := time.Parse("2006-1-2", fold.String(text))
		if err != nil {
			return Calendar{}, fmt.Errorf(`holidays: %q is not a date; write each day like "2027-01-01"`, text)
		}
		c.holidays[dateOf(t)] = true
	}
	return c, nil
}

func parseWeek(text string) (*week, error) {
	text = strings.NewReplacer("–", "-", "−", "-", "~", "-", "〜", "-", "、", ",").Replace(text)
	rules := strings.FieldsFunc(strings.ReplaceAll(text, " ", ""), func(r rune) bool { return r == ';' })
	if len(rules) == 0 {
		return nil, errors.New("no day or time is given")
	}
	var w week
	for _, rule := range rules {
		if err := w.addRule(rule); err != nil {
			return nil, err
		}
	}
	for _, spans := range w {
		slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	}
	return &w, nil
}

func (w *week) addRule(rule string) error {
	dayList := rule
	spanList := "00:00-24:00"
	if i := strings.IndexFunc(rule, unicode.IsDigit); i >= 0 {
		dayList = rule[:i]
		spanList = rule[i:]
	}
	days, err := parseDays(cmp.Or(dayList, "sun-sat"))
	if err != nil {
		return err
	}
	for text := range strings.SplitSeq(spanList, ",") {
		s, err := parseSpan(text)
		if err != nil {
			return err
		}
		for _, d := range days {
			w.add(d, s)
		}
	}
	return nil
}

func (w *week) add(d time.Weekday, s span) {
	if s.end < s.start {
		if next := (d + 1) % 7; s.end > 0 { // Hours that end at midnight leave the next day free.
			w[next] = append(w[next], span{0, s.end})
		}
		s.end = day
	}
	w[d] = append(w[d], s)
}

func parseDays(list string) ([]time.Weekday, error) {
	var days []time.Weekday
	for text := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(text, "-")
		if !isRange {
			to = from
		}
		first, ok1 := parseDay(from)
		last, ok2 := parseDay(to)
		if !ok1 || !ok2 {
			return nil, fmt.Errorf("%q is not a day (Mon, Tue, Wed, Thu, Fri, Sat, Sun) or a range of days", text)
		}
		for d := first; d != last; d = (d + 1) % 7 {
			days = append(days, d)
		}
		days = append(days, last)
	}
	return days, nil
}

func parseDay(name string) (time.Weekday, bool) {
	for d, kanji := range []string{"日", "月", "火", "水", "木", "金", "土"} {
		english := strings.ToLower(time.Weekday(d).String())
		if len(name) >= 3 && (strings.HasPrefix(english, name) || strings.HasPrefix(kanji+"曜日", name)) {
			return time.Weekday(d), true
		}
	}
	return 0, false
}

func parseSpan(text string) (span, error) {
	from, to, _ := strings.Cut(text, "-")
	start, ok1 := parseClock(from)
	end, ok2 := parseClock(to)
	switch {
	case !ok1 || !ok2 || start == day:
		return span{}, fmt.Errorf("%q is not a span of time within 00:00-24:00", text)
	case start == end:
		return span{}, fmt.Errorf("%q ends when it starts (a whole day is 00:00-24:00)", text)
	case end < start && len(to) == len("5:00") && start <= 12*time.Hour && end > 0:
		return span{}, fmt.Errorf("%q looks like a 12-hour clock (5 pm is 17:00, and 5 the next morning is 05:00)", text)
	}
	return span{start, end}, nil
}

func parseClock(text string) (time.Duration, bool) {
	hh, mm, _ := strings.Cut(text, ":")
	h, err1 := strconv.ParseUint(hh, 10, 8)
	m, err2 := strconv.ParseUint(mm, 10, 8)
	clock := time.Duration(h)*time.Hour + time.Duration(m)*time.Minute
	return clock, err1 == nil && err2 == nil && len(mm) == 2 && m < 60 && clock <= day
}
