package alert

import (
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// The kinds of problem that a change of the files brings. The upkeep alerts them as it meets the change.
const (
	// People is a people file that cannot be used.
	People = "people"
	// Gone is a process that has left the settings while it has jobs under way.
	Gone = "gone"
)

// IsOfSettings reports whether a lasting fault is of one of those kinds.
func IsOfSettings(name string) bool {
	kind, _, _ := strings.Cut(name, ":")
	return kind == People || kind == Gone
}

// OfSettings lists the problems of those kinds. It reads the people file.
func OfSettings(s *settings.Settings, status *queue.Status) []Problem {
	problems := gone(s, status)
	if _, err := s.People(); err != nil {
		problems = append(problems, Problem{Kind: People, Text: catalog.PeopleFileBroken.With(err.Error()), Fix: "mailrun check"})
	}
	return problems
}

func gone(s *settings.Settings, status *queue.Status) (problems []Problem) {
	for _, process := range status.Processes {
		underWay := 0
		for state, count := range process.Jobs {
			if !state.Ended() {
				underWay += count
			}
		}
		if underWay > 0 && s.Process(process.Name) == nil {
			problems = append(problems, Problem{
				Kind: Gone, Of: process.Name, Text: catalog.ProcessHasGone.With(process.Name, underWay), Fix: "mailrun jobs --process " + process.Name,
			})
		}
	}
	return problems
}
