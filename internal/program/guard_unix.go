//go:build unix

package program

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// guardScript sleeps until its stdin closes, which the kernel does however the worker ends.
// It tries the folder again because a killed program may finish one last write.
const guardScript = `trap '' HUP INT QUIT TERM
read -r _
read -r group <&3 && kill -s KILL -- "-$group"
for try in 1 2 3; do
	[ -d "$1" ] && [ ! -h "$1" ] || exit 0
	chmod -R u+rwx "$1"
	rm -rf "$1" || sleep 1
done`

// guard is a shell that tidies up after a killed worker. It has a process group of its own, to survive the worker's.
//
// The running group's id waits in a second pipe, the slot. The worker takes it out again when the program has ended,
// so the guard never finds a stale id, and is not woken by a run.
type guard struct {
	shell           *os.Process // nil on a system that has none
	life            *os.File
	slotIn, slotOut *os.File
}

func startGuard(folder string) (*guard, error) {
	g := &guard{}
	stdin, life, err1 := os.Pipe()
	defer closeAll(stdin)
	slotOut, slotIn, err2 := plainPipe() // Go's poller would wake at each write.
	g.life = life
	g.slotIn = slotIn
	g.slotOut = slotOut
	err := errors.Join(err1, err2)
	if err == nil {
		g.shell, err = startShell(folder, stdin, slotOut)
	}
	// An image with no shell is a container, where everything ends with the worker anyway.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		g.close()
		return nil, fmt.Errorf("cannot start the guard that ends a killed worker's steps: %w", err)
	}
	return g, nil
}

func startShell(folder string, stdin, slot *os.File) (*os.Process, error) {
	cmd := &exec.Cmd{
		Path:        "/bin/sh",
		Args:        []string{"sh", "-c", guardScript, "step-guard", folder},
		Dir:         "/",
		Env:         []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")},
		Stdin:       stdin,
		ExtraFiles:  []*os.File{slot},
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	err := cmd.Start()
	return cmd.Process, err
}

// gone reports whether somebody killed the guard, and if so frees what it held.
func (g *guard) gone() bool {
	if g.shell == nil {
		return false
	}
	if pid, _ := syscall.Wait4(g.shell.Pid, nil, syscall.WNOHANG, nil); pid == 0 {
		return false
	}
	_ = g.shell.Release()
	closeAll(g.life, g.slotIn, g.slotOut)
	return true
}

func (g *guard) close() {
	closeAll(g.slotIn, g.slotOut, g.life)
	if g.shell != nil {
		_, _ = g.shell.Wait()
	}
}
