// Package session has the starters that docs/reference/robots.md shows.
package session

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/testbed/pipeline"
)

var starters = map[string][]string{
	"session.py":  {"python3"},
	"session.ps1": {"pwsh", "-NoProfile", "-NonInteractive", "-File"},
}

func TestStartersTakeRows(t *testing.T) {
	t.Setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
	for file, interpreter := range starters {
		t.Run(file, func(t *testing.T) {
			if _, err := exec.LookPath(interpreter[0]); err != nil {
				t.Skip(interpreter[0], "is not installed")
			}
			r := pipeline.New(t, `[[process]]
name = "enter"
subjects = ["enter"]
column = [{ name = "item" }, { name = "note" }]
per_row = true
session = true
command = ["`+strings.Join(interpreter, `", "`)+`", "`+file+`"]`)
			r.Copy(file)
			job := r.Ask("enter", "", pipeline.File{Name: "a.csv", Content: "item,note\n付箋 'A' & $B,x\n,y\npens,z\n"})
			_, files := r.Notice(job, "completed")
			pipeline.Contains(t, files["a.csv"], "Entered 付箋 'A' & $B.", "Please name the item.", "Entered pens.")
		})
	}
}

func TestTheManualShowsTheseFiles(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	for file := range starters {
		if !strings.Contains(read("../../docs/reference/robots.md"), read(file)) {
			t.Errorf("docs/reference/robots.md differs from %s", file)
		}
	}
}
