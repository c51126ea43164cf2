package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mailrun/mailrun/internal/testbed"
)

// TestExampleOffice plays each scenario of examples/office. It stands here because it needs the program.
func TestExampleOffice(t *testing.T) {
	testbed.Need(t, "sh")
	office := t.TempDir()
	if err := os.CopyFS(office, os.DirFS("../../examples/office")); err != nil {
		t.Fatal(err)
	}
	scenarios, _ := filepath.Glob(filepath.Join(office, "scenarios", "*.toml"))
	if len(scenarios) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, scenario := range scenarios {
		t.Run(filepath.Base(scenario), func(t *testing.T) {
			t.Parallel()
			if filepath.Base(scenario) == "orders.toml" {
				testbed.Need(t, "python3")
			}
			try := exec.Command("mailrun", "--config", filepath.Join(office, "mailrun.toml"), "try", scenario)
			if output, err := try.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
