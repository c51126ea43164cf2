package try

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
)

// place is a table in a scenario's file, so that a problem or an unmet expectation can name its line.
type place struct {
	path  string
	lines []string
	// first is the index of the table's first line.
	first    int
	problems *[]string
}

// table returns the place of a table, by its heading and its number among those that have it, from 0.
func (p place) table(heading string, number int) place {
	for i, line := range p.lines {
		if !strings.HasPrefix(strings.ReplaceAll(line, " ", ""), heading) {
			continue
		}
		if number == 0 {
			p.first = i
			break
		}
		number--
	}
	return p
}

// of returns "file:line: key" for a key of the table. The line is the table's own if the key is absent.
func (p place) of(key string) string {
	assignment := regexp.MustCompile(`(^|[{,.\[])\s*` + regexp.QuoteMeta(key) + `\s*[=.\]]`)
	found := p.first
	for i := p.first; i < len(p.lines); i++ {
		line := strings.TrimSpace(p.lines[i])
		if i > p.first && (strings.HasPrefix(line, "[[") || strings.HasPrefix(line, "[expect]")) {
			break
		}
		if !strings.HasPrefix(line, "#") && assignment.MatchString(line) {
			found = i
			break
		}
	}
	return fmt.Sprintf("%s:%d: %s", p.path, found+1, key)
}

// need notes a problem unless something holds.
func (p place) need(holds bool, key, format string, args ...any) {
	if !holds {
		*p.problems = append(*p.problems, p.of(key)+": "+fmt.Sprintf(format, args...))
	}
}

// files reads the files that a key names. Their paths start at the scenario's folder.
func (p place) files(key string, paths ...string) (files []sandbox.File) {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(p.path), path)
		}
		data, err := os.ReadFile(path)
		p.need(err == nil, key, "%v; paths start at the scenario's folder", err)
		files = append(files, sandbox.File{Name: filepath.Base(path), Data: data})
	}
	return files
}
