//go:build unix

package worker_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/internal/testbed/pipeline"
	"github.com/mailrun/mailrun/worker"
)

const payProcess = "[[process]]\nname = \"pay\"\nsubjects = [\"pay\"]\n"

// scripted is a robot whose one step is a shell script, with further settings.
func scripted(t *testing.T, script, settings string) *pipeline.Robot {
	t.Parallel()
	r := pipeline.New(t, payProcess+"command = [\"sh\", \"step.sh\"]\n"+settings)
	r.Write("step.sh", script)
	return r
}

func TestStopRunsWhenAStepGivesNoVerdict(t *testing.T) {
	for script, stopped := range map[string]bool{"sleep 60": true, "kill -9 $$": true, "exit 0": false, "exit 1": false, "exit 65": false} {
		t.Run(script, func(t *testing.T) {
			r := scripted(t, `echo run-7 > "$MAILRUN_VALUES/run"; `+script, "timeout = \"2s\"\nstop = [\"sh\", \"stop.sh\"]\nsecrets = { ERP = \"erp\" }")
			r.Write("erp", "tops3cret")
			r.Write("stop.sh", `echo "$MAILRUN_JOB $ERP $(cat "$MAILRUN_VALUES/run")" > stopped; echo "told with $ERP"`)
			job := r.Ask("pay", "")
			if got := r.Read("stopped"); (got == job.ID+" tops3cret run-7") != stopped {
				t.Errorf("the stop command saw %q", got)
			}
			if stopped {
				pipeline.Contains(t, pipeline.Outcome(job)+job.Log, "failed/unknown", "told with [hidden]")
			}
		})
	}
}

func TestAStopThatFailsIsReported(t *testing.T) {
	job := scripted(t, "kill -9 $$", `stop = ["false"]`).Ask("pay", "")
	pipeline.Contains(t, pipeline.Outcome(job), "failed/unknown signal: killed", "may still be working")
}

func TestASecretIsOneStepsAndIsHiddenInAll(t *testing.T) {
	t.Parallel()
	r := pipeline.New(t, payProcess+`step = [
  { name = "one", command = ["sh", "show.sh"], secrets = { ERP = "secrets/erp" } },
  { name = "two", command = ["sh", "show.sh"] },
  { name = "three", function = "show", secrets = { ERP = "secrets/erp" } },
]`)
	r.Write("secrets/erp", "tops3cret\r\n")
	r.Write("show.sh", `echo "[$ERP]" >> seen; cat secrets/erp password; cat secrets/erp password >&2`)
	r.Mail("pay", "")
	r.Work(worker.Options{Steps: map[string]worker.Step{"show": func(_ context.Context, job worker.Job) (string, error) {
		fmt.Fprintln(job.Log, job.Secrets["ERP"])
		return job.Results["two"], errors.New("refused: " + job.Secrets["ERP"])
	}}})
	job := r.Job()
	all := job.Reason + job.Log + job.Progress
	if r.Read("seen") != "[tops3cret]\n[]" || job.Reason != "refused: [hidden]" || strings.Contains(all, "tops3cret") || strings.Contains(all, testbed.Password) {
		t.Errorf("the steps saw %q, and the job has:\n%s", r.Read("seen"), all)
	}
}

func TestAMissingSecretStartsNothing(t *testing.T) {
	r := scripted(t, "echo ran > ran", `secrets = { ERP = "erp" }`)
	job := r.Ask("pay", "")
	pipeline.Contains(t, pipeline.Outcome(job), "failed/not_started secrets.ERP: cannot read")
	if job.Touched || r.Read("ran") != "" {
		t.Error("the step ran")
	}
}

func TestOutputInACodePage(t *testing.T) {
	const script = `echo first; printf '\224\255\222\215 PO-7\r\n'; cd "$MAILRUN_OUTPUT"; echo 1 > "$(printf '\220\277').pdf"; echo 2 > "$(printf '\222\215').pdf"`
	for charset, want := range map[string][]string{
		"shift_jis": {"発注 PO-7", "注.pdf 請.pdf"},
		"utf-8":     {"is not utf-8", "%90%BF.pdf %92%8D.pdf"},
	} {
		t.Run(charset, func(t *testing.T) {
			r := scripted(t, script, fmt.Sprintf("output_charset = %q", charset))
			job := r.Ask("pay", "")
			text, files := r.Notice(job, "completed")
			pipeline.Contains(t, text+job.Log, "first", "PO-7", want[0])
			if names := strings.Join(slices.Sorted(maps.Keys(files)), " "); names != want[1] || strings.Contains(text+job.Log, "\uFFFD") {
				t.Errorf("the files are %s, and the notice says:\n%s", names, text)
			}
		})
	}
}

func TestAFolderReplacedByALinkIsNotFollowed(t *testing.T) {
	r := scripted(t, `mkdir made; echo 1 > made/report; rmdir "$MAILRUN_OUTPUT"; ln -s "$PWD/made" "$MAILRUN_OUTPUT"`, "")
	pipeline.Contains(t, pipeline.Outcome(r.Ask("pay", "")), "failed/unknown", "replaced $MAILRUN_OUTPUT with a link")
	if _, err := os.Stat(r.Dir + "/made/report"); err != nil {
		t.Error(err)
	}
}

func TestALinkInTheOutputIsNamedInTheLog(t *testing.T) {
	job := scripted(t, `ln -s "$MAILRUN_CONFIG" "$MAILRUN_OUTPUT/report"`, "").Ask("pay", "")
	if job.State != queue.Completed || !strings.Contains(job.Log, `links are not followed: ["report"]`) {
		t.Errorf("the job is %s, with the log:\n%s", job.State, job.Log)
	}
}
