package worker

import (
	"context"
	"slices"
	"sync"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// strays are the queues that no step leads to any more, since its `on` or `uses` has changed. Any worker of the
// process takes their jobs, and so passes them to the right queue. It is safe for concurrent use.
type strays struct {
	mu     sync.Mutex
	routes []queue.Route
	// first has the first job that was taken from each. If that comes back, another machine's settings still lead
	// there. The queue is then disputed and left alone, or the two machines would pass its jobs to and fro for ever.
	first    map[queue.Route]string
	disputed []queue.Route
}

func (s *strays) list() []queue.Route {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.routes
}

// findStrays looks for them among all the queues that have had a job.
func (w *worker) findStrays(ctx context.Context) error {
	routes, err := w.Queue.Routes(ctx)
	if err != nil {
		return err
	}
	w.strays.mu.Lock()
	defer w.strays.mu.Unlock()
	w.strays.routes = slices.DeleteFunc(routes, func(route queue.Route) bool {
		p := w.Settings.Process(route.Process)
		return !slices.Contains(w.processes, p) || leadsTo(p, route) || slices.Contains(w.strays.disputed, route)
	})
	return nil
}

func leadsTo(p *settings.Process, route queue.Route) bool {
	return slices.ContainsFunc(p.Steps, func(step *settings.Step) bool {
		return step.On == route.Tag && (route.Licence == "" || route.Licence == step.Uses)
	})
}

// adoptIfStray takes the licence from a job that was claimed from a stray queue, since it was given no seat.
func (w *worker) adoptIfStray(ctx context.Context, claimed *queue.Job) {
	route := queue.Route{Process: claimed.Process, Tag: claimed.Tag, Licence: claimed.Licence}
	if slices.Contains(w.routes, route) {
		return
	}
	claimed.Licence = ""
	if w.strays.cameBack(route, claimed.ID) {
		zerolog.Ctx(ctx).Warn().Str("process", route.Process).Str("tag", route.Tag).Str("licence", route.Licence).
			Msg("another machine's settings have a different `on` or `uses`: give every machine the same file, and restart its worker")
	}
}

func (s *strays) cameBack(route queue.Route, id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.first[route] == "" {
		s.first[route] = id
		return false
	}
	if s.first[route] != id {
		return false
	}
	s.disputed = appendNew(s.disputed, route)
	s.routes = slices.DeleteFunc(slices.Clone(s.routes), func(other queue.Route) bool { return other == route })
	return true
}
