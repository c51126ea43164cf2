package render

import (
	"bytes"
	"sync"
)

const (
	mostRecent    = 256
	longestRecent = 1 << 10
)

// recentBlocks remembers the HTML of short blocks. Most titles and sentences are the same in every notice of a
// backlog, and laying them out is much of what a notice costs: see BenchmarkWrite.
type recentBlocks struct {
	mu   sync.Mutex
	html map[recentBlock]string
}

type recentBlock struct {
	kind, colour string
	entry
}

// write writes a block if it is remembered, and reports whether it was.
func (r *recentBlocks) write(out *bytes.Buffer, b block, colour string) bool {
	if len(b.entries) != 1 {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	html, found := r.html[recentBlock{b.kind, colour, b.entries[0]}]
	out.WriteString(html)
	return found
}

func (r *recentBlocks) keep(b block, colour string, html []byte) {
	if len(b.entries) != 1 || len(html) > longestRecent {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.html == nil || len(r.html) == mostRecent {
		r.html = map[recentBlock]string{}
	}
	r.html[recentBlock{b.kind, colour, b.entries[0]}] = string(html)
}
