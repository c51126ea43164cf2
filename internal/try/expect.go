package try

import (
	"maps"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// noJob is the state to expect of a mail that starts nothing.
const noJob = "none"

// expectation is the [expect] table, or a turn's own. What it leaves out is not checked.
type expectation struct {
	// Process chooses the job that the next five keys are about.
	Process    string         `toml:"process"`
	State      string         `toml:"state"`
	Step       *string        `toml:"step"`
	WaitingFor string         `toml:"waiting_for"`
	Params     map[string]any `toml:"params"`
	Rows       map[string]int `toml:"rows"`

	Jobs *int `toml:"jobs"`
	// Notices has all the events that went to an address, in order, and Says texts that stand in those notices.
	Notices map[string][]string `toml:"notices"`
	Says    map[string]any      `toml:"says"`

	// Status and Output are those of a command or the API.
	Status *int `toml:"status"`
	Output any  `toml:"output"`

	at place
}

func (e *expectation) prepare(at place, s *settings.Settings) {
	e.at = at
	oneOf := func(key, given string, known []string) {
		at.need(given == "" || slices.Contains(known, given), key, "%q is not known: choose among %s", given, strings.Join(known, ", "))
	}
	oneOf("process", e.Process, s.Names())
	oneOf("state", e.State, append(texts(queue.States()), noJob))
	oneOf("waiting_for", e.WaitingFor, texts(queue.Waits()))
	if e.Step != nil {
		oneOf("step", *e.Step, stepNames(s))
	}
	for _, outcome := range slices.Sorted(maps.Keys(e.Rows)) {
		oneOf("rows", outcome, slices.Sorted(maps.Keys(rowCounts(&queue.Rows{}))))
	}
	for _, address := range slices.Sorted(maps.Keys(e.Notices)) {
		at.need(people.IsAddress(address), "notices", `%q is not an address: write notices = { "aiko@example.com" = ["received"] }`, address)
		for _, event := range e.Notices[address] {
			oneOf("notices", event, events)
		}
	}
	for _, address := range slices.Sorted(maps.Keys(e.Says)) {
		at.need(people.IsAddress(address), "says", `%q is not an address: write says = { "aiko@example.com" = "Ordered." }`, address)
	}
}

func texts[T ~string](names []T) (all []string) {
	for _, name := range names {
		all = append(all, string(name))
	}
	return all
}

func stepNames(s *settings.Settings) (names []string) {
	for _, p := range s.Processes {
		for _, step := range p.Steps {
			names = append(names, step.Name)
		}
	}
	return names
}

func rowCounts(rows *queue.Rows) map[string]int {
	return map[string]int{
		"left": rows.Left, "completed": rows.Completed, "rejected": rows.Rejected,
		"failed": rows.Failed, "cancelled": rows.Cancelled, "unknown": rows.Unknown,
	}
}
