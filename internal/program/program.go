// Package program runs a step's program, and sees to it that nothing it started outlives it or the worker.
//
// On Unix the program leads a process group, so a child that leaves the group (setsid) is out of reach.
// On Windows a Job Object holds every descendant.
package program

import (
	"context"
	"errors"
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

// Command is a program to run, without a shell.
type Command struct {
	Args  []string // the program, as Find resolves it, and its arguments
	Dir   string
	Env   []string // complete: nothing is inherited
	Stdin []byte
}

// Result is what came of a Command.
type Result struct {
	Started bool   // false: nothing ran, and Err says why
	Exit    int    // -1 if it never started or a signal ended it, even one from Run that it answered with exit 0
	Stdout  string // the first 64 KiB, as valid UTF-8 without NULs
	Stderr  string // the last 64 KiB, likewise
	Err     error  // nil on exit 0; else "exit status 3", "signal: killed", or the context's cause
}

// Runner runs one program at a time. It is not safe for concurrent use.
type Runner struct {
	guard  *guard
	folder folder
	stdout head
	stderr tail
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
	r.stdout.reset()
	r.stderr.reset()
	streams, err := connect(cmd, c.Stdin, &r.stdout, &r.stderr)
	if err != nil {
		return Result{Exit: -1, Err: err}
	}
	result := r.execute(ctx, cmd, func() { streams.feed(c.Stdin) })
	streams.finish()
	if !result.Started {
		result.Err = whyNotStarted(c, result.Err)
	}
	result.Stdout, result.Stderr = r.stdout.String(), r.stderr.String()
	return result
}

func (r *Runner) prepare(ctx context.Context, c Command) (*exec.Cmd, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if len(c.Args) == 0 {
		return nil, errNoProgram
	}
	path, err := resolve(c.Args[0], c.Dir)
	if err != nil {
		return nil, whyNotStarted(c, err)
	}
	if c.Env == nil {
		c.Env = []string{} // to os/exec, nil means the worker's own, secrets included
	}
	return &exec.Cmd{Path: path, Args: c.Args, Dir: c.Dir, Env: c.Env}, r.ensureGuard()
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
	err = cmd.Wait()
	if stopped() {
		return Result{Started: true, Exit: -1, Err: context.Cause(ctx)}
	}
	return Result{Started: true, Exit: cmd.ProcessState.ExitCode(), Err: err}
}

// stopWith stops the group when ctx ends. Call stopped once the program has exited: no signal is sent after that.
func stopWith(ctx context.Context, g group) (stopped func() bool) {
	exited := make(chan struct{})
	var signalling sync.WaitGroup
	signalling.Add(1)
	disarm := context.AfterFunc(ctx, func() {
		defer signalling.Done()
		if !errors.Is(context.Cause(ctx), ErrNow) {
			g.terminate()
			select {
			case <-exited:
			case <-time.After(grace):
			}
		}
		g.kill()
	})
	return func() bool {
		if disarm() {
			return false
		}
		close(exited)
		signalling.Wait()
		return true
	}
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close() // harmless on a nil or closed file
	}
}
