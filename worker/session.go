package worker

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
)

var errSessionClosed = errors.New("the session gave up its licence before it had the job")

// A session is a program that stays up between jobs, with its seat if its step uses a licence.
// It is safe for concurrent use, since what renews the seat may close it.
type session struct {
	// log is told if it does not end cleanly, since no job is under way then.
	log      zerolog.Logger
	seat     *queue.Seat
	freeSeat func()

	// mu is held while the program starts, works on a job or signs out.
	mu sync.Mutex
	// program is nil once it has been closed.
	program  *program.Session
	lastUsed time.Time
}

// startSession starts a step's session unless it is up. It returns nil, or the outcome of a start that failed.
func (e *executor) startSession(held context.Context, t task, job Job) *outcome {
	step := t.step
	if e.sessions.byStep[step] != nil {
		return nil
	}
	s := &session{log: zerolog.Ctx(held).With().Str("process", job.Process).Str("step", step.Name).Logger(), freeSeat: func() {}}
	s.mu.Lock()
	defer s.mu.Unlock()
	if step.Uses != "" {
		if err := e.holdSeat(held, s, t.job.Job); err != nil {
			return &outcome{err: err, failure: queue.NotStarted}
		}
	}
	ctx, cancel := withTimeout(held, step)
	defer cancel()
	started, failure := program.StartSession(ctx, e.stepCommand(step.Command, step, job.Secrets))
	if started == nil {
		s.freeSeat()
		o := e.outcomeOf(step, failure)
		if ctx.Err() != nil {
			e.runStop(held, step, job, &o)
		}
		return &o
	}
	s.program = started
	s.lastUsed = time.Now()
	e.sessions.add(step, s)
	return nil
}

// askSession hands a job to the step's session, which must have been started.
func (e *executor) askSession(held context.Context, t task, job Job) outcome {
	o, read := e.askOnce(held, t, job)
	if read || held.Err() != nil {
		return o
	}
	// The program left after its last answer, as one does that starts afresh every so many rows.
	if failure := e.startSession(held, t, job); failure != nil {
		return *failure
	}
	o, _ = e.askOnce(held, t, job)
	return o
}

// askOnce also reports whether the program may have read the job. After any failure, it ends the session.
func (e *executor) askOnce(held context.Context, t task, job Job) (o outcome, read bool) {
	ctx, cancel := withTimeout(held, t.step)
	defer cancel()
	result := e.sessions.byStep[t.step].ask(ctx, job)
	if result.Err != nil && result.Exit != program.ExitWrongRequest && result.Exit != program.ExitLater {
		result.Stderr += e.sessions.remove(t.step).close().Stderr
	}
	return e.outcomeOf(t.step, result), result.Started
}

// sessionJob is the line that a session reads. It names the folders, since they are not the same for every job.
type sessionJob struct {
	Job
	Input  string `json:"input"`
	Output string `json:"output"`
	Values string `json:"values"`
}

func (s *session) ask(ctx context.Context, job Job) program.Result {
	line, _ := json.Marshal(sessionJob{job, job.Input, job.Output, job.Values}) // Plain data can always be encoded.
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.program == nil {
		return program.Result{Exit: -1, Err: errSessionClosed}
	}
	result := s.program.Ask(ctx, job.ID, line)
	s.lastUsed = time.Now()
	return result
}

func (s *session) usable() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.program != nil && s.program.Usable()
}

// idleFor is how long ago the program last had a job. It is 0 while it is busy.
func (s *session) idleFor() time.Duration {
	if !s.mu.TryLock() {
		return 0
	}
	defer s.mu.Unlock()
	return time.Since(s.lastUsed)
}

// close closes the program's stdin, waits until it has gone, and only then frees its seat.
func (s *session) close() program.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.program == nil {
		return program.Result{}
	}
	result := s.program.Close()
	s.program = nil
	s.freeSeat()
	return result
}

// end closes a session between jobs.
func (s *session) end() {
	if result := s.close(); result.Err != nil {
		s.log.Warn().Str("log", clip.Tail(result.Stderr, 1<<10)).Err(result.Err).Msg("a session ended badly")
	}
}

// abort ends a session without letting it sign out. It first waits for the job under way, which has its own lease.
func (s *session) abort(cause error) {
	s.mu.Lock()
	if s.program != nil {
		s.program.Abort(cause)
	}
	s.mu.Unlock()
	s.end()
}
