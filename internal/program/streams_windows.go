package program

import (
	"io"
	"os"
	"time"
)

// interrupt waits for a pipe's reader. Ending the job closed the other end, unless a handle was passed to a process
// outside it. These pipes have no deadlines, but closing one cancels its read.
func interrupt(pipe *os.File, wait func()) {
	defer time.AfterFunc(5*time.Second, func() { closeAll(pipe) }).Stop()
	wait()
}

// drain has nothing to do where no read meets a deadline.
func drain(io.Writer, *os.File) {}

// follow is watch for a program that stays up. These pipes cannot be polled while they are read, so catchUp does
// nothing: the last lines that a program logs for one job may be taken with the next.
func follow(w io.Writer, pipe *os.File) (catchUp, stop func()) {
	return func() {}, watch(w, pipe)
}
