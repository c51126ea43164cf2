package testbed

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

func redisClient(t *testing.T, addr string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: addr, MaxRetries: -1, DialerRetries: 1})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestRedisKeepsItsDataWhenKilled(t *testing.T) {
	t.Parallel()
	server := Redis(t)
	must(t, redisClient(t, server.Addr).Set(t.Context(), "kept", "yes", 0).Err())
	server.Kill()
	server.Restart()
	if got := redisClient(t, server.Addr).Get(t.Context(), "kept").Val(); got != "yes" {
		t.Errorf("after the restart the key holds %q", got)
	}
}

func TestIMAPKeepsItsMailWhenRestarted(t *testing.T) {
	t.Parallel()
	server := IMAP(t)
	server.Deliver([]byte("Subject: a\r\n\r\nb\r\n"))
	server.Restart()
	if inbox, missing := server.Count("INBOX"), server.Count("Missing"); inbox != 1 || missing != 0 {
		t.Errorf("counts are %d and %d, want 1 and 0", inbox, missing)
	}
}

func TestFaultStrikesOnTheChosenSideOfTheRequest(t *testing.T) {
	t.Parallel()
	server := Redis(t)
	proxy := Proxy(t, server.Addr)
	for before, want := range map[bool]string{true: "1", false: "2"} {
		client, key := redisClient(t, proxy.Addr), fmt.Sprint(before)
		struck := proxy.Arm(Fault{Request: "incr", Skip: 1, Before: before})
		must(t, client.Incr(t.Context(), key).Err())
		if client.Incr(t.Context(), key).Err() == nil {
			t.Fatal("the reply got through")
		}
		<-struck
		if got := client.Get(t.Context(), key).Val(); got != want {
			t.Errorf("Before: %v left the counter at %q, want %s", before, got, want)
		}
	}
}

func TestServersDieWithAKilledTest(t *testing.T) {
	t.Parallel()
	if realServer(t, "dovecot") == "" || realServer(t, "redis-server") == "" {
		t.Skip("the embedded servers are part of the process")
	}
	if os.Getenv("TESTBED_VICTIM") != "" {
		fmt.Println(IMAP(t).Addr, Redis(t).Addr)
		time.Sleep(time.Minute)
	}
	litter, err := os.MkdirTemp("", "")
	must(t, err)
	defer os.RemoveAll(litter)
	must(t, os.Chmod(litter, 0o755))
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), "TESTBED_VICTIM=1", "TMPDIR="+litter)
	output, err := victim.StdoutPipe()
	must(t, err)
	must(t, victim.Start())
	addrs, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	var conns []net.Conn
	for _, addr := range strings.Fields(addrs) {
		conn, err := net.Dial("tcp", addr)
		must(t, err)
		conns = append(conns, conn)
	}
	must(t, victim.Process.Kill())
	_ = victim.Wait()
	for _, conn := range conns {
		must(t, conn.SetDeadline(time.Now().Add(20*time.Second)))
		if _, err := io.ReadAll(conn); os.IsTimeout(err) {
			t.Errorf("%s outlived the test", conn.RemoteAddr())
		}
	}
}
