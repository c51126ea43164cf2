//go:build unix

package program

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// adaptToSystem has nothing to do on Unix, where arguments reach a program as they are.
func adaptToSystem(*exec.Cmd) error { return nil }

// group is a running program and its children.
type group struct {
	id   int
	slot *os.File // nil if the id could not be put there
}

// start forks by itself, since what os/exec adds to that costs a quick step several system calls.
func (g *guard) start(cmd *exec.Cmd) (group, error) {
	var streams []uintptr
	for _, stream := range []any{cmd.Stdin, cmd.Stdout, cmd.Stderr} {
		streams = append(streams, stream.(*os.File).Fd())
	}
	id, err := syscall.ForkExec(cmd.Path, cmd.Args, &syscall.ProcAttr{Dir: cmd.Dir, Env: cmd.Env, Files: streams, Sys: ownGroup()})
	if err != nil {
		return group{}, &fs.PathError{Op: "fork/exec", Path: cmd.Path, Err: err}
	}
	started := group{id: id}
	if _, err := g.slotIn.WriteString(strconv.Itoa(started.id) + "\n"); err == nil {
		started.slot = g.slotOut
	}
	return started, nil
}

// wait returns once the program itself has ended.
func (g group) wait() Result {
	var status syscall.WaitStatus
	_, err := syscall.Wait4(g.id, &status, 0, nil)
	for errors.Is(err, syscall.EINTR) {
		_, err = syscall.Wait4(g.id, &status, 0, nil)
	}
	switch {
	case err != nil:
		return Result{Started: true, Exit: -1, Err: os.NewSyscallError("wait", err)}
	case status.Signaled():
		return Result{Started: true, Exit: -1, Err: fmt.Errorf("signal: %s", status.Signal())}
	}
	return exited(status.ExitStatus())
}

func (g group) terminate() { _ = syscall.Kill(-g.id, syscall.SIGTERM) }

func (g group) kill() { _ = syscall.Kill(-g.id, syscall.SIGKILL) }

// end kills whatever the program left running. POSIX does not reuse the id while any of it remains.
func (g group) end() {
	g.kill()
	var id [32]byte
	_, _ = g.slot.Read(id[:])
}
