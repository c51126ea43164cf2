// Package program runs a step's program, once or as a session, and sees to it that nothing it started
// outlives it or the worker.
//
// On Unix the program leads a process group, so a child that leaves the group (setsid) is out of reach.
// On Windows a Job Object holds every descendant.
package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// ErrNow, as the cause of Run's context, kills the program without time to tidy up.
var ErrNow = errors.New("stopped at once")

// grace is the time from SIGTERM to SIGKILL.
const grace = time.Second

// The exit codes that mean something to mailrun, from sysexits.h.
const (
	ExitWrongRequest = 65 // EX_DATAERR
	ExitLater        = 75 // EX_TEMPFAIL
)

// Command is a program to run, without a shell.
type Command struct {
	Args  []string // the program, as Find resolves it, and its arguments
	Dir   string
	Env   []string // complete, with no name twice: nothing is inherited
	Stdin []byte
	Reading
}

// Result is what came of a Command, or of one job of a Session.
type Result struct {
	// Started is false if no work can have been done. Err then says why.
	Started bool
	// Exit is -1 if the program gave no verdict: it never started, it crashed, or it was stopped.
	// A program that answers being stopped with exit 0 has given none either.
	Exit int
	// Stdout has the first 64 KiB, and Stderr the last, as the Command's Reading reads them.
	Stdout, Stderr string
	// Err is nil on exit 0. Otherwise it is such as "exit status 3" or "signal: killed", or the context's cause.
	Err error
}

// Runner runs one program at a time. It is not safe for concurrent use.
type Runner struct {
	guard  *guard
	folder folder
	stdout head
	stderr Log
}

// NewRunner costs nothing until the Runner is used.
func NewRunner() *Runner { return &Runner{} }

// Close removes the folder and ends the guard.
func (r *Runner) Close() {
	r.folder.remove()
	if r.guard != nil {
		r.guard.close()
	}
	*r = Runner{}
}

// Run runs the program until it exits or ctx ends, and then ends its children.
func (r *Runner) Run(ctx context.Context, c Command) Result {
	cmd, err := r.prepare(ctx, c)
	if err != nil {
		return Result{Exit: -1, Err: err}
	}
	streams, err := connect(cmd, c.Stdin, &r.stdout, &r.stderr)
	if err != nil {
		return Result{Exit: -1, Err: err}
	}
	result := r.execute(ctx, cmd, func() { streams.feed(c.Stdin) })
	streams.finish()
	if !result.Started {
		result.Err = whyNotStarted(c, result.Err)
	}
	result.Stdout = r.stdout.take(c.Reading)
	result.Stderr = r.stderr.Take(c.Reading)
	return result
}

func (r *Runner) prepare(ctx context.Context, c Command) (*exec.Cmd, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if len(c.Args) == 0 {
		return nil, errNoProgram
	}
	path, err := locate(c.Args[0], c.Dir)
	if err != nil {
		return nil, whyNotStarted(c, err)
	}
	if c.Env == nil {
		c.Env = []string{} // to os/exec, nil means the worker's own, secrets included
	}
	cmd := &exec.Cmd{Path: path, Args: c.Args, Dir: c.Dir, Env: c.Env}
	if err := adaptToSystem(cmd); err != nil {
		return nil, err
	}
	return cmd, r.ensureGuard()
}

func (r *Runner) ensureGuard() (err error) {
	if r.guard == nil || r.guard.gone() {
		r.guard, err = startGuard(r.folder.name())
	}
	return err
}

func (r *Runner) execute(ctx context.Context, cmd *exec.Cmd, started func()) Result {
	// Linux sends the parent-death signal when the starting thread ends, so no other goroutine may take it and end it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	g, err := r.guard.start(cmd)
	if err != nil {
		return Result{Exit: -1, Err: err}
	}
	defer g.end()
	started()
	stopped := stopWith(ctx, g)
	result := g.wait()
	if stopped() {
		return Result{Started: true, Exit: -1, Err: context.Cause(ctx)}
	}
	return result
}

// exited is the Result of an exit code.
func exited(code int) Result {
	switch {
	case code == 0:
		return Result{Started: true}
	case isCrash(code):
		return Result{Started: true, Exit: -1, Err: fmt.Errorf("crashed with code 0x%08X", uint32(code))}
	}
	return Result{Started: true, Exit: code, Err: fmt.Errorf("exit status %d", code)}
}

// isCrash reports whether an exit code is one with which Windows ends a program, as Unix does with a signal:
// 0xC0000005 for an access violation, 0xE0434352 for a .NET exception, 0x40010004 at sign-out, and so on.
// The small negative numbers above this range are programs' own.
func isCrash(code int) bool {
	return uint32(code) >= 0x40000000 && uint32(code) < 0xF0000000
}

// stopWith stops the group when ctx ends. Call stopped once the program has exited: no signal is sent after that.
func stopWith(ctx context.Context, g group) (stopped func() bool) {
	gone := make(chan struct{})
	var signalling sync.WaitGroup
	signalling.Add(1)
	disarm := context.AfterFunc(ctx, func() {
		defer signalling.Done()
		if !errors.Is(context.Cause(ctx), ErrNow) {
			g.terminate()
			select {
			case <-gone:
			case <-time.After(grace):
			}
		}
		g.kill()
	})
	return func() bool {
		if disarm() {
			return false
		}
		close(gone)
		signalling.Wait()
		return true
	}
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close() // harmless on a nil or closed file
	}
}
