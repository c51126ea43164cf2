//go:build unix

package program

import (
	"io"
	"os"
	"sync"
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

// drainDescriptor reports whether the pipe has ended.
func drainDescriptor(w io.Writer, fd int) (ended bool) {
	const fullestPipe = 1 << 20 // Linux's pipe-max-size; any more comes from a stray writer
	buf := chunks.Get().(*chunk)
	defer chunks.Put(buf)
	for total := 0; total < fullestPipe; {
		n, _ := syscall.Read(fd, buf[:])
		if n <= 0 {
			return n == 0
		}
		_, _ = w.Write(buf[:n])
		total += n
	}
	return false
}

// follow is watch for a program that stays up. Its catchUp returns once all that the program has written so far
// has reached w.
func follow(w io.Writer, pipe *os.File) (catchUp, stop func()) {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return func() {}, watch(w, pipe)
	}
	var mu sync.Mutex // It is held from reading bytes until they are written, so that none overtake others.
	move := func(fd uintptr) bool {
		mu.Lock()
		defer mu.Unlock()
		return drainDescriptor(w, int(fd))
	}
	var reading sync.WaitGroup
	reading.Go(func() { _ = raw.Read(move) })
	catchUp = func() { _ = raw.Control(func(fd uintptr) { move(fd) }) }
	return catchUp, func() {
		interrupt(pipe, reading.Wait)
		catchUp()
		pipe.Close()
	}
}
