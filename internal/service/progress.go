package service

import "sync"

// Progress counts what a run has dealt with. It is safe for concurrent use.
type Progress struct {
	// Tell, if set, is told each new count. Its calls never overlap.
	Tell func(done int)

	mu   sync.Mutex
	done int
}

// Add counts so many more.
func (p *Progress) Add(more int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += more
	if p.Tell != nil && more > 0 {
		p.Tell(p.done)
	}
}

// Done returns the count.
func (p *Progress) Done() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.done
}
