package testbed

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	_ "github.com/lib/pq" // registers the driver
)

// PostgresServer is a test's own PostgreSQL. It takes some seconds to start, so subtests share it.
type PostgresServer struct {
	addr      string
	daemon    *daemon
	databases atomic.Int32
}

// Postgres starts a server that asks for no password, or skips the test.
func Postgres(t testing.TB) *PostgresServer {
	t.Helper()
	program := "postgres"
	if installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres"); len(installed) > 0 { // Debian keeps it off PATH
		program = installed[len(installed)-1]
	}
	program = NeedReal(t, program)
	s := &PostgresServer{}
	s.daemon = startDaemon(t, "database system is ready to accept connections", func(dir string) []string {
		data := filepath.Join(dir, "data")
		if s.addr == "" {
			must(t, os.Chmod(dir, 0o777))
			initdb := unprivileged(filepath.Join(filepath.Dir(program), "initdb"), "-D", data, "-U", "mailrun", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
			command := exec.Command(initdb[0], initdb[1:]...)
			command.Dir = dir
			if output, err := command.CombinedOutput(); err != nil {
				t.Fatalf("initdb: %v\n%s", err, output)
			}
		}
		s.addr = freeAddr(t)
		return unprivileged(program, "-D", data, "-h", "127.0.0.1", "-p", strconv.Itoa(portOf(s.addr)), "-k", "", "-F",
			"-c", "shared_buffers=16MB", "-c", "dynamic_shared_memory_type=mmap")
	})
	return s
}

// unprivileged is for PostgreSQL, which refuses to run as root.
func unprivileged(argv ...string) []string {
	if os.Geteuid() != 0 {
		return argv
	}
	return append([]string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}, argv...)
}

// Database makes an empty database, and returns its name.
func (s *PostgresServer) Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("records", s.databases.Add(1))
	s.Exec(t, "CREATE DATABASE "+name)
	return name
}

// URL is the address of one of the server's databases.
func (s *PostgresServer) URL(database string) string {
	return "postgres://mailrun@" + s.addr + "/" + database + "?sslmode=disable"
}

// Exec runs a statement as the server's administrator.
func (s *PostgresServer) Exec(t testing.TB, statement string) {
	t.Helper()
	db, err := sql.Open("postgres", s.URL("postgres"))
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statement)
	must(t, err)
}
