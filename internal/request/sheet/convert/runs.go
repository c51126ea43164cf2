package convert

import "strings"

// A runBuilder gathers a cell's text piece by piece, into as few runs as it needs.
type runBuilder struct {
	finished []run
	current  strings.Builder
	strike   strike
	size     int
}

func (b *runBuilder) write(text string, s strike) {
	if text == "" {
		return
	}
	if s != b.strike {
		b.finished = b.runs()
		b.current.Reset()
		b.strike = s
	}
	b.current.WriteString(text)
	b.size += len(text)
}

func (b *runBuilder) runs() []run {
	if b.current.Len() == 0 {
		return b.finished
	}
	return append(b.finished, run{b.current.String(), b.strike})
}
