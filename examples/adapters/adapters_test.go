//go:build unix

// Package adapters_test runs each adapter, with the settings that it ships with, against a stand-in for its tool.
package adapters_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/internal/testbed/pipeline"
)

// supplier has what XML, JSON and shells each take for syntax.
const supplier = `佐藤 & "Sons" <O'Neil> ${x}`

// newRobot makes the edits to adapters.toml, as pairs of old and new. A run that never ends gets a short timeout.
func newRobot(t *testing.T, ending string, edits ...string) *pipeline.Robot {
	t.Parallel()
	testbed.Need(t, "python3")
	settings, err := os.ReadFile("adapters.toml")
	if err != nil {
		t.Fatal(err)
	}
	if ending == "never" {
		edits = append(edits, `"30m"`, `"6s"`)
	}
	r := pipeline.New(t, strings.NewReplacer(edits...).Replace(string(settings)))
	r.Copy("step.py", "blueprism.py", "uipath.py", "robotframework.py", "tasks.robot", "testdata/automatec", "testdata/robot")
	r.Write("ending", ending)
	r.Write("uipath-token", "t0ken-of-orchestrator")
	return r
}

func TestBluePrism(t *testing.T) {
	for ending, want := range map[string][]string{
		"Completed":  {"completed/", `value="佐藤 &amp; &quot;Sons&quot; &lt;O'Neil&gt; ${x}"`},
		"Terminated": {"failed/error", "the process terminated"},
		"Stopped":    {"failed/unknown", "someone stopped"},
		"Busy":       {"failed/error", "too busy"},
		"never":      {"failed/unknown timed out", "/requeststop 3f2b8c1e", "the session is Stopped"},
	} {
		t.Run(ending, func(t *testing.T) {
			r := newRobot(t, ending, `"blueprism.py",`, `"blueprism.py", "--automatec", "./automatec", "--poll", "0.05",`)
			job := r.Ask("blue prism order", "supplier: "+supplier)
			pipeline.Contains(t, pipeline.Outcome(job)+job.Log+r.Read("calls"), want...)
		})
	}
}

// orchestrator stands in for UiPath's. Its job goes on through several looks, one of which fails.
type orchestrator struct {
	mu            sync.Mutex
	ending, input string
	looks         int
}

func (o *orchestrator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if r.Header.Get("Authorization") != "Bearer t0ken-of-orchestrator" || r.Header.Get("X-UIPATH-OrganizationUnitId") != "1" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	switch r.Method + " " + r.URL.Path {
	case "POST /odata/Jobs/UiPath.Server.Configuration.OData.StartJobs":
		var body struct {
			StartInfo struct{ InputArguments string }
		}
		_ = json.NewDecoder(r.Body).Decode(&body)
		o.input = body.StartInfo.InputArguments
		if status, refused := map[string]int{"throttled": 429, "wrong key": 404, "gateway": 504}[o.ending]; refused {
			w.WriteHeader(status)
			return
		}
		w.WriteHeader(http.StatusCreated)
		fmt.Fprint(w, `{"value": [{"Id": 42, "State": "Pending"}]}`)
	case "POST /odata/Jobs(42)/UiPath.Server.Configuration.OData.StopJob":
		o.ending = "Stopped"
	case "GET /odata/Jobs(42)":
		o.look(w)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func (o *orchestrator) look(w http.ResponseWriter) {
	o.looks++
	switch {
	case o.looks == 2:
		w.WriteHeader(http.StatusServiceUnavailable)
	case o.looks < 4 || o.ending == "never":
		fmt.Fprint(w, `{"State": "Running", "OutputArguments": null}`)
	case o.ending == "rejects":
		var input struct{ Supplier string }
		_ = json.Unmarshal([]byte(o.input), &input)
		output, _ := json.Marshal(map[string]string{"Rejected": "No " + input.Supplier})
		_ = json.NewEncoder(w).Encode(map[string]string{"State": "Successful", "OutputArguments": string(output)})
	default:
		fmt.Fprintf(w, `{"State": %q, "Info": "Selector not found", "OutputArguments": null}`, o.ending)
	}
}

func TestUiPath(t *testing.T) {
	for ending, want := range map[string][]string{
		"Successful": {"completed/", "started run 42"},
		"rejects":    {"rejected/ No " + supplier},
		"Faulted":    {"failed/error", "Selector not found"},
		"Stopped":    {"failed/unknown", "someone stopped"},
		"throttled":  {"delayed/"},
		"wrong key":  {"failed/error", "answered 404"},
		"gateway":    {"failed/unknown", "may have started the job", "may still be working"},
		"never":      {"failed/unknown timed out", "the job is Stopped"},
	} {
		t.Run(ending, func(t *testing.T) {
			server := httptest.NewServer(&orchestrator{ending: ending})
			defer server.Close()
			r := newRobot(t, ending, "https://orchestrator.example.com", server.URL, `"uipath.py",`, `"uipath.py", "--poll", "0.05",`)
			job := r.Ask("uipath order", "supplier: "+supplier)
			pipeline.Contains(t, pipeline.Outcome(job)+job.Log, want...)
		})
	}
}

func TestRobotFramework(t *testing.T) {
	for ending, want := range map[string][]string{
		"0":     {"completed/", "--variable=supplier:" + supplier},
		"65":    {"failed/error exit status 1"},
		"75":    {"failed/error exit status 1"},
		"253":   {"failed/unknown", "--include stop"},
		"never": {"failed/unknown timed out", "--include stop"},
	} {
		t.Run(ending, func(t *testing.T) {
			r := newRobot(t, ending, `"robotframework.py",`, `"robotframework.py", "--robot", "./robot",`)
			job := r.Ask("robot framework order", "supplier: "+supplier)
			pipeline.Contains(t, pipeline.Outcome(job)+r.Read("calls"), want...)
		})
	}
}

func TestTheRealRobotFramework(t *testing.T) {
	if _, err := exec.LookPath("robot"); err != nil {
		t.Skip("Robot Framework is not installed")
	}
	r := newRobot(t, "")
	_, files := r.Notice(r.Ask("robot framework order", "supplier: "+supplier), "completed")
	pipeline.Contains(t, files["order.txt"], supplier)
	pipeline.Contains(t, pipeline.Outcome(r.Ask("robot framework order", "supplier: nobody")), "rejected/ There is no such supplier.")
}
