// Package timetable works out when a schedule runs: cron's five fields on a zone's wall clock, and a rule for holidays.
package timetable

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/mailrun/mailrun/internal/settings/hours"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// What becomes of a run on a holiday.
const (
	Skip     = "skip"
	Previous = "previous"
	Next     = "next"
)

// searchedDays spans the longest gap between two 29ths of February.
const searchedDays = 8*366 + 1

// A Timetable is a parsed schedule. It is safe for concurrent use.
type Timetable struct {
	text      string
	fields    *cron.SpecSchedule
	onHoliday string
	calendar  hours.Calendar
	zone      *time.Location
}

// Parse reads a schedule such as "0 9 L * *". An error starts with the key at fault.
func Parse(text, onHoliday string, calendar hours.Calendar, zone *time.Location) (*Timetable, error) {
	t := &Timetable{text: strings.ToUpper(fold.String(text)), onHoliday: cmp.Or(onHoliday, Skip), calendar: calendar, zone: zone}
	if !slices.Contains([]string{Skip, Previous, Next}, t.onHoliday) {
		return nil, errors.New(`on_holiday: write "previous", "next", or "skip", which is the default`)
	}
	var err error
	if t.fields, err = parseFields(t.text); err != nil {
		return nil, fmt.Errorf(`schedule: in %q, %w; write minute, hour, day, month and weekday, as in "0 9 L * *" or "30 8 * * Mon-Fri"`, text, err)
	}
	return t, nil
}

func parseFields(text string) (*cron.SpecSchedule, error) {
	if n := len(strings.Fields(text)); n != 5 || strings.Contains(text, "=") {
		return nil, errors.New("there must be five fields")
	}
	parser := cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.DomL | cron.DowNth | cron.DowLast | cron.DowOrDom)
	parsed, err := parser.WithMaxSearchYears(8).Parse("TZ=UTC " + text)
	if err != nil {
		return nil, err
	}
	fields, ok := parsed.(*cron.SpecSchedule)
	if !ok || fields.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, errors.New("no month has such a day")
	}
	return fields, nil
}

// String is the schedule and its zone, spelt one way.
func (t *Timetable) String() string { return t.text + " " + t.zone.String() }

// After returns the first run that is later than moment. It is zero if holidays leave none.
func (t *Timetable) After(moment time.Time) time.Time {
	date := t.dateOf(moment).AddDate(0, 0, -1) // A change of the clocks can push a run past midnight.
	for range searchedDays {
		for _, run := range t.runsOn(date) {
			if run.After(moment) {
				return run
			}
		}
		date = date.AddDate(0, 0, 1)
	}
	return time.Time{}
}

// Latest returns the last run that is later than since and not later than now. It is zero if there is none.
func (t *Timetable) Latest(since, now time.Time) time.Time {
	first := t.dateOf(since).AddDate(0, 0, -1)
	for date := t.dateOf(now); !date.Before(first); date = date.AddDate(0, 0, -1) {
		for _, run := range slices.Backward(t.runsOn(date)) {
			if run.After(since) && !run.After(now) {
				return run
			}
		}
	}
	return time.Time{}
}

// dateOf returns the date on the wall, as midnight in UTC. Days are counted there, where each has 24 hours.
func (t *Timetable) dateOf(moment time.Time) time.Time {
	year, month, day := moment.In(t.zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// runsOn lists the runs of one date, in order.
func (t *Timetable) runsOn(date time.Time) []time.Time {
	if !t.isRunDay(date) {
		return nil
	}
	const everyHour = 1<<24 - 1
	hourly := t.fields.Hour&everyHour == everyHour
	var runs []time.Time
	for minute := range 24 * 60 {
		if t.fields.Hour&(1<<(minute/60)) == 0 || t.fields.Minute&(1<<(minute%60)) == 0 {
			continue
		}
		first, last := t.moments(date.Add(time.Duration(minute) * time.Minute))
		runs = append(runs, first)
		if hourly && !last.Equal(first) { // Such a schedule keeps its beat through an hour that is repeated.
			runs = append(runs, last)
		}
	}
	slices.SortFunc(runs, time.Time.Compare)
	return runs
}

// moments returns when the wall clock first and last shows a time, which differ only as the clocks go back.
// For a time that the clocks skip, both are the moment of the jump.
func (t *Timetable) moments(wall time.Time) (first, last time.Time) {
	dayBefore := wall.Add(-24 * time.Hour).In(t.zone)
	dayAfter := wall.Add(24 * time.Hour).In(t.zone)
	for _, near := range []time.Time{dayBefore, dayAfter} {
		_, offset := near.Zone()
		moment := wall.Add(-time.Duration(offset) * time.Second).In(t.zone)
		if _, actual := moment.Zone(); actual == offset {
			first = cmp.Or(first, moment)
			last = moment
		}
	}
	if first.IsZero() {
		_, jump := dayBefore.ZoneBounds()
		return jump, jump
	}
	return first, last
}

// isRunDay reports whether a date has runs: its own, or those of the days off beside it.
func (t *Timetable) isRunDay(date time.Time) bool {
	if t.onHoliday == Skip {
		return t.names(date) && !t.calendar.IsHoliday(date)
	}
	if !t.calendar.IsWorkday(date) {
		return false
	}
	towardsDaysOff := 1
	if t.onHoliday == Next {
		towardsDaysOff = -1
	}
	for !t.names(date) {
		date = date.AddDate(0, 0, towardsDaysOff)
		if t.calendar.IsWorkday(date) {
			return false
		}
	}
	return true
}

// names reports whether the day, month and weekday fields take in a date.
func (t *Timetable) names(date time.Time) bool {
	return t.fields.Next(date.Add(-time.Second)).Sub(date) < 24*time.Hour
}
