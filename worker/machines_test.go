//go:build unix

package worker_test

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/internal/testbed/pipeline"
	"github.com/mailrun/mailrun/worker"
)

const oneSeat = "[licences]\nrobot = 1\n"

var windows = worker.Options{Tags: []string{"windows"}}

func engineOf(t *testing.T, r *pipeline.Robot) engine.Engine {
	s, err := settings.Load(r.Config)
	if err != nil {
		t.Fatal(err)
	}
	q, err := s.Queue(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { q.Close() })
	return engine.Engine{Settings: s, Queue: q}
}

func statusOf(t *testing.T, e engine.Engine) *queue.Status {
	status, err := e.Queue.Status(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return status
}

// inBackground runs a worker until it is idle or, if it follows, until stop is called. stop waits for it.
func inBackground(t *testing.T, r *pipeline.Robot, options worker.Options) (stop func()) {
	options.Config = r.Config
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := worker.Run(ctx, options); err != nil {
			t.Error(err)
		}
	})
	stop = func() {
		if options.Follow {
			cancel()
		}
		running.Wait()
		cancel()
	}
	t.Cleanup(stop)
	return stop
}

func expectRan(t *testing.T, r *pipeline.Robot, want string) {
	t.Helper()
	if ran := strings.ReplaceAll(r.Read("ran"), "\n", " "); ran != want {
		t.Fatalf("it ran %q, want %q", ran, want)
	}
}

func TestAJobMovesBetweenMachinesWithItsFiles(t *testing.T) {
	t.Parallel()
	r := pipeline.New(t, payProcess+`step = [
  { name = "one", function = "draft" },
  { name = "two", command = ["sh", "step.sh"], on = "windows" },
  { name = "three", command = ["sh", "step.sh"] },
]`)
	r.Write("step.sh", `echo "$MAILRUN_STEP" >> ran; echo "$MAILRUN_STEP" >> "$MAILRUN_OUTPUT/trail"`)
	linux := worker.Options{Steps: map[string]worker.Step{"draft": func(context.Context, worker.Job) (string, error) { return "", nil }}}
	r.Mail("pay", "")
	r.Work(windows)
	r.Work(linux)
	expectRan(t, r, "")
	if tag := statusOf(t, engineOf(t, r)).Tag("windows"); tag.Jobs != 1 || tag.Served.IsZero() {
		t.Errorf("the tag's status is %+v", tag)
	}
	r.Work(windows)
	expectRan(t, r, "two")
	r.Work(linux)
	if _, files := r.Notice(r.Job(), "completed"); files["trail"] != "two\nthree\n" {
		t.Errorf("the files are %q", files)
	}
}

func TestQueuedJobsFollowAChangeOfTagOrLicence(t *testing.T) {
	for name, change := range map[string]struct {
		before, after string
		worker        worker.Options
	}{
		"tag added":       {"", `on = "windows"`, windows},
		"tag removed":     {`on = "windows"`, "", worker.Options{}},
		"tag renamed":     {"on = \"old\"\nuses = \"robot\"", "on = \"windows\"\nuses = \"robot\"", windows},
		"licence added":   {"", `uses = "robot"`, worker.Options{}},
		"licence removed": {`uses = "robot"`, "", worker.Options{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const mark = "\n# changed below\n"
			r := pipeline.New(t, oneSeat+payProcess+"slots = 3\ncommand = [\"sh\", \"step.sh\"]"+mark+change.before)
			r.Write("step.sh", "echo in >> ran; sleep 0.1; echo out >> ran")
			r.Mail("pay 1", "")
			r.Mail("pay 2", "")
			unchanged, _, _ := strings.Cut(r.Read("mailrun.toml")+"\n", mark)
			r.Write("mailrun.toml", unchanged+mark+change.after)
			r.Work(change.worker)
			for _, job := range r.Jobs("") {
				pipeline.Contains(t, pipeline.Outcome(job), "completed")
			}
			if strings.Contains(change.after, "uses") {
				expectRan(t, r, "in out in out")
			}
		})
	}
}

func TestMachinesWithDifferentSettingsDoNotPassAJobToAndFro(t *testing.T) {
	t.Parallel()
	r := pipeline.New(t, payProcess+"command = [\"true\"]\non = \"old\"")
	r.Write("other.toml", strings.Replace(r.Read("mailrun.toml"), `"old"`, `"new"`, 1))
	other := *r
	other.Config = r.Dir + "/other.toml"
	r.Mail("pay", "")
	var log lockedBuffer
	ctx, cancel := context.WithCancel(zerolog.New(&log).Level(zerolog.WarnLevel).WithContext(t.Context()))
	var running sync.WaitGroup
	for _, config := range []string{r.Config, other.Config} {
		running.Go(func() { _ = worker.Run(ctx, worker.Options{Config: config, Follow: true}) })
	}
	testbed.Await(t, "the warning", func() bool { return strings.Contains(log.String(), "another machine's settings") })
	cancel()
	running.Wait()
	if job := r.Job(); job.State != queue.Queued || job.Version > 12 {
		t.Errorf("the job is %s, at version %d", job.State, job.Version)
	}
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func TestASessionHoldsItsLicenceUntilItHasSignedOut(t *testing.T) {
	t.Parallel()
	r := pipeline.New(t, oneSeat+payProcess+"slots = 4\nuses = \"robot\"\ncommand = [\"sh\", \"step.sh\"]\n"+sessionSettings+`
[[process]]
name = "other"
subjects = ["other"]
priority = -1
uses = "robot"
command = ["sh", "-c", "echo other >> ran"]`)
	r.Write("step.sh", sessionScript+"\nsleep 1.5; echo gone >> ran")
	r.Mail("pay", "", sheetOf("A", "B", "C"))
	defer inBackground(t, r, worker.Options{Follow: true})()
	testbed.Await(t, "the session to sign out", func() bool { return strings.Contains(r.Read("ran"), "end") })
	r.Mail("other", "")
	f := engineOf(t, r)
	testbed.Await(t, "the seat to be free", func() bool { return strings.Contains(r.Read("ran"), "other") && statusOf(t, f).Seats["robot"] == 0 })
	expectRan(t, r, "start A B C end gone other")
}

func TestAnIdleSessionGivesUpALicenceThatIsWanted(t *testing.T) {
	t.Parallel()
	r := pipeline.New(t, oneSeat+payProcess+`param = [{ name = "code" }]
step = [
  { name = "enter", command = ["sh", "step.sh"], session = true, uses = "robot" },
  { name = "slow", command = ["sh", "-c", "until grep -q other ran; do sleep 0.1; done"], timeout = "1m" },
]
[[process]]
name = "other"
subjects = ["other"]
uses = "robot"
command = ["sh", "-c", "echo other >> ran"]`)
	r.Write("step.sh", sessionScript)
	r.Mail("pay", "code: A")
	r.Mail("other", "")
	r.Work(worker.Options{})
	expectRan(t, r, "start A end other")
	pipeline.Contains(t, pipeline.Outcome(r.Jobs("")[0]), "completed")
}

func TestACancelledStepKeepsItsLicenceUntilStopHasRun(t *testing.T) {
	t.Parallel()
	r := pipeline.New(t, "lease = \"3s\"\n"+oneSeat+payProcess+`slots = 2
uses = "robot"
command = ["sh", "-c", "[ -e ran ] && echo second >> ran || { echo first >> ran; sleep 60; }"]
stop = ["sh", "-c", "sleep 5; echo stopped >> ran"]`)
	r.Mail("pay 1", "")
	r.Mail("pay 2", "")
	finish := inBackground(t, r, worker.Options{})
	testbed.Await(t, "the first job", func() bool { return r.Read("ran") != "" })
	first := r.Jobs("")[0]
	first.State = queue.Cancelled
	if _, err := engineOf(t, r).Queue.Update(t.Context(), first, queue.Change{By: "test"}); err != nil {
		t.Fatal(err)
	}
	finish()
	expectRan(t, r, "first stopped second")
}

func TestAGoWorkerSaysWhatItCannotServe(t *testing.T) {
	t.Parallel()
	r := pipeline.New(t, payProcess+`command = ["./elsewhere.sh"]
[[process]]
name = "hello"
subjects = ["hello"]
function = "gret"`)
	r.Mail("pay", "")
	r.Mail("hello", "")
	var log lockedBuffer
	steps := map[string]worker.Step{"greet": func(context.Context, worker.Job) (string, error) { return "", nil }}
	if err := worker.Run(zerolog.New(&log).WithContext(t.Context()), worker.Options{Config: r.Config, Steps: steps}); err != nil {
		t.Fatal(err)
	}
	pipeline.Contains(t, log.String(), "elsewhere.sh does not exist", `"function":"gret","has":["greet"]`)
	for _, job := range r.Jobs("") {
		pipeline.Contains(t, pipeline.Outcome(job), "queued")
	}
}

func TestAStepAfterABatchIsToldOfTheMailAndTheRows(t *testing.T) {
	t.Parallel()
	r := pipeline.New(t, payProcess+`column = [{ name = "code" }]
step = [
  { name = "row", command = ["sh", "row.sh"], per_row = true, gives = [{ name = "number" }] },
  { name = "total", command = ["sh", "-c", 'cat > job; cp "$MAILRUN_ROWS" rows'] },
  { name = "again", command = ["sh", "-c", 'cp "$MAILRUN_ROWS" again'] },
]`)
	r.Write("row.sh", `echo "did $MAILRUN_PARAM_CODE"; echo 7 > "$MAILRUN_VALUES/number"; [ "$MAILRUN_PARAM_CODE" = A ] || exit 65`)
	pipeline.Contains(t, pipeline.Outcome(r.Ask("pay", "", sheetOf("A", "B"))), "completed")
	pipeline.Contains(t, r.Read("job"), `"name":"Aiko Sato","mailbox":"main","to":["robot@example.com"],"cc":[]`, `"approvals":[]`, `rows.json"`)
	pipeline.Contains(t, r.Read("rows"), `"state":"completed","params":{"code":"A","number":"7"},"text":"did A"`, `"state":"rejected"`, `"reason":"did B"`)
	if r.Read("again") != r.Read("rows") {
		t.Errorf("the next step read other rows: %s", r.Read("again"))
	}
	var job worker.Job
	if err := json.Unmarshal([]byte(r.Read("job")), &job); err != nil || job.ReceivedAt.IsZero() || !json.Valid([]byte(r.Read("rows"))) {
		t.Errorf("the step read %s (%v) and %s", r.Read("job"), err, r.Read("rows"))
	}
}
