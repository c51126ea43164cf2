//go:build unix

package program

import (
	"io"
	"os"
	"syscall"
	"time"
)

// interrupt makes the pipes' readers drain them and return, and waits for that.
func interrupt(wait func(), pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.SetReadDeadline(time.Unix(1, 0))
	}
	wait()
}

// drain reads what a non-blocking pipe holds now.
func drain(w io.Writer, pipe *os.File, buf []byte) {
	const fullestPipe = 1 << 20 // Linux's pipe-max-size; any more comes from a stray writer
	raw, err := pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		for total := 0; total < fullestPipe; {
			n, _ := syscall.Read(int(fd), buf)
			if n <= 0 {
				return
			}
			_, _ = w.Write(buf[:n])
			total += n
		}
	})
}
