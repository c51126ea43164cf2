//go:build linux

package faults

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

var stages = []string{"dispatch", "work", "send"}

// A process is one run of the binary.
type process struct {
	*exec.Cmd
	r      *rig
	exited chan struct{}
}

func (r *rig) command(argv ...string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = r.dir
	command.Env = append(os.Environ(), "MAILRUN_CONFIG="+r.path("mailrun.toml"), "TMPDIR="+r.path("tmp"))
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return command
}

func (r *rig) start(args ...string) *process { return r.spawn(append([]string{binary}, args...)...) }

func (r *rig) spawn(argv ...string) *process {
	log, err := os.OpenFile(r.path("log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	must(r, err)
	defer log.Close()
	p := &process{r.command(argv...), r, make(chan struct{})}
	p.Stderr = log
	must(r, p.Start())
	go func() {
		_ = p.Wait()
		close(p.exited)
	}()
	r.Cleanup(func() { p.kill() })
	return p
}

// kill is kill -9. It reports whether the process was still there for it.
func (p *process) kill() bool {
	p.signal(syscall.SIGKILL)
	<-p.exited
	return !p.ProcessState.Exited()
}

func (p *process) signal(signal syscall.Signal) { _ = p.Process.Signal(signal) }

func (p *process) exitCode() int {
	p.r.Helper()
	p.r.await(p.String()+" to exit", func() bool { return closed(p.exited) })
	return p.ProcessState.ExitCode()
}

func (p *process) expect(code int) {
	p.r.Helper()
	if got := p.exitCode(); got != code {
		p.r.Fatalf("%s: %s, want exit status %d", p, p.ProcessState, code)
	}
}

// stop is for a process that stays up, which must have outlasted all that the test did.
func (p *process) stop() {
	p.r.Helper()
	if closed(p.exited) {
		p.r.Fatalf("%s did not stay up: %s", p, p.ProcessState)
	}
	p.signal(syscall.SIGTERM)
	p.expect(0)
}

// run runs each command in turn, and expects it to do its work.
func (r *rig) run(commands ...string) {
	r.Helper()
	for _, command := range commands {
		r.start(strings.Fields(command)...).expect(0)
	}
}

// tick is one minute of cron, in which a server may fail a stage.
func (r *rig) tick() {
	r.Helper()
	for _, stage := range stages {
		r.start(stage).expectNoCrash()
	}
	r.answer()
}

func (p *process) expectNoCrash() {
	p.r.Helper()
	if p.exitCode() != 0 {
		p.expect(1)
	}
}

// job is a line of `mailrun jobs --json`.
type job struct {
	ID, State, Step, Subject, Failure, Reason, Owner string
	Params                                           map[string]string
	Row                                              int
	Rows                                             *struct{ Left, Completed, Failed int }
}

func (r *rig) jobs(filter ...string) (jobs []job) {
	r.Helper()
	output, err := r.command(append([]string{binary, "jobs", "--json"}, filter...)...).Output()
	must(r, err)
	for line := range bytes.Lines(output) {
		var j job
		must(r, json.Unmarshal(line, &j))
		jobs = append(jobs, j)
	}
	return jobs
}

// expectStates checks the jobs, oldest first. A failed one is written with its kind, as in "failed unknown".
func (r *rig) expectStates(want ...string) {
	r.Helper()
	var got []string
	for _, j := range r.jobs() {
		got = append(got, strings.TrimSpace(j.State+" "+j.Failure))
	}
	if strings.Join(got, ",") != strings.Join(want, ",") {
		r.Fatalf("the jobs are %q, want %q", got, want)
	}
}
