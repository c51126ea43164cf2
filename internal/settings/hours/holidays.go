package hours

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rickar/cal/v2"
)

// WithCountry adds the public holidays of a country, such as "jp". The empty code adds none.
func (c Calendar) WithCountry(code string, zone *time.Location) (Calendar, error) {
	if code == "" {
		return c, nil
	}
	known := countries()
	rules := known[strings.ToLower(strings.TrimSpace(code))]
	if rules == nil {
		return c, fmt.Errorf("calendar: %q is not known; list its days in holidays, or choose among %s",
			code, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	if c.week == nil {
		c.week = &week{}
		for weekday := range c.week {
			c.week[weekday] = []span{{0, day}}
		}
	}
	c.zone = zone
	c.public = &publicHolidays{rules: rules, years: map[int]map[date]bool{}}
	return c, nil
}

// IsHoliday reports whether a date is a holiday. The date is read as it stands, whatever its zone.
func (c Calendar) IsHoliday(on time.Time) bool {
	return c.holidays[dateOf(on)] || c.public != nil && c.public.has(dateOf(on))
}

// IsWorkday reports whether a date has any working time. It reads the date as IsHoliday does.
func (c Calendar) IsWorkday(on time.Time) bool {
	return c.week == nil || len(c.week[on.Weekday()]) > 0 && !c.IsHoliday(on)
}

// WorksAllWeek reports whether every day of the week has working time.
func (c Calendar) WorksAllWeek() bool {
	return c.week == nil || !slices.ContainsFunc(c.week[:], func(spans []span) bool { return len(spans) == 0 })
}

// publicHolidays works out a year's days when that year is first asked for.
type publicHolidays struct {
	rules []*cal.Holiday
	years map[int]map[date]bool
}

// calculating is shared by all calendars, since some of the library's rules write to themselves.
var calculating sync.Mutex

func (p *publicHolidays) has(d date) bool {
	calculating.Lock()
	defer calculating.Unlock()
	if p.years[d.year] == nil {
		p.years[d.year] = p.around(d.year)
	}
	return p.years[d.year][d]
}

// around includes the years on either side, since a holiday at New Year may be made up for in another year.
func (p *publicHolidays) around(year int) map[date]bool {
	days := map[date]bool{}
	for _, rule := range p.rules {
		for y := year - 1; y <= year+1; y++ {
			actual, observed := rule.Calc(y)
			days[dateOf(actual)] = true
			days[dateOf(observed)] = true
		}
	}
	return days
}
