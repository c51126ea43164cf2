package catalog

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// saidByConsole reads the messages that the console's code and pages look up.
func saidByConsole(t *testing.T) map[string]bool {
	said := map[string]bool{}
	lookUp := regexp.MustCompile(`(?:\bsay\(|catalog\.Console\(|[{(]t )("(?:[^"\\]|\\.)*")`)
	err := filepath.WalkDir("../../console", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, found := range lookUp.FindAllSubmatch(source, -1) {
			english, _ := strconv.Unquote(string(found[1]))
			said[english] = true
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return said
}

func TestTheConsoleSaysEverythingInJapaneseToo(t *testing.T) {
	said := saidByConsole(t)
	for _, message := range consoleMessages() {
		if !said[message.EN] {
			t.Errorf("nothing says %q, or it is listed twice", message.EN)
		}
		if !maps.Equal(arguments(message.EN), arguments(message.JA)) {
			t.Errorf("%q and %q take different arguments", message.EN, message.JA)
		}
		delete(said, message.EN)
	}
	for english := range said {
		t.Errorf("%q has no Japanese", english)
	}
}
