package program

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// guardLine waits for its stdin to close, gives the job's processes a second to release their files, and removes
// the folder. The path comes by delayed expansion, so none of its characters is taken for syntax.
const guardLine = `cmd.exe /d /e:on /v:on /s /c "set /p line=& if exist "!FOLDER!" (ping.exe -n 2 127.0.0.1 >nul & rd /s /q "!FOLDER!")"`

// guard removes the folder of a killed worker. Its programs need no guard: the system ends their job.
type guard struct {
	shell *exec.Cmd
	life  io.Closer
}

func startGuard(folder string) (*guard, error) {
	shell, err := findShell()
	if err != nil {
		return nil, err
	}
	g := &guard{shell: &exec.Cmd{
		Path:        shell,
		Dir:         filepath.Dir(shell),
		Env:         []string{"FOLDER=" + folder},
		SysProcAttr: &syscall.SysProcAttr{CmdLine: guardLine, CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP},
	}}
	if g.life, err = g.shell.StdinPipe(); err != nil {
		return nil, fmt.Errorf("cannot start cmd.exe: %w", err)
	}
	_ = g.shell.Start() // where policy forbids cmd.exe, a leftover folder is no reason to refuse work
	return g, nil
}

func (g *guard) gone() bool { return false }

func (g *guard) close() {
	g.life.Close()
	_ = g.shell.Wait()
}
