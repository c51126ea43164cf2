package worker

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
)

// Options say how to run.
type Options struct {
	// Config is the settings file. Default: $MAILRUN_CONFIG, else ./mailrun.toml.
	Config string
	// Processes are the ones to serve. Default: all whose steps this worker has.
	Processes []string
	// Steps are the functions that steps may name with `function = "…"`.
	Steps map[string]Step
	// Concurrency limits the jobs that this worker runs at once. Default: what the slots allow.
	Concurrency int
	// Follow stays up until the context ends, and outlasts a Redis that is down.
	Follow bool
	// Progress, if set, is told how many jobs and rows have been worked on so far.
	Progress func(done int)
}

// worker is what the lanes of one run share.
type worker struct {
	engine.Flow
	options    Options
	serves     []*settings.Process
	name, host string
	secrets    *secrets

	mu   sync.Mutex
	done int
}

// Run works until it has nothing running and nothing that it may claim now. A failed job is no error of the worker's.
// It logs to the context's zerolog logger.
func Run(ctx context.Context, options Options) error {
	s, err := settings.Load(options.Config)
	if err != nil {
		return err
	}
	serves, err := served(s, options)
	if err != nil {
		return err
	}
	return service.Run(ctx, s, "work", options.Follow, func(q *queue.Queue) error {
		w := &worker{
			Flow: engine.Flow{Settings: s, Queue: q}, options: options, serves: serves, host: service.Host(),
			secrets: newSecrets(s),
		}
		w.name = fmt.Sprintf("worker %s:%d", w.host, os.Getpid())
		return newCrew(w).run(ctx)
	})
}

func served(s *settings.Settings, options Options) (serves []*settings.Process, err error) {
	for _, name := range options.Processes {
		if s.Process(name) == nil {
			return nil, s.Problem("process", "there is no %q: name one of %s", name, strings.Join(s.Names(), ", "))
		}
	}
	for _, p := range s.Processes {
		named := slices.Contains(options.Processes, p.Name)
		lacking := slices.IndexFunc(p.Steps, func(step *settings.Step) bool { return step.Function != "" && options.Steps[step.Function] == nil })
		if named && lacking >= 0 {
			return nil, s.Problem("function", "%q is not in this program: serve %s with the Go program that has it", p.Steps[lacking].Function, p.Name)
		}
		if lacking < 0 && (named || len(options.Processes) == 0) {
			serves = append(serves, p)
		}
	}
	return serves, nil
}

func (w *worker) concurrency() int {
	n := 0
	for _, p := range w.serves {
		n += int(p.Slots)
	}
	for _, limit := range []int{int(w.Settings.Slots), int(w.Settings.HostSlots), max(w.options.Concurrency, 0)} {
		n = min(n, cmp.Or(limit, n))
	}
	return n
}

// asking is what the worker may claim now: jobs of the processes that are open.
func (w *worker) asking() *queue.Worker {
	asking := &queue.Worker{Name: w.name, Host: w.host, Slots: int(w.Settings.Slots), HostSlots: int(w.Settings.HostSlots)}
	now := time.Now()
	for _, p := range w.serves {
		if p.Calendar.Open(now) {
			asking.Serves = append(asking.Serves, queue.Served{Process: p.Name, Priority: p.Priority, Slots: int(p.Slots)})
		}
	}
	return asking
}

func (w *worker) countJob() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.done++; w.options.Progress != nil {
		w.options.Progress(w.done)
	}
}
