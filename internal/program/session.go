package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/text/clip"
)

// signOutLimit is how long a session has to exit once its stdin is closed.
const signOutLimit = 10 * time.Second

var errStillUp = fmt.Errorf("the session was still up %s after its stdin closed", signOutLimit)

// A Session is a program that stays up and takes one job after another. It prints {"ready": true}; then, for each
// line of JSON that it reads, it prints {"id": …, "exit": …, "text": …}. All else that it prints is its log.
// A Session is not safe for concurrent use.
type Session struct {
	runner  Runner
	reading Reading
	log     Log
	stdout  lines
	// stdin is where jobs are written. unread is the program's end of that pipe, which shows whether it took the last.
	stdin, unread *os.File
	feeding       sync.WaitGroup
	catchUpOnLog  func()
	// stop ends the program and its children.
	stop context.CancelCauseFunc
	// gone is closed once they have ended and all their output has been read. exit is set by then.
	gone chan struct{}
	exit Result
}

// StartSession starts the program, and waits until it is ready or ctx ends. The Session outlives ctx.
// If it is nil, the Result says why, and has what the program printed.
func StartSession(ctx context.Context, c Command) (*Session, Result) {
	s := &Session{reading: c.Reading, gone: make(chan struct{})}
	s.stdout = lines{reading: c.Reading, log: &s.log, messages: make(chan message, 2)}
	if err := s.launch(ctx, c); err != nil {
		s.runner.Close()
		return nil, Result{Exit: -1, Err: err}
	}
	m, err := s.next(ctx)
	switch {
	case err == nil && m.ready:
		return s, Result{}
	case err == nil && m.fault != nil:
		err = m.fault
	case err == nil:
		err = errors.New("it printed an answer first")
	}
	s.Abort(err)
	s.release()
	if s.exit.Started {
		err = fmt.Errorf(`the session never printed {"ready": true}: %w`, err)
	}
	return nil, Result{Exit: -1, Stderr: s.log.Take(s.reading), Err: err}
}

func (s *Session) launch(ctx context.Context, c Command) error {
	cmd, err := s.runner.prepare(ctx, c)
	if err != nil {
		return err
	}
	unread, stdin, err1 := os.Pipe()
	stdout, theirStdout, err2 := os.Pipe()
	stderr, theirStderr, err3 := os.Pipe()
	if err := errors.Join(err1, err2, err3); err != nil {
		closeAll(unread, stdin, stdout, theirStdout, stderr, theirStderr)
		return fmt.Errorf("cannot start %s: %w", cmd.Path, err)
	}
	s.stdin = stdin
	s.unread = unread
	cmd.Stdin = unread
	cmd.Stdout = theirStdout
	cmd.Stderr = theirStderr
	stopStdout := watch(&s.stdout, stdout)
	var stopStderr func()
	s.catchUpOnLog, stopStderr = follow(&s.log, stderr)

	var life context.Context
	life, s.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	go func() {
		defer close(s.gone)
		s.exit = s.runner.execute(life, cmd, func() { closeAll(theirStdout, theirStderr) })
		closeAll(theirStdout, theirStderr)
		stopStdout()
		s.stdout.endLine()
		stopStderr()
		if !s.exit.Started {
			s.exit.Err = whyNotStarted(c, s.exit.Err)
		}
	}()
	return nil
}

// next waits for a message. Its error says that the program has ended, or ctx has.
func (s *Session) next(ctx context.Context) (message, error) {
	select {
	case m := <-s.stdout.messages:
		return m, nil
	case <-ctx.Done():
		return message{}, context.Cause(ctx)
	case <-s.gone:
	}
	if len(s.stdout.messages) > 0 { // It may have answered as its last act.
		return <-s.stdout.messages, nil
	}
	if s.exit.Err == nil {
		return message{}, errors.New("exit status 0")
	}
	return message{}, s.exit.Err
}

// Usable reports whether the program is up, and has said nothing out of turn.
func (s *Session) Usable() bool {
	select {
	case <-s.gone:
		return false
	default:
		return len(s.stdout.messages) == 0
	}
}

// Ask hands the program one job, as JSON, and waits for the answer. Without one, it ends the program, and the
// Result's Exit is -1. Started is false if the program ended before it had read any of the job.
func (s *Session) Ask(ctx context.Context, id string, job []byte) Result {
	if ctx.Err() != nil {
		return Result{Exit: -1, Err: context.Cause(ctx)}
	}
	line := append(escapeToASCII(job), '\n')
	s.feeding.Go(func() { _, _ = s.stdin.Write(line) }) // A program that reads nothing must still time out.
	m, err := s.next(ctx)
	if err != nil && ctx.Err() == nil {
		return s.endedEarly(err, len(line))
	}
	err = cmp.Or(err, m.fault)
	if err == nil && m.id != id {
		err = fmt.Errorf("the session answered for %q while it had job %s", clip.Characters(s.reading.mask().Hide(m.id), 60), id)
	}
	if err != nil {
		s.Abort(err)
		return Result{Started: true, Exit: -1, Stderr: s.log.Take(s.reading), Err: err}
	}
	s.catchUpOnLog()
	result := exited(m.exit)
	result.Exit = max(result.Exit, -1)
	result.Stdout = s.reading.Text(m.text)
	result.Stderr = s.log.Take(s.reading)
	return result
}

// endedEarly is the Result of a job, of so many bytes, whose program ended without an answer.
func (s *Session) endedEarly(cause error, size int) Result {
	result := Result{Exit: -1, Stderr: s.log.Take(s.reading)}
	result.Started = s.discardInput() < int64(size)
	if result.Started {
		result.Err = fmt.Errorf("the session ended without an answer: %w", cause)
	} else {
		result.Err = fmt.Errorf("the session ended before it read the job: %w", cause)
	}
	return result
}

// discardInput closes the stdin of a program that has gone, and counts the bytes that it left there.
func (s *Session) discardInput() int64 {
	go func() {
		s.feeding.Wait()
		s.stdin.Close()
	}()
	left, _ := io.Copy(io.Discard, s.unread)
	return left
}

// Abort ends the program without waiting for it to finish its work. The Session must still be closed.
func (s *Session) Abort(cause error) {
	s.stop(cause)
	<-s.gone
}

// Close closes the program's stdin, gives it time to sign out, and ends whatever remains.
// The Result has what it printed meanwhile, and its Err says if it did not exit cleanly.
func (s *Session) Close() Result {
	limit := time.AfterFunc(signOutLimit, func() { s.stop(errStillUp) })
	defer limit.Stop()
	s.stdin.Close()
	<-s.gone
	s.release()
	result := s.exit
	result.Stderr = s.log.Take(s.reading)
	return result
}

func (s *Session) release() {
	s.stop(nil)
	closeAll(s.stdin, s.unread)
	s.feeding.Wait()
	s.runner.Close()
}
