package try

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/worker"
)

// stub is what a step that is not run is taken to have done.
type stub struct {
	text   string
	values map[string]any
	files  []sandbox.File
	exit   int64
}

func (s stub) run(_ context.Context, job worker.Job) (string, error) {
	switch s.exit {
	case 0:
	case program.ExitWrongRequest:
		return "", worker.Reject(s.text)
	case program.ExitLater:
		return "", worker.ErrLater
	default:
		fmt.Fprintln(job.Log, s.text)
		return "", fmt.Errorf("exit status %d", s.exit)
	}
	for name, given := range s.values {
		if err := job.Set(name, plain(given)); err != nil {
			return "", err
		}
	}
	for _, file := range s.files {
		if err := os.WriteFile(filepath.Join(job.Output, file.Name), file.Data, 0o600); err != nil {
			return "", err
		}
	}
	return s.text, nil
}

// readStubs returns a stub table's entries by [settings.StubName]. A step's name alone stands for it in every process.
func readStubs(at place, s *settings.Settings, table map[string]any) map[string]stub {
	stubs := map[string]stub{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		given := readStub(at, name, table[name])
		var steps []*settings.Step
		var known []string
		for _, p := range s.Processes {
			for _, step := range p.Steps {
				if step.Kind != settings.Work {
					continue
				}
				known = append(known, step.Name)
				fullName := settings.StubName(p, step)
				if name == fullName || name == step.Name && table[fullName] == nil {
					stubs[fullName] = given
				}
				if name == fullName || name == step.Name {
					steps = append(steps, step)
				}
			}
		}
		at.need(len(steps) > 0, "stub", "no step with a command or function is called %q; there are: %s", name, strings.Join(known, ", "))
		given.checkValues(at, name, steps)
	}
	return stubs
}

func readStub(at place, name string, given any) (s stub) {
	if text, isText := given.(string); isText {
		return stub{text: text}
	}
	table, isTable := given.(map[string]any)
	at.need(isTable, "stub", `%s: write its text in quotes, or a table such as { text = "Done.", values = { total = 5 } }`, name)
	for _, key := range slices.Sorted(maps.Keys(table)) {
		understood := true
		switch key {
		case "text":
			s.text, understood = table[key].(string)
		case "values":
			s.values, understood = table[key].(map[string]any)
		case "exit":
			s.exit, understood = table[key].(int64)
		case "files":
			s.files = at.files("stub", list(table[key])...)
		default:
			understood = false
		}
		at.need(understood, "stub", `%s: %s: a stub has text = "…", values = { total = 5 }, files = ["…"] and exit = 1`, name, key)
	}
	return s
}

func (s stub) checkValues(at place, name string, steps []*settings.Step) {
	for _, key := range slices.Sorted(maps.Keys(s.values)) {
		gives := func(step *settings.Step) bool {
			_, declared := value.Named(step.Gives, key)
			return declared
		}
		at.need(len(steps) == 0 || slices.ContainsFunc(steps, gives), "stub", "%s: values: the step's `gives` has no %q", name, key)
	}
}
