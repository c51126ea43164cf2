//go:build unix

package worker

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mailrun/mailrun/internal/program"
)

func TestAStepFindsNothingThatAnEarlierOneLeft(t *testing.T) {
	runner := program.NewRunner()
	defer runner.Close()
	var w workspace
	for _, script := range []string{
		"true", "true", // by now the folders are known to be empty
		"touch input/a output/b values/c", "true",
		"mkdir output/deep; touch output/deep/a", "true",
		"touch input/a; cp -a input/. output", "true",
		"touch output/a; touch -r values output", "true",
		"rmdir values; mkdir values; touch values/a", "true",
	} {
		if err := w.prepare(t.Context(), nil, runner, nil, nil); err != nil {
			t.Fatal(err)
		}
		for _, folder := range workspaceFolders {
			if left, err := os.ReadDir(filepath.Join(w.dir, folder)); err != nil || len(left) > 0 {
				t.Fatalf("%s has %v (%v)", folder, left, err)
			}
		}
		step := exec.CommandContext(t.Context(), "sh", "-c", script)
		step.Dir = w.dir
		if output, err := step.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", script, err, output)
		}
	}
}
