//go:build !linux

package program

import (
	"io"
	"os"
)

func plainPipe() (r, w *os.File, err error) { return os.Pipe() }

func outputPipe(to io.Writer) (theirs *os.File, stop func(), err error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	return theirs, watch(to, ours), nil
}
