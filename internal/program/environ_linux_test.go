package program

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestConcealVariables(t *testing.T) {
	if os.Getenv("PROGRAM_TEST_SECRET") == "" {
		child := exec.Command(must(os.Executable()), "-test.run=^TestConcealVariables$")
		child.Env = []string{"BEFORE=1", "PROGRAM_TEST_SECRET=hunter2", "AFTER=2"}
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
		return
	}
	ConcealVariables([]string{"PROGRAM_TEST_SECRET"})
	shown := strings.ReplaceAll(string(must(os.ReadFile("/proc/self/environ"))), "\x00", "")
	if shown != "BEFORE=1PROGRAM_TEST_SECRET=AFTER=2" || os.Getenv("PROGRAM_TEST_SECRET") != "hunter2" {
		t.Errorf("/proc shows %q", shown)
	}
}
