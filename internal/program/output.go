package program

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const maxOutput = 64 << 10

// output is part of what a program wrote. Its memory serves one run after another.
type output struct {
	kept  []byte
	total int64
}

func (o *output) reset() { o.kept, o.total = o.kept[:0], 0 }

// head keeps the start of what is written, and one byte more to see whether the cut splits a character.
type head struct{ output }

func (h *head) Write(p []byte) (int, error) {
	h.total += int64(len(p))
	h.kept = append(h.kept, p[:min(len(p), maxOutput+1-len(h.kept))]...)
	return len(p), nil
}

func (h *head) String() string {
	if h.total <= maxOutput {
		return text(h.kept)
	}
	end := maxOutput
	for end > maxOutput-utf8.UTFMax+1 && !utf8.RuneStart(h.kept[end]) {
		end--
	}
	return fmt.Sprintf("%s\n[%d more bytes were cut]\n", text(h.kept[:end]), h.total-int64(end))
}

// tail keeps the end of what is written.
type tail struct{ output }

func (t *tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	if len(t.kept) > 2*maxOutput {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-maxOutput:]...)
	}
	t.kept = append(t.kept, p...)
	return len(p), nil
}

func (t *tail) String() string {
	if t.total <= maxOutput {
		return text(t.kept)
	}
	last := t.kept[len(t.kept)-maxOutput:]
	for len(last) > maxOutput-utf8.UTFMax+1 && !utf8.RuneStart(last[0]) {
		last = last[1:]
	}
	return fmt.Sprintf("[%d earlier bytes were cut]\n%s", t.total-int64(len(last)), text(last))
}

func text(b []byte) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(b), "\uFFFD"), "\x00", "")
}
