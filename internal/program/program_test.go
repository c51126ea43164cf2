//go:build unix

package program

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func runner(t testing.TB) *Runner {
	r := NewRunner()
	t.Cleanup(r.Close)
	return r
}

func shell(script string, args ...string) Command {
	return Command{Args: append([]string{"sh", "-c", script, "sh"}, args...), Env: []string{"PATH=" + os.Getenv("PATH")}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// witness is a named pipe that a step's processes hold open, so its end shows that all of them have ended.
type witness struct {
	path string
	pipe *os.File
	*bufio.Reader
}

func newWitness(t *testing.T) *witness {
	w := &witness{path: filepath.Join(t.TempDir(), "witness")}
	if err := syscall.Mkfifo(w.path, 0o600); err != nil {
		t.Fatal(err)
	}
	return w
}

// line waits for the step to say something.
func (w *witness) line() string {
	if w.pipe == nil {
		w.pipe = must(os.Open(w.path))
		w.Reader = bufio.NewReader(w.pipe)
	}
	return strings.TrimSpace(must(w.ReadString('\n')))
}

func (w *witness) lastWords(t *testing.T) string {
	t.Helper()
	defer w.pipe.Close()
	_ = w.pipe.SetReadDeadline(time.Now().Add(20 * time.Second))
	said, err := io.ReadAll(w)
	if err != nil {
		t.Fatalf("a process of the step is still alive: %v", err)
	}
	return string(said)
}

func start(ctx context.Context, r *Runner, c Command) <-chan Result {
	done := make(chan Result, 1)
	go func() { done <- r.Run(ctx, c) }()
	return done
}

func TestResults(t *testing.T) {
	r := runner(t)
	for _, c := range []struct {
		script, stdout, stderr, err string
		exit                        int
	}{
		{`cat; echo log >&2`, "input", "log\n", "<nil>", 0},
		{`echo why; exit 3`, "why\n", "", "exit status 3", 3},
		{`kill -9 $$`, "", "", "signal: killed", -1},
		{`printf 'a\000b\377c'`, "ab\uFFFDc", "", "<nil>", 0},
	} {
		command := shell(c.script)
		command.Stdin = []byte("input")
		got := r.Run(t.Context(), command)
		if !got.Started || got.Exit != c.exit || got.Stdout != c.stdout || got.Stderr != c.stderr || fmt.Sprint(got.Err) != c.err {
			t.Errorf("%s: got %+v", c.script, got)
		}
	}
}

func TestInheritsNothing(t *testing.T) {
	if got := runner(t).Run(t.Context(), Command{Args: []string{"env"}}); got.Err != nil || got.Stdout != "" {
		t.Errorf("got error %v and %d bytes of environment", got.Err, len(got.Stdout))
	}
}

func TestLargeInput(t *testing.T) {
	r := runner(t)
	for script, want := range map[string]string{"wc -c": "1048576", "echo unread": "unread"} {
		c := shell(script)
		c.Stdin = make([]byte, 1<<20)
		if got := r.Run(t.Context(), c); got.Err != nil || strings.TrimSpace(got.Stdout) != want {
			t.Errorf("%s: got %+v", script, got)
		}
	}
}

func TestFloodIsCutBetweenCharacters(t *testing.T) {
	r := runner(t)
	c := shell(`tee "$1"; cat "$1" >&2`, filepath.Join(t.TempDir(), "copy"))
	c.Stdin = []byte("始" + strings.Repeat("あ", 1_000_000) + "終")
	got := r.Run(t.Context(), c)
	kept := strings.Repeat("あ", 21844)
	if got.Stdout != "始"+kept+"\n[2934470 more bytes were cut]\n" || got.Stderr != "[2934470 earlier bytes were cut]\n"+kept+"終" {
		t.Errorf("got %d bytes of stdout and %d of stderr: %.60q", len(got.Stdout), len(got.Stderr), got.Stderr)
	}
	if held := cap(r.stdout.kept) + cap(r.stderr.kept); held > 6*maxOutput {
		t.Errorf("holds %d bytes", held)
	}
}

func TestLeftoverChildEnds(t *testing.T) {
	w := newWitness(t)
	done := start(t.Context(), runner(t), shell(`exec 3>"$1"; sleep 100 & echo up >&3; echo done`, w.path))
	w.line()
	if got := <-done; got.Err != nil || got.Stdout != "done\n" {
		t.Errorf("got %+v", got)
	}
	w.lastWords(t)
}

func TestChildOutsideTheGroupDoesNotHangRun(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("needs setsid")
	}
	w := newWitness(t)
	c := shell(`exec 4<&0; setsid sh -c 'echo $$ >"$0"; exec sleep 1000' "$1" <&4 & cat "$1"`, w.path)
	c.Stdin = make([]byte, 1<<20)
	got := runner(t).Run(t.Context(), c)
	if err := syscall.Kill(must(strconv.Atoi(strings.TrimSpace(got.Stdout))), syscall.SIGKILL); err != nil || got.Err != nil {
		t.Errorf("got %+v, and %v from the child", got, err)
	}
}

func TestContextEndsTheGroup(t *testing.T) {
	timeout := errors.New("timed out")
	const polite = `sleep 100 & trap 'echo term >&3; exit 0' TERM; echo up >&3; wait`
	for name, c := range map[string]struct {
		script, said string
		cause        error
	}{
		"SIGTERM first":   {polite, "term\n", timeout},
		"SIGTERM ignored": {`trap '' TERM; sleep 100 & echo up >&3; wait`, "", timeout},
		"at once":         {polite, "", fmt.Errorf("lease lost: %w", ErrNow)},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWitness(t)
			ctx, cancel := context.WithCancelCause(t.Context())
			r := runner(t)
			done := start(ctx, r, shell(`exec 3>"$1"; `+c.script, w.path))
			w.line()
			cancel(c.cause)
			if got := <-done; !got.Started || got.Exit != -1 || !errors.Is(got.Err, c.cause) {
				t.Errorf("got %+v", got)
			}
			if said := w.lastWords(t); said != c.said {
				t.Errorf("the step said %q, want %q", said, c.said)
			}
			if got := r.Run(ctx, shell("true")); got.Started || !errors.Is(got.Err, c.cause) {
				t.Errorf("with an ended context, got %+v", got)
			}
		})
	}
}

func TestDir(t *testing.T) {
	r := runner(t)
	first := must(r.Dir())
	if must(os.Stat(first)).Mode().Perm() != 0o700 || must(r.Dir()) != first {
		t.Error("the folder is not private, or does not last")
	}
	if err := os.Remove(first); err != nil {
		t.Fatal(err)
	}
	second := must(r.Dir())
	if got := r.Run(t.Context(), shell(`cd "$1" && mkdir a && touch a/b && chmod 500 a`, second)); got.Err != nil {
		t.Fatalf("got %+v", got)
	}
	r.Close()
	if _, err := os.Stat(second); !os.IsNotExist(err) {
		t.Errorf("after Close: %v", err)
	}
}

// TestWorker is the worker that TestKilledWorker kills.
func TestWorker(t *testing.T) {
	path := os.Getenv("PROGRAM_TEST_WITNESS")
	if path == "" {
		t.Skip("only as a helper process")
	}
	r := NewRunner()
	dir := must(r.Dir())
	r.Run(t.Context(), shell("true"))
	if os.Getenv("PROGRAM_TEST_GUARD") == "killed" {
		_ = r.guard.shell.Kill()
		_, _ = r.guard.shell.Wait()
	}
	// Stdin ends only after the guard has been told of the group.
	t.Fatal(r.Run(t.Context(), shell(`exec 3>"$1"; cat; touch "$2/file"; sleep 100 & echo "$2" >&3; wait`, path, dir)))
}

func TestKilledWorker(t *testing.T) {
	for name, c := range map[string]struct {
		sign  int
		guard string
	}{"alone": {1, ""}, "with its group": {-1, ""}, "after its first guard": {1, "killed"}} {
		t.Run(name, func(t *testing.T) {
			w := newWitness(t)
			worker := exec.Command(must(os.Executable()), "-test.run=^TestWorker$")
			worker.Env = append(os.Environ(), "PROGRAM_TEST_WITNESS="+w.path, "PROGRAM_TEST_GUARD="+c.guard)
			worker.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			if err := worker.Start(); err != nil {
				t.Fatal(err)
			}
			dir := w.line()
			if err := syscall.Kill(c.sign*worker.Process.Pid, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			_ = worker.Wait()
			w.lastWords(t)
			waitUntilGone(t, dir)
		})
	}
}

func waitUntilGone(t *testing.T, dir string) {
	t.Helper()
	for end := time.Now().Add(20 * time.Second); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(dir); os.IsNotExist(err) {
			return
		}
	}
	t.Errorf("%s is still there", dir)
}

func TestGuardHoldsNoStaleGroup(t *testing.T) {
	r := runner(t)
	r.Run(t.Context(), shell("true"))
	r.guard.slotIn.Close()
	if left := must(io.ReadAll(r.guard.slotOut)); len(left) > 0 {
		t.Errorf("the guard would kill group %s", left)
	}
}

func TestFind(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"good": "#!/usr/bin/env sh\ncat good\n", "crlf": "#!/bin/sh\r\n", "bom": "\uFEFF#!/bin/sh\n", "bare": "true\n",
		"lost": "#!/no/such/python\n", "env": "#!/usr/bin/env no-such-python\n",
	} {
		if err := errors.Join(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700), os.WriteFile(filepath.Join(dir, "plain"), nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	r := runner(t)
	for name, want := range map[string]string{
		"./crlf": "CRLF", "./bom": "byte-order mark", "./bare": "no #! line", "./lost": "needs /no/such/python", "./env": "needs no-such-python",
		"./plain": "chmod +x", "./missing": "does not exist", "./": "is a folder", "crlf": `write "./crlf"`, "no-such-program": "not on PATH",
		"python3 book.py": "no shell", "": "empty",
	} {
		if _, err := Find(name, dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Find(%q): got %v, want %q", name, err, want)
		}
		got := r.Run(t.Context(), Command{Args: []string{name}, Dir: dir})
		if name != "./env" && (got.Started || !strings.Contains(fmt.Sprint(got.Err), want)) { // env itself does start
			t.Errorf("Run(%q): got %+v, want %q", name, got, want)
		}
	}
	t.Chdir(filepath.Dir(dir))
	good := Command{Args: []string{"./good"}, Dir: filepath.Base(dir), Env: shell("").Env}
	if path, err := Find("./good", good.Dir); err != nil || !filepath.IsAbs(path) {
		t.Errorf("got %q, %v", path, err)
	}
	if got := r.Run(t.Context(), good); !strings.Contains(got.Stdout, "cat good") {
		t.Errorf("got %+v", got)
	}
}

// BenchmarkTrue runs a program that does nothing, four at a time. Both sides feed stdin and keep the output.
func BenchmarkTrue(b *testing.B) {
	c := Command{Args: []string{must(exec.LookPath("true"))}, Env: []string{"A=1"}, Stdin: []byte(`{"id":"1"}`)}
	fourAtOnce := func(b *testing.B, run func(*Runner) error) {
		var workers sync.WaitGroup
		for first := range 4 {
			workers.Go(func() {
				r := NewRunner()
				defer r.Close()
				for i := first; i < b.N; i += 4 {
					if err := run(r); err != nil {
						b.Error(err)
					}
				}
			})
		}
		workers.Wait()
	}
	b.Run("Runner", func(b *testing.B) {
		fourAtOnce(b, func(r *Runner) error { return r.Run(b.Context(), c).Err })
	})
	b.Run("exec", func(b *testing.B) {
		fourAtOnce(b, func(*Runner) error {
			cmd := exec.Command(c.Args[0])
			cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Env, bytes.NewReader(c.Stdin), new(bytes.Buffer), new(bytes.Buffer)
			return cmd.Run()
		})
	})
}
