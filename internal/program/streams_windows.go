package program

import (
	"io"
	"os"
	"time"
)

// interrupt waits for the pipes' readers. Ending the job closed the other ends, unless a handle was passed to a process
// outside it. These pipes have no deadlines, but closing one cancels its read.
func interrupt(wait func(), pipes ...*os.File) {
	defer time.AfterFunc(5*time.Second, func() { closeAll(pipes...) }).Stop()
	wait()
}

// drain has nothing to do where no read meets a deadline.
func drain(io.Writer, *os.File, []byte) {}
