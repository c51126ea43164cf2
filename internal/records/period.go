package records

import (
	"fmt"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/text/fold"
)

// Period runs from Since up to, but not including, Until. A zero time leaves that side open.
type Period struct{ Since, Until time.Time }

func (p Period) has(t time.Time) bool {
	return !t.Before(p.Since) && (p.Until.IsZero() || t.Before(p.Until))
}

// ParsePeriod reads a year, a month, a day, a minute or a second, and returns all of it. So a search until
// 2026-12-31 includes that day. A time without an offset is in zone.
func ParsePeriod(text string, zone *time.Location) (Period, error) {
	written := strings.ToUpper(fold.String(text))
	written = strings.NewReplacer("/", "-", " ", "T").Replace(written)
	forms := []struct {
		layout              string
		years, months, days int
		rest                time.Duration
	}{
		{layout: "2006", years: 1},
		{layout: "2006-1", months: 1},
		{layout: "2006-1-2", days: 1},
		{layout: "2006-1-2T15:04", rest: time.Minute},
		{layout: "2006-1-2T15:04:05", rest: time.Second},
		{layout: time.RFC3339, rest: time.Second},
	}
	for _, form := range forms {
		if start, err := time.ParseInLocation(form.layout, written, zone); err == nil {
			return Period{start, start.AddDate(form.years, form.months, form.days).Add(form.rest)}, nil
		}
	}
	return Period{}, fmt.Errorf("%q is not a date: write 2026, 2026-12, 2026-12-31 or 2026-12-31T09:00", text)
}

// ParseBounds returns the period from the start of since to the end of until. Either may be empty.
func ParseBounds(since, until string, zone *time.Location) (bounds Period, err error) {
	if since != "" {
		first, err := ParsePeriod(since, zone)
		if err != nil {
			return Period{}, err
		}
		bounds.Since = first.Since
	}
	if until != "" {
		last, err := ParsePeriod(until, zone)
		if err != nil {
			return Period{}, err
		}
		bounds.Until = last.Until
	}
	if !bounds.Until.IsZero() && !bounds.Since.Before(bounds.Until) {
		return Period{}, fmt.Errorf("%s is after %s, so nothing lies between them", since, until)
	}
	return bounds, nil
}
