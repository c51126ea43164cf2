//go:build linux

package windows

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed/pipeline"
	"github.com/mailrun/mailrun/worker"
)

const process = `[[process]]
name = "pay"
subjects = ["pay"]
param = [{ name = "item" }, { name = "quantity", type = "integer" }]
`

func TestWorker(t *testing.T) {
	m := newMachine(t)
	for name, test := range map[string]func(*testing.T){
		"a job moves to Windows and back with its files": m.jobMoves,
		"exit codes":    m.exitCodes,
		"code page 932": m.codePage,
		"a timeout ends the children and runs stop":  m.timeout,
		"a killed worker takes the children with it": m.killedWorker,
		"a session":                    m.session,
		"the starter that init writes": m.starter,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// batch is a robot whose one step is a .bat file, with further settings.
func batch(t *testing.T, script, settings string) *pipeline.Robot {
	r := pipeline.New(t, process+"on = \"windows\"\ncommand = [\"./step.bat\"]\n"+settings)
	r.Write("step.bat", batchFile(script))
	return r
}

func batchFile(script string) string {
	return strings.ReplaceAll("@echo off\nsetlocal EnableDelayedExpansion\n"+script+"\n", "\n", "\r\n")
}

func (m *machine) ask(t *testing.T, r *pipeline.Robot, text string, files ...pipeline.File) *queue.Job {
	r.Mail("pay", text, files...)
	m.run(t, m.worker(r)...)
	return r.Job()
}

func (m *machine) jobMoves(t *testing.T) {
	r := pipeline.New(t, process+`step = [
  { name = "before", command = ["sh", "-c", 'echo linux > "$MAILRUN_OUTPUT/前 1.txt"'] },
  { name = "robot", on = "windows", command = ["./発注 steps/order it.bat", "two words & more"], gives = [{ name = "number" }] },
  { name = "after", command = ["sh", "-c", 'echo "got $MAILRUN_PARAM_NUMBER"'] },
]`)
	r.Write("発注 steps/order it.bat", batchFile(`standin.exe keep argument.txt %1
copy "!MAILRUN_INPUT!\*.pdf" "!MAILRUN_OUTPUT!" >nul
>"!MAILRUN_OUTPUT!\item.txt" echo Item: !MAILRUN_PARAM_ITEM!
>"!MAILRUN_VALUES!\number" echo 7`))
	const item = `pens" & echo obeyed > obeyed & "`
	r.Ask("pay", "item: "+item, pipeline.File{Name: "invoice 12.pdf", Content: "%PDF"})
	m.run(t, m.worker(r)...)
	r.Work(worker.Options{})

	text, files := r.Notice(r.Job(), "completed")
	pipeline.Contains(t, text, "got 7")
	for name, want := range map[string]string{"前 1.txt": "linux", "invoice 12.pdf": "%PDF", "item.txt": "Item: " + item, "argument.txt": "two words & more"} {
		if got := strings.TrimSpace(files[name]); got != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
	if r.Read("obeyed") != "" {
		t.Error("the sender's text ran as a command")
	}
}

func (m *machine) exitCodes(t *testing.T) {
	for script, want := range map[string]string{
		"echo Too many.\nexit /b 65": "rejected/ Too many.",
		"exit /b 75":                 "delayed/",
		"exit /b 3":                  "failed/error exit status 3",
		"standin.exe crash":          "failed/unknown crashed with code 0xC0000005",
	} {
		pipeline.Contains(t, pipeline.Outcome(m.ask(t, batch(t, script, ""), "")), want)
	}
}

func (m *machine) codePage(t *testing.T) {
	r := batch(t, "standin.exe cp932", `output_charset = "shift_jis"`)
	text, _ := r.Notice(m.ask(t, r, ""), "completed")
	pipeline.Contains(t, text, "発注")
}

// child returns a script that leaves a child behind, and a listener to which that child stays connected while it lives.
func child(t *testing.T) (script string, lifeline *net.TCPListener) {
	lifeline, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { lifeline.Close() })
	return "standin.exe spawn " + lifeline.Addr().String(), lifeline
}

func awaitBirth(t *testing.T, lifeline *net.TCPListener) net.Conn {
	_ = lifeline.SetDeadline(time.Now().Add(2 * time.Minute))
	conn, err := lifeline.Accept()
	if err != nil {
		t.Fatal("the child never started:", err)
	}
	return conn
}

func awaitDeath(t *testing.T, conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err := conn.Read(make([]byte, 1)); os.IsTimeout(err) {
		t.Error("the child lives on")
	}
}

func (m *machine) timeout(t *testing.T) {
	script, lifeline := child(t)
	r := batch(t, script, "timeout = \"15s\"\nstop = [\"./stop.bat\"]")
	r.Write("stop.bat", batchFile(">stopped echo !MAILRUN_JOB!"))
	job := m.ask(t, r, "")
	pipeline.Contains(t, pipeline.Outcome(job), "failed/unknown timed out")
	pipeline.Contains(t, r.Read("stopped"), job.ID)
	awaitDeath(t, awaitBirth(t, lifeline))
}

func (m *machine) killedWorker(t *testing.T) {
	script, lifeline := child(t)
	r := batch(t, script, "")
	r.Mail("pay", "")
	cmd, output := m.command(t, m.worker(r)...)
	defer output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	conn := awaitBirth(t, lifeline)
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	awaitDeath(t, conn)
}

func (m *machine) session(t *testing.T) {
	r := batch(t, ">>starts echo start\nstandin.exe session", "session = true\nper_row = true\ncolumn = [{ name = \"code\" }]")
	job := m.ask(t, r, "", pipeline.File{Name: "a.csv", Content: "code\n甲\n乙\ncrash\n丙\n"})
	if want := (queue.Rows{Completed: 3, Failed: 1, Unknown: 1}); job.Rows == nil || *job.Rows != want || r.Read("starts") != "start\nstart" {
		t.Fatalf("the job is %s with the rows %+v, after %q\n%s", pipeline.Outcome(job), job.Rows, r.Read("starts"), job.Log)
	}
	_, files := r.Notice(job, "failed")
	pipeline.Contains(t, files["a.csv"], "did 甲", "did 丙")
}

func (m *machine) starter(t *testing.T) {
	fresh := t.TempDir()
	pipeline.Contains(t, m.run(t, m.mailrun("init", "--lang", "bat", windowsPath(fresh))...), `deploy\windows\register.ps1`)
	r := pipeline.New(t, process+"on = \"windows\"\ncommand = [\"./order.bat\"]")
	r.Copy(filepath.Join(fresh, "order.bat"))
	const item = `pens" & echo obeyed > obeyed & "100%`
	text, files := r.Notice(m.ask(t, r, fmt.Sprintf("item: %s\nquantity: 3", item)), "completed")
	pipeline.Contains(t, text, "Ordered 3 x "+item)
	pipeline.Contains(t, files["order.txt"], "3 x "+item)
	pipeline.Contains(t, pipeline.Outcome(m.ask(t, r, "item: pens\nquantity: 101")), "rejected/ The quantity must be")
	if r.Read("obeyed") != "" {
		t.Error("the sender's text ran as a command")
	}
}
