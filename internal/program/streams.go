package program

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
)

// streams are a program's three pipes. Those of os/exec would make Wait last as long as any child holds them.
type streams struct {
	stdin   *os.File
	theirs  [3]*os.File
	stops   [2]func() // of the reading of stdout and stderr
	feeding sync.WaitGroup
}

// pipeRoom is what a new pipe takes without blocking, on every system.
const pipeRoom = 4000

func filled(input []byte) (*os.File, error) {
	r, w, err := plainPipe()
	if err == nil {
		_, err = w.Write(input)
		w.Close()
	}
	return r, err
}

func connect(cmd *exec.Cmd, input []byte, stdout, stderr io.Writer) (*streams, error) {
	s := &streams{}
	var errs [3]error
	if len(input) <= pipeRoom { // most are, and need nobody to feed them
		s.theirs[0], errs[0] = filled(input)
	} else {
		s.theirs[0], s.stdin, errs[0] = os.Pipe()
	}
	s.theirs[1], s.stops[0], errs[1] = outputPipe(stdout)
	s.theirs[2], s.stops[1], errs[2] = outputPipe(stderr)
	if err := errors.Join(errs[:]...); err != nil {
		s.finish()
		return nil, fmt.Errorf("cannot start %s: %w", cmd.Path, err)
	}
	cmd.Stdin = s.theirs[0]
	cmd.Stdout = s.theirs[1]
	cmd.Stderr = s.theirs[2]
	return s, nil
}

// feed is for a program that has started.
func (s *streams) feed(input []byte) {
	closeAll(s.theirs[:]...)
	if s.stdin != nil {
		s.feeding.Go(func() {
			_, _ = s.stdin.Write(input) // a program need not read it
			s.stdin.Close()
		})
	}
}

// finish takes what was written so far, without waiting for a stray process to let go of a pipe.
func (s *streams) finish() {
	closeAll(s.theirs[:]...)
	s.stdin.Close()
	s.feeding.Wait()
	for _, stop := range s.stops {
		if stop != nil {
			stop()
		}
	}
}

// watch reads a pipe until stop, which closes it.
func watch(w io.Writer, pipe *os.File) (stop func()) {
	var reading sync.WaitGroup
	reading.Go(func() { collect(w, pipe) })
	return func() {
		interrupt(pipe, reading.Wait)
		pipe.Close()
	}
}

type chunk [32 << 10]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

func collect(w io.Writer, pipe *os.File) {
	buf := chunks.Get().(*chunk)
	defer chunks.Put(buf)
	for {
		n, err := pipe.Read(buf[:])
		_, _ = w.Write(buf[:n])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			drain(w, pipe)
		}
		if err != nil {
			return
		}
	}
}
