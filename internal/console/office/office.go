// Package office is the office as one caller may see and change it.
//
// It is the one place where roles and processes are enforced. The pages, the API, the downloads and the metrics are
// given an [Office] and no queue or database, so none of them can forget a check. What a caller may not see is
// answered exactly as what does not exist.
package office

import (
	"context"
	"sync/atomic"

	"github.com/mailrun/mailrun/internal/console/access"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/records"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
)

// Source holds the connections that all callers share.
type Source struct {
	Settings *settings.Settings

	open atomic.Pointer[connections]
}

type connections struct {
	engine engine.Engine
	reader *records.Reader
}

// connect opens the queue the first time that Redis answers. From then on the client reconnects by itself.
func (s *Source) connect(ctx context.Context) (*connections, error) {
	if open := s.open.Load(); open != nil {
		return open, nil
	}
	q, err := service.Connect(ctx, s.Settings)
	if err != nil {
		return nil, err
	}
	opened := &connections{engine.Engine{Settings: s.Settings, Queue: q}, records.NewReader(s.Settings, q)}
	if !s.open.CompareAndSwap(nil, opened) {
		_ = q.Close() // another request was first
	}
	return s.open.Load(), nil
}

// Ping returns an error unless Redis answers.
func (s *Source) Ping(ctx context.Context) error {
	open, err := s.connect(ctx)
	if err == nil {
		_, err = open.engine.Queue.Pauses(ctx, 1) // any small read will do
	}
	return err
}

// Close ends the connections.
func (s *Source) Close() {
	if open := s.open.Load(); open != nil {
		_ = open.reader.Close()
		_ = open.engine.Queue.Close()
	}
}

// Office is what one caller sees, for one request.
type Office struct {
	caller access.Caller
	engine engine.Engine
	// jobs finds every job that the caller may see, and whole only what is of the processes that they read.
	jobs, whole *records.Reader
}

// For returns the office of a caller. It refuses one who has no role.
func (s *Source) For(ctx context.Context, caller access.Caller) (*Office, error) {
	if caller.Knows().IsEmpty() {
		return nil, forbidden(catalog.Console("%s has no role here. An administrator can give one in the settings, under [[access]].", caller.Name))
	}
	open, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	reads := caller.Reads()
	visible := records.Scope{Processes: namesIn(caller.Knows())}
	if !reads.All && !caller.Starts().IsEmpty() {
		visible.Caller = caller.Name
		visible.Whole = reads.Names
	}
	whole := records.Scope{Processes: namesIn(reads)}
	return &Office{caller: caller, engine: open.engine, jobs: open.reader.Within(visible), whole: open.reader.Within(whole)}, nil
}

// namesIn lists a scope's processes as the records take them: nil is all, and an empty list none.
func namesIn(scope access.Scope) []string {
	if scope.All {
		return nil
	}
	return append([]string{}, scope.Names...)
}

// Processes lists the processes that the caller may know to exist.
func (o *Office) Processes() (known []*settings.Process) {
	scope := o.caller.Knows()
	for _, p := range o.engine.Settings.Processes {
		if scope.Has(p.Name) {
			known = append(known, p)
		}
	}
	return known
}

// Reads reports whether the caller sees all there is to see of a process, and not only the jobs that they started.
func (o *Office) Reads(process string) bool { return o.caller.Reads().Has(process) }

// Changes reports whether the caller may change a process's jobs, queue and notices.
func (o *Office) Changes(process string) bool { return o.caller.Changes().Has(process) }

// needReader refuses a caller who may only start jobs.
func (o *Office) needReader() error {
	if o.caller.Reads().IsEmpty() {
		return errRole()
	}
	return nil
}

// MayChange refuses a caller who may change nothing.
func (o *Office) MayChange() error {
	if o.caller.Changes().IsEmpty() {
		return errRole()
	}
	return nil
}
