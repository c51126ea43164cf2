// Package hours measures working time: opening hours on a zone's wall clock, less holidays.
package hours

import (
	"math"
	"time"
)

const day = 24 * time.Hour

// Calendar says when work may be done. The zero value is always open.
//
// Hours follow the wall clock, so on a daylight-saving day an hour that is skipped never opens and one that is
// repeated opens twice. A holiday closes from midnight to midnight, even through a night shift.
type Calendar struct {
	week     *week // nil: always open
	holidays map[date]bool
	public   *publicHolidays // nil: no country's
	zone     *time.Location
}

// week lists each weekday's open spans, ordered by start. They may overlap.
type week [7][]span

// span is the wall-clock time from start up to, but not including, end.
type span struct{ start, end time.Duration }

type date struct {
	year  int
	month time.Month
	day   int
}

func dateOf(t time.Time) date {
	y, m, d := t.Date()
	return date{y, m, d}
}

// Open reports whether t is working time. The opening minute is; the closing minute is not.
func (c Calendar) Open(t time.Time) bool {
	if c.week == nil {
		return true
	}
	open, _ := c.stretch(t)
	return open
}

// Next returns t if it is open, else the next opening.
func (c Calendar) Next(t time.Time) time.Time {
	for c.week != nil {
		open, length := c.stretch(t)
		if open {
			break
		}
		t = t.Add(length)
	}
	return t
}

// Add returns the earliest moment by which d of working time has passed since t, which is t unless d is positive.
func (c Calendar) Add(t time.Time, d time.Duration) time.Time {
	if c.week == nil {
		return t.Add(max(d, 0))
	}
	for d > 0 {
		open, length := c.stretch(t)
		if open {
			length = min(length, d)
			d -= length
		}
		t = t.Add(length)
	}
	return t
}

// Between returns the working time from a to b, which is zero unless b is later. Like Time.Sub, it saturates.
func (c Calendar) Between(a, b time.Time) time.Duration {
	if c.week == nil {
		return max(b.Sub(a), 0)
	}
	var total time.Duration
	for a.Before(b) {
		open, length := c.stretch(a)
		if open {
			total += min(length, b.Sub(a))
		}
		if total < 0 {
			return math.MaxInt64
		}
		a = a.Add(length)
	}
	return total
}

// stretch reports whether t is open, and a positive time for which that holds at least.
// It stops where the zone's offset changes, so wall-clock and real time agree within a stretch.
func (c Calendar) stretch(t time.Time) (open bool, length time.Duration) {
	t = t.In(c.zone)
	h, m, s := t.Clock()
	clock := time.Duration(h*3600+m*60+s)*time.Second + time.Duration(t.Nanosecond())
	open, until := c.at(t, clock)
	length = until - clock
	if _, change := t.ZoneBounds(); change.After(t) {
		length = min(length, change.Sub(t))
	}
	return open, length
}

func (c Calendar) at(local time.Time, clock time.Duration) (open bool, until time.Duration) {
	if c.IsHoliday(local) {
		return false, day
	}
	for _, s := range c.week[local.Weekday()] {
		if clock < s.start {
			return false, s.start
		}
		if clock < s.end {
			return true, s.end
		}
	}
	return false, day
}
