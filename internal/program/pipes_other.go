//go:build !linux

package program

import "os"

func plainPipe() (r, w *os.File, err error) { return os.Pipe() }

func outputPipe() (r, w *os.File, err error) { return os.Pipe() }
