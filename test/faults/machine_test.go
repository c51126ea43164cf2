//go:build linux

package faults

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func (r *rig) glob(pattern string) []string {
	paths, err := filepath.Glob(r.path(pattern))
	must(r, err)
	return paths
}

// The worker alone gets a disk of 1 MB, in a mount namespace of its own, or else a limit on a file's size.
func TestWorkersDiskIsFull(t *testing.T) {
	t.Parallel()
	for name, confined := range map[string][]string{
		"no space left":  {"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=1m tmpfs "$TMPDIR" && exec "$@"`, "sh"},
		"file too large": {"sh", "-c", `ulimit -f 1024 && exec "$@"`, "sh"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, setup{})
			if output, err := r.command(append(confined, "true")...).CombinedOutput(); err != nil {
				t.Skipf("this machine does not allow it: %v: %s", err, output)
			}
			r.askSized(report, 2<<20)
			r.ask(single, report)
			r.run("dispatch")
			r.spawn(append(confined, binary, "work", "--concurrency", "1")...).expect(0)
			r.expectStates("failed not_started", "completed", "completed")
			r.finish(allow{failures: "not_started"})
			r.expectAlert(name)

			r.run("retry --failed", "work")
			r.expectStates("completed", "completed", "completed")
		})
	}
}

func TestStepFloodsItsOutput(t *testing.T) {
	r := newRig(t, setup{hook: `yes out | head -c 100M; yes log | head -c 100M >&2; grep VmHWM /proc/$PPID/status > peak`})
	r.ask(single)
	r.finish(allow{})
	stored, err := r.db.MemoryUsage(t.Context(), key("job:"+r.jobs()[0].ID), 0).Result()
	must(t, err)
	peakKB, err := strconv.Atoi(strings.Fields(r.lines("peak")[0])[1])
	must(t, err)
	if mailed := len(r.smtp.Sent()[2].Raw); stored > 1<<20 || mailed > 1<<20 || peakKB > 64<<10 {
		t.Errorf("the job takes %d bytes and its notice %d, and the worker took %d KB", stored, mailed, peakKB)
	}
}
