package hours

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	z, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func at(t *testing.T, text string) time.Time {
	t.Helper()
	moment, err := time.Parse("2006-01-02 15:04 -07", text)
	if err != nil {
		t.Fatal(err)
	}
	return moment
}

func TestZeroCalendarIsAlwaysOpen(t *testing.T) {
	var c Calendar
	now := at(t, "2026-12-25 03:00 +00")
	later := now.Add(time.Hour)
	if !c.Open(now) || !c.Next(now).Equal(now) || !c.Add(now, time.Hour).Equal(later) ||
		c.Between(now, later) != time.Hour || c.Between(later, now) != 0 {
		t.Error("the zero Calendar does not follow the clock")
	}
}

func TestHoursUntilMidnightLeaveTheNextDayFree(t *testing.T) {
	calendar, err := Parse("Mon-Fri 09:00-00:00", nil, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	if !calendar.Open(at(t, "2026-12-25 23:59 +00")) || calendar.IsWorkday(at(t, "2026-12-26 09:00 +00")) {
		t.Error("Friday's hours do not end at midnight")
	}
}

func TestAdd(t *testing.T) {
	for _, c := range []struct{ hours, zone, from, want string }{ // each adds four hours
		{"Mon-Fri 09:00-17:00", "Asia/Tokyo", "2026-12-25 15:00 +09", "2026-12-28 11:00 +09"},
		{"Mon-Fri 09:00-17:00", "Asia/Tokyo", "2026-12-25 13:00 +09", "2026-12-25 17:00 +09"},
		{"Mon-Fri 09:00-17:00", "Asia/Tokyo", "2026-12-31 15:00 +09", "2027-01-04 11:00 +09"},
		{"月〜金　９：００～１７：００", "Asia/Tokyo", "2026-12-25 15:00 +09", "2026-12-28 11:00 +09"},
		{"Mon,Wed 9:00-12:00,13:00-17:00; Sat 10:00-12:00", "UTC", "2026-12-25 00:00 +00", "2026-12-28 11:00 +00"},
		{"friday - Monday", "UTC", "2026-12-22 00:00 +00", "2026-12-25 04:00 +00"},
		{"", "UTC", "2026-12-31 22:00 +00", "2027-01-02 02:00 +00"},
		{"22:00-06:00", "UTC", "2026-12-31 12:00 +00", "2027-01-02 02:00 +00"},
		{"Sat 22:00-06:00", "Europe/Berlin", "2026-03-28 23:00 +01", "2026-03-29 04:00 +02"},
		{"02:00-03:00", "Europe/Berlin", "2026-03-28 00:00 +01", "2026-04-01 03:00 +02"},
		{"02:00-03:00", "Europe/Berlin", "2026-10-24 00:00 +02", "2026-10-26 03:00 +01"},
	} {
		calendar, err := Parse(c.hours, []string{"2027-01-01"}, zone(t, c.zone))
		if err != nil {
			t.Fatal(err)
		}
		if got := calendar.Add(at(t, c.from), 4*time.Hour); !got.Equal(at(t, c.want)) {
			t.Errorf("%q from %s: got %s, want %s", c.hours, c.from, got, c.want)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for hours, want := range map[string]string{
		"Mo-Fr 09:00-17:00": "not a day", "Mon- 09:00-17:00": "not a day", "weekdays": "not a day", ";": "no day or time",
		"9-17": "not a span", "09:00": "not a span", "09:00-24:01": "not a span", "09:60-17:00": "not a span",
		"24:00-06:00": "not a span", "Mon 09:00-12:00, Tue 09:00-12:00": "not a span",
		"09:00-09:00": "ends when it starts", "Mon-Fri 9:00-5:00": "12-hour",
	} {
		_, err := Parse(hours, nil, time.UTC)
		if err == nil || !strings.HasPrefix(err.Error(), "hours: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", hours, err, want)
		}
	}
	if _, err := Parse("", []string{"2027-02-30"}, nil); err == nil || !strings.HasPrefix(err.Error(), "holidays: ") {
		t.Errorf("30 February: got %v", err)
	}
}

// model marks each open minute of the week.
type model struct {
	minutes  [7 * 1440]bool
	rules    []string
	holidays []string
}

func randomModel(r *rand.Rand, start time.Time) *model {
	m := &model{holidays: []string{start.AddDate(0, 0, r.IntN(6)).Format(time.DateOnly)}}
	for range 1 + r.IntN(3) {
		first, more, from, length := r.IntN(7), r.IntN(7), r.IntN(96)*15, 1+r.IntN(1439)
		to := (from+length-1)%1440 + 1
		m.rules = append(m.rules, fmt.Sprintf("%.3s-%.3s %d:%02d-%02d:%02d",
			time.Weekday(first), time.Weekday((first+more)%7), from/60, from%60, to/60, to%60))
		for d := first; d <= first+more; d++ {
			for i := range length {
				m.minutes[(d*1440+from+i)%len(m.minutes)] = true
			}
		}
	}
	return m
}

func (m *model) open(local time.Time) bool {
	return m.minutes[int(local.Weekday())*1440+local.Hour()*60+local.Minute()] &&
		!slices.Contains(m.holidays, local.Format(time.DateOnly))
}

func TestAgreesWithMinuteByMinuteModel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, change := range [][2]string{
		{"Asia/Tokyo", "2026-12-31"},
		{"Europe/Berlin", "2026-03-29"}, {"Europe/Berlin", "2026-10-25"},
		{"America/Santiago", "2026-04-05"}, {"America/Santiago", "2026-09-06"}, // at midnight
		{"Australia/Lord_Howe", "2026-04-05"}, {"Australia/Lord_Howe", "2026-10-04"}, // by half an hour
		{"Pacific/Apia", "2011-12-30"},     // a day skipped
		{"America/New_York", "2040-12-31"}, // a leap year's last day, past the zone's table
	} {
		z := zone(t, change[0])
		for range 8 {
			start := at(t, change[1]+" 00:00 +00").Add(-time.Duration(r.IntN(4*1440)) * time.Minute)
			compare(t, randomModel(r, start), start, z)
		}
	}
}

func compare(t *testing.T, m *model, start time.Time, z *time.Location) {
	t.Helper()
	c, err := Parse(strings.Join(m.rules, "; "), m.holidays, z)
	if err != nil {
		t.Fatal(err)
	}
	check := func(ok bool, what string, now time.Time) {
		if !ok {
			t.Fatalf("%s is wrong at %s: %q less %q from %s", what, now.In(z), m.rules, m.holidays, start)
		}
	}
	const part = 20 * time.Second
	worked, idleSince := time.Duration(0), start
	for now := start; now.Before(start.Add(6 * day)); now = now.Add(time.Minute) {
		open := m.open(now.In(z))
		check(c.Open(now) == open && c.Open(now.Add(part)) == open, "Open", now)
		check(c.Between(start, now) == worked, "Between", now)
		if open {
			check(c.Next(idleSince).Equal(now), "Next", now)
			check(c.Add(start, worked+part).Equal(now.Add(part)), "Add", now)
			worked, idleSince = worked+time.Minute, now.Add(time.Minute)
			check(c.Add(start, worked).Equal(idleSince), "Add", now)
		}
	}
}
