package main

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// screen is a terminal whose last line can show progress, below whatever is logged.
type screen struct {
	out   io.Writer
	mu    sync.Mutex
	line  string
	drawn time.Time
}

const eraseLine = "\r\x1b[K"

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.line == "" {
		return s.out.Write(p)
	}
	_, err := fmt.Fprintf(s.out, "%s%s%s", eraseLine, p, s.line)
	return len(p), err
}

// progress returns a stage's Progress option: a count, shown once the run has lasted a second.
func (s *screen) progress(things string) func(done int) {
	if s == nil {
		return nil
	}
	began := time.Now()
	return func(done int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if spent := time.Since(began); spent > time.Second && time.Since(s.drawn) > 100*time.Millisecond {
			s.line = fmt.Sprintf("%d %s in %s", done, things, spent.Round(time.Second))
			s.drawn = time.Now()
			fmt.Fprint(s.out, eraseLine, s.line)
		}
	}
}

func (s *screen) clear() {
	if s != nil && s.line != "" {
		s.line = ""
		fmt.Fprint(s.out, eraseLine)
	}
}
