package settings_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/settings"
)

const staff = `address,name,groups,department,limit,language
aiko@example.com,Aiko,sales,Sales,"50,000",ja
ken@example.org,Ken,finance ops,Finance,,
`

func withSteps(name, steps string) string {
	return fmt.Sprintf("[[process]]\nname = %q\nparam = [{ name = \"n\", type = \"integer\" }]\nstep = [%s]\n", name, steps)
}

func TestStepsThatDoNotLoad(t *testing.T) {
	const read = `{ name = "read", command = ["x"], gives = [{ name = "total", type = "integer" }] }`
	for text, want := range map[string]string{
		withSteps("a", `{ name = "s", approvers = ["b@example.com"], when = "total > 1" }, `+read):        "when: unknown name total",
		withSteps("a", `{ name = "s", command = ["x"], gives = [{ name = "n" }] }`):                       "each name has one source",
		withSteps("a", `{ name = "s", approvers = ["@finance"] }`):                                        "needs the people file",
		withSteps("a", `{ name = "s", approvers = ["{n}"] }`):                                             `type = "email"`,
		withSteps("a", `{ name = "s", approvers = ["{requester.boss}"] }`):                                "is not a bare address",
		withSteps("a", `{ name = "s", approvers = ["b@example.com"], need = "most" }`):                    `write "all"`,
		withSteps("a", `{ name = "s", approvers = ["b@example.com"], escalate_after = "1d" }`):            "escalate_to together",
		withSteps("a", `{ name = "s", until = "n" }`):                                                     `type = "date"`,
		withSteps("a", `{ name = "s", wait = "3d", on = "windows" }`):                                     "on: is for a command",
		withSteps("a", `{ name = "s", wait = "3d", process = "b" }`):                                      "give one of",
		withSteps("a", `{ name = "s", command = ["x"], uses = "robot" }`):                                 "[licences] has no",
		withSteps("a", `{ name = "s", command = ["x"], was = ["read"] }, `+read):                          "another step's name too",
		withSteps("a", `{ name = "s", process = "c" }`):                                                   `there is no process "c"`,
		withSteps("a", `{ name = "s", process = "b" }`) + withSteps("b", `{ name = "s", process = "a" }`): "a → b → a",
		withSteps("a", `{ name = "s", process = "b" }, `+read) + withSteps("b", read):                     "each name has one source",
		process + `notices = ["done"]`:                                                                    `"done" is not an event`,
		process + `to = ["a@example.com"]`:                                                                "to: unknown key: ",
		process + `when = "rows > 100"`:                                                                   "a true-or-false condition over: from",
		process + "per_row = true\ncolumn = [{ name = \"c\" }]\nwhen = \"totals.c > 1\"":                  "no column \"c\" of type integer",
	} {
		_, err := load(t, least+text)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "did you mean") {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestDays(t *testing.T) {
	for text, want := range map[string]time.Duration{"3d": 72 * time.Hour, "1d12h": 36 * time.Hour, "0.5d": 12 * time.Hour, "90s": 90 * time.Second, "d": -1, "-1d": -1, "1d5": -1, "NaNd": -1} {
		var got settings.Duration
		if err := got.UnmarshalText([]byte(text)); (err != nil) != (want < 0) || err == nil && got.Duration != want {
			t.Errorf("%s: %s, %v", text, got, err)
		}
	}
}

func TestConditionsOverPeopleSheetsAndGivenValues(t *testing.T) {
	const aiko = "aiko@example.com"
	for _, c := range []struct{ when, from, total, want string }{
		{"requester.department == 'Sales'", aiko, "", "true"},
		{"requester.department != 'Sales'", "new@example.com", "", "new@example.com is not in the people file"},
		{"requester.grade == 'A'", aiko, "", `no column "grade"`},
		{"n > requester.limit", aiko, "", "true"},
		{"n > requester.limit", "ken@example.org", "", "fix row 3"},
		{"'sales' in requester.groups", aiko, "", "true"},
		{"from endsWith '@example.com'", aiko, "", "true"},
		{"rows == 2 && totals.yen > 100", aiko, "", "true"},
		{"total > 5", aiko, "6", "true"},
		{"total == 5", aiko, "", "no value was given for total"},
		{"n < 0 && total > 5", aiko, "", "false"},
		{"total != nil && total > 5", aiko, "", "false"},
	} {
		s := mustLoad(t, least+"people = \"p.csv\"\n"+withSteps("a", `{ name = "read", command = ["x"], gives = [{ name = "total", type = "integer" }] },
			{ name = "ask", approvers = ["@finance"], when = "`+c.when+`" }, { name = "row", command = ["x"], per_row = true }`)+
			`column = [{ name = "yen", type = "integer" }]`, "p.csv", staff)
		facts := settings.Facts{
			Values: map[string]string{"n": "60000"}, From: c.from, People: s.People,
			Sheet: &settings.SheetFacts{Rows: 2, Totals: map[string]string{"yen": "130"}},
		}
		if c.total != "" {
			facts.Values["total"] = c.total
		}
		applies, err := s.Processes[0].Steps[1].Applies(facts)
		if got := fmt.Sprint(applies, err); !strings.Contains(got, c.want) || err != nil && c.want == "false" {
			t.Errorf("%s from %s: %s, want %s", c.when, c.from, got, c.want)
		}
	}
}

func TestGroupsFollowThePeopleFile(t *testing.T) {
	s := mustLoad(t, `address = "robot@example.com"
admins = ["@ops"]
people = "p.csv"
senders = { allow = ["@sales"], verify = "none" }
`+process, "p.csv", staff)
	state := func() string {
		starts, err := s.Admits(s.Senders.Allow, "aiko@example.com")
		hears, _ := s.MayWrite("", "ken@example.org")
		_, language := s.Reader("aiko@example.com", nil)
		return fmt.Sprint(starts, hears, s.AdminAddresses(), language, errors.Is(err, people.ErrBroken))
	}
	if got, want := state(), "true true [ken@example.org]jafalse"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if err := os.WriteFile(filepath.Join(s.Dir, "p.csv"), []byte("address\nnobody\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, want := state(), "false false []entrue"; got != want {
		t.Errorf("with a broken file: got %s, want %s", got, want)
	}
}
