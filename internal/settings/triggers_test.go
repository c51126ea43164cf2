package settings_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestWrongTriggersAreNamed(t *testing.T) {
	const daily = "schedule = \"0 9 * * *\"\n"
	for keys, want := range map[string]string{
		`mailbox = "invoices"`:                              `mailbox: there is none called "invoices"`,
		`match = {}`:                                        "match: give to, from, files or subject",
		`match = { from = [] }`:                             "match.from: an empty list",
		`match = { from = ["bank.example"] }`:               `match.from: "bank.example" is not understood`,
		`match = { from = ["@banks"] }`:                     "match.from: a @group needs the people file",
		`match = { files = [".pdf"] }`:                      `match.files: ".pdf" is not a pattern`,
		`match = { files = ["[.pdf"] }`:                     `match.files: "[.pdf" is not a pattern`,
		`match = { subject = "(" }`:                         "match.subject: error parsing",
		`match = { file = ["*.pdf"] }`:                      `did you mean "files"?`,
		"automatic = true\nmatch = { subject = \"x\" }":     "automatic: say whose",
		`on_holiday = "next"`:                               "on_holiday: is for a process with a schedule",
		daily + `on_holiday = "later"`:                      `on_holiday: write "previous"`,
		`schedule = "9:00"`:                                 "schedule: in \"9:00\", there must be five fields",
		`calendar = "japan"`:                                `calendar: "japan" is not known`,
		daily + `param = [{ name = "n", required = true }]`: `param "n" is required: give it a default`,
	} {
		if _, err := load(t, least+process+keys); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngot  %v\nwant %s", keys, err, want)
		}
	}
}

func TestACalendarAddsToHolidaysAndIsInherited(t *testing.T) {
	s := mustLoad(t, least+`timezone = "Asia/Tokyo"
calendar = "jp"
process = [
  { name = "own", command = ["a"], holidays = ["2027-01-04"] },
  { name = "abroad", command = ["a"], calendar = "" },
]`)
	newYear := time.Date(2027, 1, 1, 9, 0, 0, 0, s.Zone)
	own := s.Processes[0].Calendar
	if s.Calendar.Open(newYear) || own.Open(newYear) || own.Open(newYear.AddDate(0, 0, 3)) || !own.Open(newYear.AddDate(0, 0, 4)) {
		t.Error("the holidays are not those of both lists")
	}
	if !s.Processes[1].Calendar.Open(newYear) {
		t.Error("an empty calendar did not undo the top level's")
	}
}
