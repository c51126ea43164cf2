package try

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/mailrun/mailrun/internal/settings"
)

// scenario is a scenario file. The fields without a key are filled in as it is checked.
type scenario struct {
	Start     any            `toml:"start"`
	Stub      map[string]any `toml:"stub"`
	Schedules []string       `toml:"schedules"`
	Turns     []*turn        `toml:"mail"`
	Expect    *expectation   `toml:"expect"`

	path        string
	start       time.Time
	stubs       map[string]stub
	unscheduled []string
}

// read returns a scenario that is ready to play. A saved mail makes one of a single turn.
// Its error is a *settings.Error.
func read(s *settings.Settings, path string) (*scenario, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, &settings.Error{Problems: []string{err.Error()}}
	}
	if absolute, _ := filepath.Abs(path); absolute == s.Path {
		return nil, &settings.Error{Problems: []string{path + ": these are the settings: name a scenario, as in `mailrun try scenarios`"}}
	}
	sc := &scenario{path: path}
	if !isScenario(path) {
		sc.Turns = []*turn{{Saved: path, saved: data}}
		return sc, nil
	}
	problems := settings.Decode(path, sc)
	if len(problems) == 0 {
		sc.prepare(place{path: path, lines: strings.Split(string(data), "\n"), problems: &problems}, s)
	}
	if len(problems) > 0 {
		return nil, &settings.Error{Problems: problems}
	}
	return sc, nil
}

// expectsSomething is false for a saved mail, and for a scenario that only shows a conversation.
func (sc *scenario) expectsSomething() bool {
	return sc.Expect != nil || slices.ContainsFunc(sc.Turns, func(t *turn) bool { return t.Expect != nil })
}

func isScenario(path string) bool { return hasExtension(path, ".toml") }

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

func (sc *scenario) prepare(at place, s *settings.Settings) {
	sc.prepareStart(at, s.Zone)
	sc.prepareSchedules(at, s)
	sc.stubs = readStubs(at, s, sc.Stub)
	at.need(len(sc.Turns) > 0, "mail", `nothing happens in this scenario: add a [[mail]] with from and subject, or with after = "1d"`)
	for i, t := range sc.Turns {
		t.prepare(at.table("[[mail]]", i), s)
	}
	if sc.Expect != nil {
		sc.Expect.prepare(at.table("[expect]", 0), s)
	}
}

func (sc *scenario) prepareStart(at place, zone *time.Location) {
	switch start := sc.Start.(type) {
	case nil:
	case toml.LocalDateTime:
		sc.start = start.AsTime(zone)
	case toml.LocalDate:
		sc.start = start.AsTime(zone)
	case time.Time:
		sc.start = start
	default:
		at.need(false, "start", "write a date and time without quotes, as in start = 2027-01-04T09:00:00")
	}
}

func (sc *scenario) prepareSchedules(at place, s *settings.Settings) {
	for _, name := range sc.Schedules {
		p := s.Process(name)
		at.need(p != nil && p.Timetable != nil, "schedules", "no process called %q has a schedule", name)
	}
	for _, p := range s.Processes {
		if sc.Schedules != nil && !slices.Contains(sc.Schedules, p.Name) {
			sc.unscheduled = append(sc.unscheduled, p.Name)
		}
	}
}

// plain writes a TOML value as a sender would.
func plain(given any) string {
	if number, isFraction := given.(float64); isFraction {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(given)
}

// list reads a TOML value that is one text or a list of them.
func list(given any) (texts []string) {
	switch given := given.(type) {
	case nil:
	case []any:
		for _, item := range given {
			texts = append(texts, plain(item))
		}
	default:
		texts = []string{plain(given)}
	}
	return texts
}
