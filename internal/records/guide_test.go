package records

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

// backUpAsGuided runs the commands of the manual's guide, as they stand there, and returns the backup's folder.
func backUpAsGuided(t *testing.T, r *rig) string {
	testbed.Need(t, "redis-cli")
	testbed.Need(t, "sqlite3")
	manual, err := os.ReadFile("../../docs/reference/records.md")
	must(t, err)
	_, guide, _ := strings.Cut(string(manual), "## Backup and restore")
	_, commands, _ := strings.Cut(guide, "```sh\n")
	commands, _, _ = strings.Cut(commands, "```")
	shell := exec.Command("sh", "-ec", strings.ReplaceAll(commands, "redis-cli", "redis-cli -u "+r.redis.URL))
	shell.Dir = filepath.Dir(r.s.Records.SQLite)
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(shell.Dir, "backup")
}

func guidedRig(t *testing.T) *rig {
	r := &rig{t: t, pair: sqliteAndFolder(t), redis: testbed.Redis(t, "--repl-diskless-sync-delay", "0")}
	r.configure("")
	return r
}

func TestGuideAfterRedisWasLost(t *testing.T) {
	t.Parallel()
	r := guidedRig(t)
	r.finish(queue.Job{}, queue.Completed, "a=old")
	job := r.add(queue.Job{Key: "inv-1"}, "a=the bill")
	r.record()
	backup := backUpAsGuided(t, r)
	r.become(r.claim("pay"), queue.Completed)
	r.record()
	r.redis.Kill()

	r.redis = testbed.Redis(t, "--dir", backup, "--appendonly", "no")
	must(t, r.redis.Client().ConfigSet(t.Context(), "appendonly", "yes").Err())
	r.configure("")
	equal(t, r.state(job.ID), "queued/")
	r.reconcile()
	equal(t, r.state(job.ID), "completed/")
	equal(t, r.comesAgain("resent", "inv-1"), queue.Refused)
	equal(t, r.send(), "")
	r.redis.Kill()
}

func TestGuideAfterTheDatabaseWasLost(t *testing.T) {
	t.Parallel()
	r := guidedRig(t)
	old := r.finish(queue.Job{}, queue.Completed, "a=old")
	r.record()
	r.purge()
	backup := backUpAsGuided(t, r)
	later := r.finish(queue.Job{}, queue.Completed, "a=later")
	r.record()

	must(t, os.Rename(filepath.Join(backup, "records.db"), r.s.Records.SQLite))
	r.record()
	r.purge()
	equal(t, r.faults(), "")
	for id, want := range map[string]string{old.ID: "old", later.ID: "later"} {
		files, err := r.evidence(id)
		must(t, err)
		equal(t, files["input/a"], want)
		equal(t, r.inRedis(id), false)
	}
}
