// Package testbed gives tests their servers, on loopback: the real Redis and Dovecot where they are
// installed, and the embedded ones elsewhere. Only tests import it.
//
// MAILRUN_TEST_REAL=1 makes a missing program a failure, and MAILRUN_TEST_REAL=0 forces the
// embedded servers. Every server ends with its test, even if the test is killed.
package testbed

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

const (
	realVariable = "MAILRUN_TEST_REAL"
	// patience is long enough for a loaded machine.
	patience = 90 * time.Second
)

// Need returns a program's path. If it is missing, the test is skipped, or fails under MAILRUN_TEST_REAL=1.
func Need(t testing.TB, program string) string {
	t.Helper()
	path := find(t, program)
	if path == "" {
		t.Skipf("%s is not installed", program)
	}
	return path
}

// NeedReal is Need for a server. It also skips the test where the embedded one would stand in.
func NeedReal(t testing.TB, program string) string {
	t.Helper()
	path := realServer(t, program)
	if path == "" {
		t.Skipf("this needs the real %s", program)
	}
	return path
}

// Await returns once the condition holds, and fails the test if it never does.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(min(5*time.Millisecond+time.Since(began)/10, 100*time.Millisecond)) {
		if time.Since(began) > patience {
			t.Fatalf("waited %s for %s", patience, what)
		}
	}
}

// realServer is "" if the embedded server must do.
func realServer(t testing.TB, program string) string {
	t.Helper()
	if os.Getenv(realVariable) == "0" || !canRunDaemons {
		return ""
	}
	return find(t, program)
}

func find(t testing.TB, program string) string {
	t.Helper()
	// Debian leaves /usr/sbin off an ordinary user's PATH.
	for _, name := range []string{program, "/usr/sbin/" + program} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv(realVariable) == "1" {
		t.Fatalf("%s is not installed, and %s=1 asks for it", program, realVariable)
	}
	return ""
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	return listener
}

func freeAddr(t testing.TB) string {
	t.Helper()
	listener := listen(t)
	must(t, listener.Close())
	return listener.Addr().String()
}

func portOf(addr string) int {
	_, digits, _ := net.SplitHostPort(addr)
	port, _ := strconv.Atoi(digits)
	return port
}
