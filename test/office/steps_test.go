package office_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/worker"
)

const three = pay + `step = [{ name = "prepare", function = "do" }, { name = "book", function = "do" }, { name = "file", function = "do" }]
`

func TestTheStepContract(t *testing.T) {
	o := open(t, pay+`step = [{ name = "a", command = ["/bin/sh", "a.sh"] }, { name = "b", command = ["/bin/sh", "b.sh"] }]`)
	o.script("a.sh", `cd "$MAILRUN_OUTPUT"; cp "$MAILRUN_INPUT/領収書.bin" copy.bin; mkdir work; echo kept > work/note; echo gone > gone
ln -s "$MAILRUN_CONFIG" link; echo spoilt > "$MAILRUN_INPUT/領収書.bin"; echo first; echo for-operators >&2`)
	o.script("b.sh", `cat > stdin; cd "$MAILRUN_OUTPUT"; rm gone; cp "$MAILRUN_INPUT/領収書.bin" again.bin
echo "$(cat work/note) $MAILRUN_STEP $MAILRUN_ATTEMPT $MAILRUN_REVISION $MAILRUN_FROM $MAILRUN_PARAM_AMOUNT"`)
	receipt := "\x00\xff\r\n" + strings.Repeat("r", 3<<20)
	o.ask("pay", "amount: 5", "領収書.bin", receipt)

	done := o.last(aiko, "completed")
	o.contains(done.text, "kept b 1 1 aiko@example.com 5")
	if len(done.files) != 2 || done.files["copy.bin"] != receipt || done.files["again.bin"] != receipt || strings.Contains(done.text, "for-operators") {
		t.Errorf("want the two copies, byte for byte, and no log; got %d files and:\n%s", len(done.files), done.text)
	}
	var given worker.Job
	o.must(json.Unmarshal([]byte(o.read("stdin")), &given))
	o.equal([]string{given.ID, given.Text, given.Params["amount"], given.Results["a"]}, done.job, "amount: 5", "5", "first")
	o.contains(o.job().Log, "for-operators")
}

func TestHowAProgramEnds(t *testing.T) {
	for script, want := range map[string]string{
		"echo no such month; exit 65": "rejected/ no such month",
		"exit 75":                     "delayed/ the step asked to be tried later",
		"exit 3":                      "failed/error exit status 3",
		"kill -9 $$":                  "failed/unknown signal: killed",
		"sleep 60":                    "failed/unknown timed out after 2s",
		`head -c 2000000 /dev/zero > "$MAILRUN_OUTPUT/big"`: "failed/unknown the step finished, but its output could not be kept",
	} {
		t.Run(script, func(t *testing.T) {
			o := open(t, "limits.output_mb = 1\n---\n"+pay+"command = [\"/bin/sh\", \"job.sh\"]\ntimeout = \"2s\"\n")
			o.script("job.sh", script)
			o.ask("pay", "amount: 1")
			j := o.job()
			o.contains(fmt.Sprintf("%s/%s %s", j.State, j.Failure, j.Reason), want)
		})
	}
}

func TestAMissingProgramNeverStarted(t *testing.T) {
	o := open(t, pay+`command = ["./absent"]`)
	o.steps = nil // as `mailrun work`: a Go program would leave the job to another machine
	o.ask("pay", "amount: 1")
	if j := o.job(); j.Failure != queue.NotStarted || j.Touched {
		t.Errorf("failure %q, touched %t", j.Failure, j.Touched)
	}
}

func TestHowAFunctionEnds(t *testing.T) {
	o := open(t, simple+"slots = 4\ntimeout = \"1s\"\n")
	o.steps["do"] = func(ctx context.Context, job worker.Job) (string, error) {
		switch job.Params["amount"] {
		case "1":
			return "", fmt.Errorf("checking: %w", worker.Reject("too small"))
		case "2":
			return "", worker.ErrLater
		case "3":
			panic("oh")
		}
		<-ctx.Done()
		return "", ctx.Err()
	}
	for n := 1; n <= 4; n++ {
		o.deliver(letter{from: aiko, subject: "pay", text: fmt.Sprint("amount: ", n)})
	}
	o.tick()
	var got []string
	for _, j := range o.jobs(queue.Filter{}) {
		got = append(got, fmt.Sprintf("%s/%s %s", j.State, j.Failure, j.Reason))
	}
	o.equal(got, "rejected/ too small", "delayed/ the step asked to be tried later", "failed/unknown panic: oh", "failed/unknown timed out after 1s")
}

func TestRetryResumesAtTheFailedStep(t *testing.T) {
	o := open(t, three)
	o.setBroken("book", true)
	o.ask("pay", "amount: 1")
	o.contains(o.last(ops, "alert").text, "book is broken", "stack trace", "mailrun retry "+o.job().ID)
	if text := o.last(aiko, "failed").text; strings.Contains(text, "broken") {
		t.Errorf("the requester sees the system's error:\n%s", text)
	}
	o.setBroken("book", false)
	o.steered(o.Retry(o.ctx, o.order(), ""))
	o.tick()
	o.equal(o.lines(), "prepare 1", "book 1", "file 1")
	o.equal(o.events(aiko), "received", "started", "failed", "completed")
	o.refused("completed job cannot be retried")(o.Retry(o.ctx, o.order(), ""))
}

func TestGoingBackRestoresTextAndFiles(t *testing.T) {
	o := open(t, three)
	do := o.steps["do"]
	o.steps["do"] = func(ctx context.Context, job worker.Job) (string, error) {
		files, _ := os.ReadDir(job.Output)
		o.note(fmt.Sprint(job.Attempt, len(files), len(job.Results)))
		text, err := do(ctx, job)
		return text, errors.Join(err, os.WriteFile(filepath.Join(job.Output, job.Step), nil, 0o600))
	}
	o.setBroken("book", true)
	o.ask("pay", "amount: 1")
	o.refused("cannot go forward")(o.Retry(o.ctx, o.order(), "file"))
	o.setBroken("book", false)
	o.setBroken("file", true)
	o.steered(o.Retry(o.ctx, o.order(), ""))
	o.tick()
	o.steered(o.Retry(o.ctx, o.order(), "book"))
	o.tick()
	o.equal(o.lines(), "1 0 0", "prepare 1", "1 1 1", "2 1 1", "book 1", "1 2 2", "3 1 1", "book 1", "2 2 2")
}

func TestSkipAndAVanishedStep(t *testing.T) {
	o := open(t, three)
	o.setBroken("book", true)
	o.ask("pay", "amount: 1")
	o.configure(strings.Replace(three, `{ name = "book", function = "do" }, `, "", 1))
	o.steered(o.Retry(o.ctx, o.order(), ""))
	o.tick()
	o.contains(o.job().Reason, `"book" has vanished`)
	o.steered(o.Skip(o.ctx, o.order()))
	o.tick()
	o.equal(o.lines(), "prepare 1", "file 1")
}

func TestRepeatableStepIsRetriedWithinBounds(t *testing.T) {
	o := open(t, simple+"repeatable = true\nattempts = 3\n")
	o.setBroken("pay", true)
	o.ask("pay", "amount: 1")
	for _, want := range []string{"delayed", "failed"} {
		o.backdate("delayed")
		o.tick()
		o.equal(o.states(), want)
	}
	history, _, err := o.Queue.History(o.ctx, o.job().ID)
	o.must(err)
	o.contains(fmt.Sprint(history), "next try in 1m0s", "next try in 2m0s", "attempt 3")
	o.equal(o.events(aiko), "received", "started", "failed")
}

func TestLaterUsesNoAttemptAndEndsAfterADay(t *testing.T) {
	o := open(t, simple)
	o.steps["do"] = func(_ context.Context, job worker.Job) (string, error) {
		o.note(fmt.Sprint(job.Attempt))
		return "", worker.ErrLater
	}
	o.ask("pay", "amount: 1")
	j := o.job()
	j.Progress.Postponed = j.Progress.Postponed.AddDate(0, 0, -2)
	j.Change("")
	o.must(o.redis.HSet(o.ctx, "{mailrun}:job:"+j.ID, "progress", j.Job.Progress).Err())
	o.backdate("delayed")
	o.tick()
	o.equal(append(o.lines(), string(o.job().Failure)), "1", "1", "not_started")
}

func TestStaleVersionIsAConflict(t *testing.T) {
	o := open(t, three)
	o.setBroken("book", true)
	o.ask("pay", "amount: 1")
	order := o.order()
	order.Version = o.job().Version
	o.steered(o.Edit(o.ctx, order, []value.Pair{{Name: "金額", Value: "2"}}))
	o.refused("conflict")(o.Edit(o.ctx, order, []value.Pair{{Name: "amount", Value: "3"}}))
	o.refused("conflict")(o.Cancel(o.ctx, order))
	o.refused("amount")(o.Edit(o.ctx, o.order(), []value.Pair{{Name: "amount", Value: "many"}}))
	o.setBroken("book", false)
	o.steered(o.Retry(o.ctx, o.order(), ""))
	o.tick()
	o.equal(o.lines(), "prepare 1", "book 2", "file 2")
}

// blocked makes "do" wait, and returns a channel on which it reports each start and one that lets it go on.
func (o *office) blocked() (started, proceed chan struct{}) {
	started, proceed = make(chan struct{}, 100), make(chan struct{})
	do := o.steps["do"]
	o.steps["do"] = func(ctx context.Context, job worker.Job) (string, error) {
		started <- struct{}{}
		select {
		case <-proceed:
			return do(ctx, job)
		case <-ctx.Done():
			o.note("stopped")
			return "", ctx.Err()
		}
	}
	return started, proceed
}

func TestCancelStopsTheStepAndKeepsTheKey(t *testing.T) {
	o := open(t, simple+"key = \"amount\"\n")
	started, _ := o.blocked()
	o.deliver(letter{from: aiko, subject: "pay", text: "amount: 1"})
	o.must(o.dispatch())
	stop := o.background(o.follow)
	<-started
	o.steered(o.Cancel(o.ctx, o.order()))
	stop()
	o.ask("pay", "amount: 1")
	o.equal(append(o.lines(), o.states()...), "stopped", "cancelled", "rejected")
	o.contains(o.last(ops, "alert").subject, "cancelled after work had begun")
	o.equal(o.redis.HKeys(o.ctx, "{mailrun}:slots").Val())
}

func TestAStoppingWorkerFinishesItsStepAndNoMore(t *testing.T) {
	o := open(t, three)
	started, proceed := o.blocked()
	o.deliver(letter{from: aiko, subject: "pay", text: "amount: 1"})
	o.must(o.dispatch())
	ctx, terminate := context.WithCancel(o.ctx)
	go func() { <-started; terminate(); close(proceed) }()
	o.must(o.follow(ctx))
	o.equal(append(o.lines(), string(o.job().State), o.job().Step), "prepare 1", "queued", "book")
	o.tick()
	o.equal(o.lines(), "prepare 1", "book 1", "file 1")
}

func TestSecretsReachNoStepOrLog(t *testing.T) {
	o := open(t, pay+`command = ["/bin/sh", "job.sh"]`)
	if !o.store.Real {
		t.Skip("miniredis has no CONFIG")
	}
	o.write("secret", "hunter2hunter2")
	o.must(o.redis.Do(o.ctx, "acl", "setuser", "default", "resetpass", ">hunter2hunter2").Err())
	o.configure("redis.password_file = \"secret\"\n---\n" + pay + `command = ["/bin/sh", "job.sh"]`)
	o.script("job.sh", "cat secret; cat secret >&2; exit 1")
	o.ask("pay", "amount: 1")
	if text := o.last(ops, "alert").text + o.job().Log; strings.Contains(text, "hunter2") || !strings.Contains(text, "[hidden]") {
		t.Errorf("the password shows:\n%s", text)
	}
}
