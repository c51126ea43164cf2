package scaffold

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/testbed"
)

// inAwkwardFolders sets up robots whose program prints its arguments, one a line.
func inAwkwardFolders(t *testing.T, test func(t *testing.T, dir string)) {
	if runtime.GOOS == "windows" {
		t.Skip("systemd and cron are for Unix")
	}
	for name, folder := range map[string]string{"plain": "robot", "percent": "my robot 100%h", "quotes": awkward, "backslashes": `a\%b\\c"d\'`} {
		t.Run(name, func(t *testing.T) {
			dir, machine := filepath.Join(t.TempDir(), folder), tokyo(t)
			machine.Program = filepath.Join(dir, "mailrun")
			write(t, Options{Dir: dir}, machine)
			must(t, os.WriteFile(machine.Program, []byte("#!/bin/sh\nprintf '%s\\n' \"$@\"\n"), 0o755))
			test(t, dir)
		})
	}
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("systemd is for Linux")
	}
	analyze := testbed.Need(t, "systemd-analyze")
	inAwkwardFolders(t, func(t *testing.T, dir string) {
		installed := t.TempDir()
		must(t, os.CopyFS(installed, os.DirFS(filepath.Join(dir, "deploy/systemd"))))
		units, _ := filepath.Glob(filepath.Join(installed, "*"))
		// It fails for a program that it cannot find, and only warns of a line that it ignores.
		if said := run(t, exec.Command(analyze, append([]string{"verify"}, units...)...)); len(units) != 7 || strings.Contains(said, "mailrun") {
			t.Errorf("of %d units, it said:\n%s", len(units), said)
		}
		dump := exec.Command(analyze, "verify", filepath.Join(installed, "mailrun-work.service"))
		dump.Env = append(os.Environ(), "SYSTEMD_LOG_LEVEL=debug")
		understood := run(t, dump)
		for _, want := range []string{"ReadWritePaths: " + dir + "\n", "-" + dir + "/password", "KillMode: mixed", "StateDirectory: mailrun"} {
			if !strings.Contains(understood, want) {
				t.Errorf("systemd did not read %q", want)
			}
		}
	})
}

func TestUnitArguments(t *testing.T) {
	if got, want := unitArgument(`/a b/5%h/$HOME/"c\`), `"/a b/5%%h/$$HOME/\"c\\"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheCrontabStartsEachStage(t *testing.T) {
	inAwkwardFolders(t, func(t *testing.T, dir string) {
		for line := range strings.SplitSeq(read(t, dir, "deploy/crontab"), "\n") {
			command, everyMinute := strings.CutPrefix(line, "* * * * * ")
			if !everyMinute {
				continue
			}
			if strings.Count(command, "%") != strings.Count(command, `\%`) || strings.Contains(command, `\\`) {
				t.Errorf("cron would cut or change: %s", command)
			}
			shell := exec.Command("/bin/sh", "-c", "sleep() { :; }; "+strings.ReplaceAll(command, `\%`, "%"))
			shell.Env = []string{}
			run(t, shell)
		}
		start := "--config\n" + filepath.Join(dir, settingsFile) + "\n"
		if got := read(t, dir, "mailrun.log"); got != start+"dispatch\n"+start+"work\n"+start+"send\n" {
			t.Errorf("the log is:\n%s", got)
		}
	})
}

type task struct {
	Interval  string `xml:"Triggers>TimeTrigger>Repetition>Interval"`
	Logon     string `xml:"Principals>Principal>LogonType"`
	Overlap   string `xml:"Settings>MultipleInstancesPolicy"`
	Limit     string `xml:"Settings>ExecutionTimeLimit"`
	Arguments string `xml:"Actions>Exec>Arguments"`
	Folder    string `xml:"Actions>Exec>WorkingDirectory"`
}

// The script runs for real, with a stand-in for Task Scheduler's cmdlet.
func TestWindowsTasks(t *testing.T) {
	pwsh, machine := needPowerShell(t), tokyo(t)
	machine.Windows, machine.Program = true, filepath.Join(t.TempDir(), "R&D’s 5%", "mailrun.exe")
	register := func(folder string) (dir string, command *exec.Cmd) {
		dir = write(t, Options{Dir: filepath.Join(t.TempDir(), folder)}, machine).Dir
		command = exec.Command(pwsh, "-NoProfile", "-NonInteractive", "-Command",
			`function Register-ScheduledTask($TaskName, $Xml, [switch]$Force) { [IO.File]::WriteAllText("$env:ROBOT/$TaskName.xml", $Xml) }
			& "$env:ROBOT/deploy/windows/register.ps1"`)
		command.Env = append(os.Environ(), "ROBOT="+dir, "POWERSHELL_TELEMETRY_OPTOUT=1")
		return dir, command
	}
	dir, command := register("ロボ & 100% $HOME's")
	run(t, command)
	for _, stage := range []string{"dispatch", "work", "send"} {
		var got task
		must(t, xml.Unmarshal([]byte(read(t, dir, "mailrun "+stage+".xml")), &got))
		arguments := `/d /v:off /s /c ""` + machine.Program + `" --config mailrun.toml ` + stage + ` --follow 2>>mailrun-` + stage + `.log"`
		if want := (task{"PT1M", "InteractiveToken", "IgnoreNew", "PT0S", arguments, dir}); got != want {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
	_, command = register("a%PATH%b")
	if said, err := command.CombinedOutput(); err == nil || !strings.Contains(string(said), "Task Scheduler would take") {
		t.Errorf("a folder named like a variable: %v\n%s", err, said)
	}
}

func TestWindowsGetsOnlyItsOwnFiles(t *testing.T) {
	machine := tokyo(t)
	machine.Windows = true
	result := write(t, Options{}, machine)
	var names []string
	for _, file := range result.Files {
		names = append(names, filepath.Base(file.Name))
	}
	if !slices.Equal(names, []string{settingsFile, "password", "order.ps1", "order.toml", "register.ps1", "task.xml"}) || strings.Contains(result.NextSteps, "systemctl") {
		t.Errorf("it wrote %q, and said:\n%s", names, result.NextSteps)
	}
	if !strings.HasPrefix(read(t, result.Dir, "order.ps1"), "\uFEFF") {
		t.Error("Windows PowerShell would not read order.ps1 as UTF-8")
	}
	must(t, xml.Unmarshal([]byte(read(t, result.Dir, "deploy/windows/task.xml")), new(task)))
}
