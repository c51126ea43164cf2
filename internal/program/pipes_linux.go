package program

import (
	"os"
	"syscall"
)

// os.Pipe puts both ends under Go's poller, which costs a quick step more system calls than starting it does.

// plainPipe has two ends that block.
func plainPipe() (r, w *os.File, err error) { return pipe(false) }

// outputPipe has a reading end that takes deadlines.
func outputPipe() (r, w *os.File, err error) { return pipe(true) }

func pipe(polled bool) (r, w *os.File, err error) {
	var ends [2]int
	if err := syscall.Pipe2(ends[:], syscall.O_CLOEXEC); err != nil {
		return nil, nil, os.NewSyscallError("pipe2", err)
	}
	if polled {
		err = syscall.SetNonblock(ends[0], true)
	}
	return os.NewFile(uintptr(ends[0]), "|0"), os.NewFile(uintptr(ends[1]), "|1"), err
}
