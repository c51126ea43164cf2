//go:build linux

package benchmark

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sys/unix"

	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/internal/testbed/pipeline"
)

const rowProcess = `[[process]]
name = "a"
subjects = ["a"]
per_row = true
column = [{ name = "item" }, { name = "visitor" }, { name = "date", type = "date" }]
`

// stopwatch is a session that notes the milliseconds from each answer to the next row. All of that time is mailrun's.
const stopwatch = `import json, sys, time
print('{"ready": true}', flush=True)
gaps, answered = [], None
for line in sys.stdin:
    if answered:
        gaps.append((time.perf_counter() - answered) * 1000)
    answer = json.dumps({"id": json.loads(line)["id"], "exit": 0, "text": "Entered."})
    answered = time.perf_counter()
    print(answer, flush=True)
with open("gaps", "w") as file:
    json.dump(gaps, file)
`

// BenchmarkSession runs a sheet's rows on one slot, with a program for each row and with a session.
// "own" has steps that do next to nothing, so it shows mailrun's own cost. "browser" is examples/webform.
func BenchmarkSession(b *testing.B) {
	testbed.NeedReal(b, "redis-server")
	work := append(mailrun(b), "work")
	webform := filepath.Join(b.TempDir(), "webform")
	check(b, exec.Command("go", "build", "-o", webform, "../../examples/webform").Run())
	// Chromium's processes outlive their parents. They must come to this one for their time to be counted.
	check(b, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))

	for _, form := range []struct {
		name, needs, step string
		rows              int
		worker            []string
	}{
		{"own/program", "true", `command = ["true"]`, 3000, work},
		{"own/session", "python3", "session = true\ncommand = [\"python3\", \"stopwatch.py\"]", 3000, work},
		{"browser/program", "chromium", `function = "register_visitor"`, 10, []string{webform}},
		{"browser/session", "chromium", fmt.Sprintf("session = true\ncommand = [%q, \"-session\"]", webform), 100, work},
	} {
		b.Run(form.name, func(b *testing.B) {
			testbed.Need(b, form.needs)
			r := pipeline.New(b, rowProcess+form.step)
			r.Write("stopwatch.py", stopwatch)
			r.Mail("a", "", visitors(form.rows))
			redisBefore := redisCPU(b, r)
			wall, cpu := runWorker(b, r, form.worker)
			inRedis := redisCPU(b, r) - redisBefore
			if job := r.Job(); job.Rows == nil || job.Rows.Completed != form.rows {
				b.Fatalf("the job is %s, with the rows %+v\n%s", pipeline.Outcome(job), job.Rows, job.Log)
			}
			rows := float64(form.rows)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rows/wall.Seconds(), "rows/s")
			b.ReportMetric(milliseconds(wall)/rows, "ms/row")
			b.ReportMetric(milliseconds(cpu)/rows, "cpu-ms/row")
			b.ReportMetric(milliseconds(inRedis)/rows, "redis-cpu-ms/row")
			if noted := r.Read("gaps"); noted != "" {
				var gaps []float64
				check(b, json.Unmarshal([]byte(noted), &gaps))
				b.ReportMetric(median(gaps), "median-gap-ms")
			}
		})
	}
}

func visitors(rows int) pipeline.File {
	var text strings.Builder
	text.WriteString("item,visitor,date\r\n")
	for n := range rows {
		fmt.Fprintf(&text, "A%d,Visitor %[1]d,2027-03-01\r\n", n)
	}
	return pipeline.File{Name: "rows.csv", Content: text.String()}
}

// runWorker returns how long a worker ran, and the processor time of it and of all that it started.
func runWorker(b *testing.B, r *pipeline.Robot, argv []string) (wall, cpu time.Duration) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(cmd.Environ(), "MAILRUN_CONFIG="+r.Config)
	before := childrenCPU(b)
	began := time.Now()
	check(b, cmd.Run())
	wall = time.Since(began)
	return wall, childrenCPU(b) - before
}

// childrenCPU is the processor time of every descendant that has ended.
func childrenCPU(b *testing.B) time.Duration {
	for {
		if orphan, _ := unix.Wait4(-1, nil, unix.WNOHANG, nil); orphan <= 0 {
			break
		}
	}
	var used unix.Rusage
	check(b, unix.Getrusage(unix.RUSAGE_CHILDREN, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func redisCPU(b *testing.B, r *pipeline.Robot) (used time.Duration) {
	s, err := settings.Load(r.Config)
	check(b, err)
	options, err := redis.ParseURL(s.Redis.URL)
	check(b, err)
	client := redis.NewClient(options)
	defer client.Close()
	info := client.InfoMap(b.Context(), "cpu")
	for _, field := range []string{"used_cpu_user", "used_cpu_sys"} {
		seconds, err := strconv.ParseFloat(info.Item("CPU", field), 64)
		check(b, err)
		used += time.Duration(seconds * float64(time.Second))
	}
	return used
}
