package graph

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// callsAtOnce is what Graph serves of one application's calls to one mailbox.
const callsAtOnce = 4

// A gate is passed by all of this program's calls to one mailbox, since Graph's limits count them together.
type gate struct {
	calls chan struct{}

	mu    sync.Mutex
	opens time.Time
}

var gates sync.Map

func gateOf(api *auth.API) *gate {
	found, _ := gates.LoadOrStore(strings.ToLower(api.URL+" "+api.User), &gate{calls: make(chan struct{}, callsAtOnce)})
	return found.(*gate)
}

func (g *gate) enter(ctx context.Context) error {
	select {
	case g.calls <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	for wait := g.closedFor(); wait > 0; wait = g.closedFor() {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			g.leave()
			return ctx.Err()
		}
	}
	return nil
}

func (g *gate) leave() { <-g.calls }

// closeFor holds back every call, since those that are refused count against the limit too.
func (g *gate) closeFor(wait time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if opens := time.Now().Add(wait); opens.After(g.opens) {
		g.opens = opens
	}
}

func (g *gate) closedFor() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return time.Until(g.opens)
}
