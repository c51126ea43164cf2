//go:build linux

package faults

import (
	"slices"
	"strings"
	"testing"
)

// The kinds of request that only these tests make.
const (
	robot  = "robot"  // a batch whose rows go to a session, which uses a licence
	hiring = "hiring" // a step, a child that uses the same licence, a step
)

const robotProcesses = `
[licences]
tool = 2

[[process]]
name = "robot"
subjects = ["robot"]
slots = 4
column = [{name = "item", required = true}]
step = [
  {name = "row", command = ["sh", "seat.sh", "session.sh"], per_row = true, session = true, uses = "tool"},
  {name = "total", command = ["sh", "step.sh"]},
]

[[process]]
name = "hiring"
subjects = ["hiring"]
slots = 4
step = [
  {name = "draft", command = ["sh", "step.sh"]},
  {name = "badge", process = "badge"},
  {name = "book", command = ["sh", "step.sh"]},
]

[[process]]
name = "badge"
subjects = ["badge"]
slots = 4
step = [{name = "print", command = ["sh", "seat.sh", "step.sh"], uses = "tool"}]
`

// seatScript stands in for a tool with two licences. The kernel frees a lock just as the program that has it ends.
const seatScript = `exec 8>seat1 9>seat2
flock -n 8 || flock -n 9 || echo "$MAILRUN_STEP" >> exceeded
. "./$1"
`

const sessionScript = `echo '{"ready": true}'
while read -r line; do
	id=${line#*\"id\":\"}
	id=${id%%\"*}
	MAILRUN_JOB=$id sh step.sh
	echo "{\"id\": \"$id\", \"exit\": $?}"
done
`

func (v *judge) noLicenceWasExceeded() {
	if steps := v.lines("exceeded"); len(steps) > 0 {
		v.Errorf("started without a free licence: %q", steps)
	}
}

// startedOneChild holds a job against the children that name it as their owner.
func (v *judge) startedOneChild(j job) {
	children := slices.DeleteFunc(v.jobs("--process", "badge"), func(child job) bool { return child.Owner != j.ID })
	if want := map[bool]int{true: 0, false: 1}[j.State == "failed" && j.Step == "draft"]; len(children) != want {
		v.Fatalf("job %s is %s at %s, with %d children", j.ID, j.State, j.Step, len(children))
	}
	for _, child := range children {
		if child.State == "completed" {
			v.ran(child, "print")
			continue
		}
		v.mayFail(child)
		if j.State != "failed" || v.runs[j.ID+" book"] > 0 {
			v.Errorf("job %s went on without its child", j.ID)
		}
	}
}

func TestRandomKillsOfRobots(t *testing.T) {
	killAtRandom(t, func(r *rig, _ int) { r.ask([]string{robot, hiring, hiring}[r.dice.IntN(3)]) })
}

func TestAKilledSessionCostsOneRowAndItsSeatComesBack(t *testing.T) {
	r := newRig(t, setup{lease: shortLease, hook: gate})
	r.write("mailrun.toml", strings.Replace(strings.Join(r.lines("mailrun.toml"), "\n"), "tool = 2", "tool = 1", 1))
	r.askSized(robot, 5)
	r.run("dispatch")
	worker := r.start("work")
	r.await("the first row", func() bool { return len(r.lines("ran")) > 0 })
	worker.kill()
	r.write("open", "")
	if got := r.finish(allow{failures: "unknown"}); got.Rows != 5 || got.RowsFailed != 1 {
		t.Errorf("%d of %d rows failed, want 1 of 5", got.RowsFailed, got.Rows)
	}
}
