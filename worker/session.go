package worker

import (
	"context"
	"encoding/json"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// sessions are the programs that a lane keeps up between jobs. They all belong to one process, and at most one of
// them uses a licence. The zero value has none.
type sessions struct {
	process string
	byStep  map[*settings.Step]*program.Session
	// log is told of a session that does not end cleanly, since no job is under way then.
	log *zerolog.Logger
}

// licence returns the licence that a session needs for as long as it is up, or "".
func (s *sessions) licence() string {
	for step := range s.byStep {
		if step.Uses != "" {
			return step.Uses
		}
	}
	return ""
}

// endSessions closes each session's stdin, and waits until its program has gone.
func (l *lane) endSessions() {
	for step := range l.sessions.byStep {
		l.sessions.end(step)
	}
}

// makeWayFor ends the sessions that cannot stay up while a step runs, and the step's own if it is of no more use.
func (s *sessions) makeWayFor(process string, next *settings.Step) {
	for step, session := range s.byStep {
		rival := step != next && step.Uses != "" && next.Uses != ""
		if process != s.process || rival || !session.Usable() {
			s.end(step)
		}
	}
	s.process = process
}

// end closes a session between jobs.
func (s *sessions) end(step *settings.Step) {
	if result := s.close(step); result.Err != nil {
		s.log.Warn().Str("process", s.process).Str("step", step.Name).Str("log", clip.Tail(result.Stderr, 1<<10)).Err(result.Err).Msg("a session ended badly")
	}
}

func (s *sessions) close(step *settings.Step) program.Result {
	session := s.byStep[step]
	delete(s.byStep, step)
	return session.Close()
}

// startSession starts a step's session unless it is up. It returns nil, or the outcome of a start that failed.
func (l *lane) startSession(held context.Context, step *settings.Step, job Job) *outcome {
	if l.sessions.byStep[step] != nil {
		return nil
	}
	ctx, cancel := withTimeout(held, step)
	defer cancel()
	session, failure := program.StartSession(ctx, l.stepCommand(step.Command, step, job.Secrets))
	if session == nil {
		o := l.outcomeOf(step, failure)
		if ctx.Err() != nil {
			l.runStop(held, step, job, &o)
		}
		return &o
	}
	if l.sessions.byStep == nil {
		l.sessions.byStep = map[*settings.Step]*program.Session{}
		l.sessions.log = zerolog.Ctx(held)
	}
	l.sessions.byStep[step] = session
	return nil
}

// askSession hands a job to the step's session, which must be up.
func (l *lane) askSession(held context.Context, step *settings.Step, job Job) outcome {
	o, read := l.askOnce(held, step, job)
	if read || held.Err() != nil {
		return o
	}
	// The program left after its last answer, as one does that starts afresh every so many rows.
	if failure := l.startSession(held, step, job); failure != nil {
		return *failure
	}
	o, _ = l.askOnce(held, step, job)
	return o
}

// askOnce also reports whether the program may have read the job. After any failure, it ends the session.
func (l *lane) askOnce(held context.Context, step *settings.Step, job Job) (o outcome, read bool) {
	ctx, cancel := withTimeout(held, step)
	defer cancel()
	line, _ := json.Marshal(sessionJob{job, job.Input, job.Output, job.Values}) // Plain data can always be encoded.
	result := l.sessions.byStep[step].Ask(ctx, job.ID, line)
	if result.Err != nil && result.Exit != exitWrongRequest && result.Exit != exitLater {
		result.Stderr += l.sessions.close(step).Stderr
	}
	return l.outcomeOf(step, result), result.Started
}

// sessionJob is the line that a session reads. It names the folders, since they are not the same for every job.
type sessionJob struct {
	Job
	Input  string `json:"input"`
	Output string `json:"output"`
	Values string `json:"values"`
}
