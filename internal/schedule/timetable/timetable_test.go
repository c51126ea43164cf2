package timetable

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"github.com/mailrun/mailrun/internal/settings/hours"
)

const layout = "2006-01-02 15:04 -07"

type office struct{ zone, hours, country, onHoliday string }

func (o office) timetable(t *testing.T, text string) *Timetable {
	t.Helper()
	zone, err := time.LoadLocation(o.zone)
	must(t, err)
	calendar, err := hours.Parse(o.hours, nil, zone)
	must(t, err)
	calendar, err = calendar.WithCountry(o.country, zone)
	must(t, err)
	table, err := Parse(text, o.onHoliday, calendar, zone)
	must(t, err)
	return table
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRuns(t *testing.T) {
	utc := office{zone: "UTC"}
	berlin := office{zone: "Europe/Berlin"}
	tokyo := func(onHoliday string) office { return office{"Asia/Tokyo", "Mon-Fri 09:00-17:00", "jp", onHoliday} }
	for name, c := range map[string]struct {
		office
		schedule string
		// runs follow one another. The first is only where the search starts.
		runs []string
	}{
		"month ends":     {utc, "0 9 L * *", []string{"2028-01-01 00:00 +00", "2028-01-31 09:00 +00", "2028-02-29 09:00 +00", "2028-03-31 09:00 +00", "2028-04-30 09:00 +00"}},
		"15th and last":  {utc, "０ 9 15,l * *", []string{"2027-02-01 00:00 +00", "2027-02-15 09:00 +00", "2027-02-28 09:00 +00"}},
		"day or weekday": {utc, "0 9 1 * 7", []string{"2027-01-30 00:00 +00", "2027-01-31 09:00 +00", "2027-02-01 09:00 +00", "2027-02-07 09:00 +00"}},
		"last or Monday": {utc, "0 9 L * Mon", []string{"2027-01-26 00:00 +00", "2027-01-31 09:00 +00", "2027-02-01 09:00 +00"}},
		"nth weekdays":   {utc, "0 9 * * Mon#2,Fri#L", []string{"2027-01-01 00:00 +00", "2027-01-11 09:00 +00", "2027-01-29 09:00 +00"}},
		"leap day":       {utc, "0 0 29 2 *", []string{"2096-03-01 00:00 +00", "2104-02-29 00:00 +00"}},

		"a skipped time runs at the jump": {berlin, "15,30 2 * * *", []string{"2027-03-27 12:00 +01", "2027-03-28 03:00 +02", "2027-03-29 02:15 +02"}},
		"a repeated time runs once":       {berlin, "30 2 * * *", []string{"2027-10-30 12:00 +02", "2027-10-31 02:30 +02", "2027-11-01 02:30 +01"}},
		"hourly as the clocks go back":    {berlin, "0 * * * *", []string{"2027-10-31 01:30 +02", "2027-10-31 02:00 +02", "2027-10-31 02:00 +01", "2027-10-31 03:00 +01"}},
		"hourly as they go forward":       {berlin, "0 * * * *", []string{"2027-03-28 00:30 +01", "2027-03-28 01:00 +01", "2027-03-28 03:00 +02", "2027-03-28 04:00 +02"}},
		"a skipped midnight":              {office{zone: "America/Santiago"}, "0 0 * * *", []string{"2026-09-05 12:00 -04", "2026-09-06 01:00 -03", "2026-09-07 00:00 -03"}},

		"Golden Week is skipped":       {tokyo(Skip), "0 9 * * 1-5", []string{"2026-05-01 12:00 +09", "2026-05-07 09:00 +09"}},
		"a weekend is not skipped":     {tokyo(Skip), "0 9 L * *", []string{"2027-01-01 00:00 +09", "2027-01-31 09:00 +09"}},
		"before a weekend":             {tokyo(Previous), "0 9 L * *", []string{"2027-01-01 00:00 +09", "2027-01-29 09:00 +09", "2027-02-26 09:00 +09", "2027-03-31 09:00 +09"}},
		"back into the month before":   {tokyo(Previous), "0 9 1 * *", []string{"2026-12-02 00:00 +09", "2026-12-31 09:00 +09", "2027-02-01 09:00 +09"}},
		"after three holidays":         {tokyo(Next), "0 9 20 * *", []string{"2026-09-01 00:00 +09", "2026-09-24 09:00 +09", "2026-10-20 09:00 +09"}},
		"moved runs that meet are one": {tokyo(Next), "0 9 * * *", []string{"2026-05-01 12:00 +09", "2026-05-07 09:00 +09", "2026-05-08 09:00 +09"}},
		"made up in the year before":   {office{zone: "UTC", country: "US"}, "0 9 * * *", []string{"2027-12-30 12:00 +00", "2028-01-02 09:00 +00"}},
	} {
		t.Run(name, func(t *testing.T) {
			table := c.timetable(t, c.schedule)
			start, err := time.Parse(layout, c.runs[0])
			must(t, err)
			got := []string{c.runs[0]}
			for at := start; len(got) < len(c.runs); {
				next := table.After(at)
				got = append(got, next.Format(layout))
				if latest := table.Latest(start, next); !latest.Equal(next) {
					t.Errorf("at %v the latest run is %v", next, latest)
				}
				if early := table.Latest(at, next.Add(-time.Millisecond)); !early.IsZero() {
					t.Errorf("%v is due before %v", early, next)
				}
				at = next
			}
			if diff := cmp.Diff(c.runs, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAScheduleOfHolidaysAloneNeverRuns(t *testing.T) {
	if run := (office{zone: "UTC", country: "jp"}).timetable(t, "0 9 1 1 *").After(time.Unix(1_800_000_000, 0)); !run.IsZero() {
		t.Error(run)
	}
}

func TestWrongSchedules(t *testing.T) {
	for _, text := range []string{" ", "@daily", "0 9 * *", "0 0 9 * * *", "60 9 * * *", "0 24 * * *", "0 9 30 2 *", "0 9 * * Funday", "*/0 * * * *", "TZ=UTC 9 * * *", ", 9 * * *", "0 , * * *"} {
		if _, err := Parse(text, "", hours.Calendar{}, time.UTC); err == nil || !strings.HasPrefix(err.Error(), "schedule: ") {
			t.Errorf("%q: %v", text, err)
		}
	}
}
