package worker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// duties are what a worker serves, given its options and the settings.
type duties struct {
	processes []*settings.Process
	// routes are the queues of its own steps.
	routes []queue.Route
	steps  map[*settings.Step]bool
}

// chooseDuties gives a worker each process's steps of each of its tags, provided that it has all of those.
func chooseDuties(ctx context.Context, s *settings.Settings, options Options) (*duties, error) {
	for _, name := range options.Processes {
		if s.Process(name) == nil {
			return nil, s.Problem("process", "there is no %q: name one of %s", name, strings.Join(s.Names(), ", "))
		}
	}
	d := &duties{steps: map[*settings.Step]bool{}}
	for _, tag := range tagsOf(options) {
		if tag != "" && !slices.Contains(s.Tags(), tag) {
			zerolog.Ctx(ctx).Warn().Str("tag", tag).Strs("known", s.Tags()).Msg("no step is `on` this tag")
		}
		for _, p := range s.Processes {
			serves, err := canServe(ctx, s, options, p, tag)
			if err != nil {
				return nil, err
			}
			if serves {
				d.add(p, tag)
			}
		}
	}
	return d, nil
}

// tagsOf returns a worker's tags as steps have them, where "" is the default tag.
func tagsOf(options Options) []string {
	var tags []string
	for _, tag := range options.Tags {
		tag = strings.TrimSpace(tag)
		if tag == settings.DefaultTag {
			tag = ""
		}
		tags = appendNew(tags, tag)
	}
	if len(tags) == 0 {
		return []string{""}
	}
	return tags
}

func canServe(ctx context.Context, s *settings.Settings, options Options, p *settings.Process, tag string) (bool, error) {
	named := slices.Contains(options.Processes, p.Name)
	steps := stepsOn(p, tag)
	if !named && len(options.Processes) > 0 || tag != "" && len(steps) == 0 {
		return false, nil
	}
	// A Go program serves the processes that it was written for, and others only if it is seen to have their programs.
	isGoProgram := len(options.Steps) > 0
	isOwn := named || slices.ContainsFunc(p.Steps, func(step *settings.Step) bool { return options.Steps[step.Function] != nil })
	for _, step := range steps {
		lacksFunction := step.Function != "" && options.Steps[step.Function] == nil
		switch {
		case lacksFunction && named:
			return false, s.Problem("function", "%q is not in this program: serve %s with the Go program that has it", step.Function, p.Name)
		case lacksFunction && isGoProgram:
			zerolog.Ctx(ctx).Warn().Str("process", p.Name).Str("function", step.Function).Strs("has", slices.Sorted(maps.Keys(options.Steps))).
				Msg("not serving a process whose function is not in this program")
			return false, nil
		case lacksFunction:
			return false, nil
		case step.Command != nil && isGoProgram && !isOwn:
			if _, err := program.Find(step.Command[0], s.Dir); err != nil {
				zerolog.Ctx(ctx).Warn().Str("process", p.Name).Err(err).Msg("not serving a process whose program is not on this machine")
				return false, nil
			}
		}
	}
	return true, nil
}

func stepsOn(p *settings.Process, tag string) []*settings.Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(step *settings.Step) bool { return step.On != tag })
}

func (d *duties) add(p *settings.Process, tag string) {
	d.processes = appendNew(d.processes, p)
	d.routes = appendNew(d.routes, queue.Route{Process: p.Name, Tag: tag})
	for _, step := range stepsOn(p, tag) {
		d.steps[step] = true
		d.routes = appendNew(d.routes, queue.Route{Process: p.Name, Tag: tag, Licence: step.Uses})
	}
	// A process that has nothing for the default tag must not need a worker of that tag to pass its jobs along.
	if len(stepsOn(p, "")) == 0 {
		d.routes = appendNew(d.routes, queue.Route{Process: p.Name})
	}
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// runs reports whether the worker may run a step.
func (d *duties) runs(step *settings.Step) bool { return d.steps[step] }

// routeNames are what the worker says that it serves, so that a tag which nobody serves can be alerted.
func (d *duties) routeNames() []string {
	var names []string
	for _, route := range d.routes {
		if route.Licence == "" {
			names = append(names, route.String())
		}
	}
	return names
}

// concurrency is the most jobs that the worker runs at once.
func (w *worker) concurrency() int {
	n := 0
	for _, p := range w.processes {
		n += int(p.Slots)
	}
	for _, limit := range []int{int(w.Settings.Slots), int(w.Settings.HostSlots), max(w.options.Concurrency, 0)} {
		n = min(n, cmp.Or(limit, n))
	}
	return n
}

// claimRequest says what an executor may claim now: jobs of the processes that are open.
func (e *executor) claimRequest() *queue.Worker {
	s := e.Settings
	request := &queue.Worker{Name: e.name, Host: e.host, Slots: int(s.Slots), HostSlots: int(s.HostSlots), Seats: e.sessions.seats()}
	now := s.Now()
	for i, route := range slices.Concat(e.routes, e.strays.list()) {
		if p := s.Process(route.Process); p.Calendar.Open(now) {
			request.Serves = append(request.Serves, queue.Served{
				Process: p.Name, Tag: route.Tag, Licence: route.Licence, Priority: p.Priority, Slots: int(p.Slots),
				Seats: s.Licences[route.Licence], Stray: i >= len(e.routes),
			})
		}
	}
	return request
}
