package program

import (
	"io"
	"os"
	"syscall"
	"time"
)

// Go's poller, and a goroutine for each pipe, cost a quick step more system calls than starting it does.

// unwatched is how long output is left to gather in its pipe. A program that fills the pipe waits that long, once.
const unwatched = 20 * time.Millisecond

func plainPipe() (r, w *os.File, err error) {
	ends, err := pipe()
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(ends[0]), "|0"), os.NewFile(uintptr(ends[1]), "|1"), nil
}

func outputPipe(to io.Writer) (theirs *os.File, stop func(), err error) {
	ends, err := pipe()
	if err != nil {
		return nil, nil, err
	}
	err = syscall.SetNonblock(ends[0], true)
	watching := make(chan func(), 1)
	timer := time.AfterFunc(unwatched, func() { watching <- watch(to, os.NewFile(uintptr(ends[0]), "|0")) })
	return os.NewFile(uintptr(ends[1]), "|1"), func() {
		if !timer.Stop() {
			(<-watching)()
			return
		}
		drainDescriptor(to, ends[0])
		_ = syscall.Close(ends[0])
	}, err
}

func pipe() (ends [2]int, err error) {
	err = syscall.Pipe2(ends[:], syscall.O_CLOEXEC)
	return ends, os.NewSyscallError("pipe2", err)
}
