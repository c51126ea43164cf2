//go:build unix

package program

import (
	"io"
	"os"
	"syscall"
	"time"
)

// interrupt makes a pipe's reader drain it and return, and waits for that.
func interrupt(pipe *os.File, wait func()) {
	_ = pipe.SetReadDeadline(time.Unix(1, 0))
	wait()
}

// drain reads what a non-blocking pipe holds now.
func drain(w io.Writer, pipe *os.File) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { drainDescriptor(w, int(fd)) })
	}
}

func drainDescriptor(w io.Writer, fd int) {
	const fullestPipe = 1 << 20 // Linux's pipe-max-size; any more comes from a stray writer
	buf := chunks.Get().(*chunk)
	defer chunks.Put(buf)
	for total := 0; total < fullestPipe; {
		n, _ := syscall.Read(fd, buf[:])
		if n <= 0 {
			return
		}
		_, _ = w.Write(buf[:n])
		total += n
	}
}
