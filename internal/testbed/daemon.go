package testbed

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// leash runs a program beside a watcher, which kills their process group when stdin closes. The
// kernel closes it however the test ends.
const leash = `exec 3<&0; (read _ <&3; kill -s KILL 0) & exec "$@" 3<&- </dev/null`

// A daemon is a real server's process, with a folder of its own.
type daemon struct {
	t     testing.TB
	dir   string
	ready string // what its log says once it listens

	argv   []string
	stdin  io.Closer
	exited chan struct{}
}

// startDaemon asks for argv afresh at each try, since a port that was free may have been taken.
func startDaemon(t testing.TB, ready string, argv func(dir string) []string) *daemon {
	t.Helper()
	// t.TempDir is too long for a socket's path, and closed to the users that Dovecot runs as.
	dir, err := os.MkdirTemp("", "mailrun-")
	must(t, err)
	d := &daemon{t: t, dir: dir, ready: ready}
	t.Cleanup(func() {
		d.kill()
		_ = os.RemoveAll(dir)
	})
	d.persist(func() { d.argv = argv(dir) })
	return d
}

func (d *daemon) restart() {
	d.t.Helper()
	d.kill()
	d.persist(func() {})
}

func (d *daemon) persist(prepare func()) {
	d.t.Helper()
	var err error
	for try := range 8 {
		time.Sleep(time.Duration(try) * 25 * time.Millisecond)
		prepare()
		if err = d.start(); err == nil {
			return
		}
		d.kill()
	}
	d.t.Fatal(err)
}

func (d *daemon) start() error {
	log, err := os.OpenFile(logIn(d.dir), os.O_CREATE|os.O_TRUNC|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command("/bin/sh", append([]string{"-c", leash, "sh"}, d.argv...)...)
	command.Dir = d.dir
	command.Stdout = log
	command.Stderr = log
	command.SysProcAttr = ownProcessGroup()
	stdin, err := command.StdinPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	d.stdin = stdin
	d.exited = exited
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	return d.awaitReady()
}

// awaitReady goes by the log, because whatever answers on the port may be another test's server.
func (d *daemon) awaitReady() error {
	for limit := time.After(30 * time.Second); ; {
		select {
		case <-limit:
			d.t.Fatalf("%s is not ready:\n%s", d.argv[0], d.log())
		case <-d.exited:
			return fmt.Errorf("%s did not start:\n%s", d.argv[0], d.log())
		case <-time.After(3 * time.Millisecond):
			if bytes.Contains(d.log(), []byte(d.ready)) {
				return nil
			}
		}
	}
}

func (d *daemon) kill() {
	if d.stdin != nil {
		_ = d.stdin.Close()
		<-d.exited
	}
}

func (d *daemon) log() []byte {
	text, _ := os.ReadFile(logIn(d.dir))
	return text
}

func logIn(dir string) string { return filepath.Join(dir, "log") }
