package testbed

import (
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/mailrun/mailrun/internal/demo/embedded"
)

// RedisServer is a test's own Redis.
type RedisServer struct {
	URL, Addr string
	Real      bool

	t      testing.TB
	daemon *daemon
}

// Redis starts redis-server with an append-only file, or else miniredis. A test that passes
// arguments, such as "--maxmemory", "8mb", is skipped without the real one.
func Redis(t testing.TB, arguments ...string) *RedisServer {
	t.Helper()
	s := &RedisServer{t: t}
	if program := realServer(t, "redis-server"); program != "" {
		s.Real = true
		s.daemon = startDaemon(t, "Ready to accept connections", func(dir string) []string {
			s.Addr = freeAddr(t)
			return append([]string{
				program, "--bind", "127.0.0.1", "--port", strconv.Itoa(portOf(s.Addr)),
				"--dir", dir, "--appendonly", "yes", "--save", "",
			}, arguments...)
		})
	} else {
		if len(arguments) > 0 {
			s.needReal()
		}
		server, err := embedded.StartRedis()
		must(t, err)
		t.Cleanup(server.Close)
		s.Addr = server.Addr
	}
	s.URL = "redis://" + s.Addr + "/0"
	return s
}

// Client returns a new client, for a test to play an operator with redis-cli.
func (s *RedisServer) Client() *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: s.Addr, Protocol: 2, ReadTimeout: patience})
	s.t.Cleanup(func() { _ = client.Close() })
	return client
}

// Kill is kill -9. On miniredis it skips the test.
func (s *RedisServer) Kill() {
	s.t.Helper()
	s.needReal()
	s.daemon.kill()
}

// Restart kills the server if it is running, and starts it on the same port and files. On
// miniredis it skips the test.
func (s *RedisServer) Restart() {
	s.t.Helper()
	s.needReal()
	s.daemon.restart()
}

func (s *RedisServer) needReal() {
	s.t.Helper()
	if !s.Real {
		s.t.Skip("this needs the real redis-server")
	}
}
