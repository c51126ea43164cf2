//go:build linux

// Package windows runs the Windows build's worker under Wine, on real Redis. The other stages run on Linux, as they
// do in most offices.
package windows

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/internal/testbed/pipeline"
)

// A machine is a Wine prefix, with mailrun.exe and standin.exe in a folder whose name has a space and Japanese.
type machine struct {
	programs string
	env      []string
}

func newMachine(t *testing.T) *machine {
	if _, err := exec.LookPath("wine"); err != nil {
		t.Skip("wine is not installed")
	}
	testbed.NeedReal(t, "redis-server")
	prefix := t.TempDir()
	m := &machine{programs: filepath.Join(t.TempDir(), "業務 tools")}
	// The overrides keep Wine from offering to download Mono and Gecko, and from adding menu entries.
	m.env = append(os.Environ(), "WINEPREFIX="+prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
		"LC_ALL=C.UTF-8", "DISPLAY=", `WINEPATH=`+windowsPath(m.programs), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	m.run(t, "go", "build", "-buildvcs=false", "-o", m.programs+"/", "../../cmd/mailrun", "./testdata/standin")

	m.run(t, "wineserver", "--persistent=600")
	t.Cleanup(func() { m.run(t, "wineserver", "--kill") }) // This prefix's alone.
	m.run(t, "wine", "wineboot", "--init")
	m.addRandomSource(t, filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll"))
	return m
}

// addRandomSource gives a Wine before 8.15 the one function that Go's runtime needs and it lacks.
func (m *machine) addRandomSource(t *testing.T, library string) {
	if _, err := os.Stat(library); err != nil {
		m.run(t, testbed.Need(t, "x86_64-w64-mingw32-ld"), "--shared", "--entry", "0", "-o", library, "testdata/bcryptprimitives.def")
	}
}

func windowsPath(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// command sends output to a file, since Wine's services would hold a pipe open for as long as they run.
func (m *machine) command(t *testing.T, argv ...string) (cmd *exec.Cmd, output func() string) {
	t.Helper()
	log, err := os.CreateTemp(filepath.Dir(m.programs), "log")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	cmd = exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = m.env
	cmd.Stdout = log
	cmd.Stderr = log
	return cmd, func() string {
		cancel()
		text, err := os.ReadFile(log.Name())
		if err := errors.Join(err, log.Close()); err != nil {
			t.Error(err)
		}
		return string(text)
	}
}

func (m *machine) run(t *testing.T, argv ...string) string {
	t.Helper()
	cmd, output := m.command(t, argv...)
	err := cmd.Run()
	said := output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, said)
	}
	return said
}

func (m *machine) mailrun(arguments ...string) []string {
	return append([]string{"wine", filepath.Join(m.programs, "mailrun.exe")}, arguments...)
}

func (m *machine) worker(r *pipeline.Robot) []string {
	return m.mailrun("--config", windowsPath(r.Config), "work", "--tags", "windows")
}
