package mailer

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

// BenchmarkSend drains the 6,000 notices of 2,000 jobs into Postfix's smtp-sink.
func BenchmarkSend(b *testing.B) {
	const jobs = 2000
	redis, config := testbed.Redis(b), filepath.Join(b.TempDir(), "mailrun.toml")
	must(b, os.WriteFile(config, fmt.Appendf(nil, `
		address = "Robot <robot@example.com>"
		admins = ["ops@example.com"]
		redis.url = %q
		senders = { allow = ["*@example.com"], verify = "none" }
		smtp = { host = "127.0.0.1", port = %s, tls = "none", connections = 4 }`, redis.URL, startSink(b)), 0o600))
	q, err := queue.Open(b.Context(), queue.Options{URL: redis.URL})
	must(b, err)
	defer q.Close()
	c := notice.Content{Subject: "expense report", Thread: []string{"<1@example.com>"}, Process: "expense", From: aiko}
	for b.Loop() {
		b.StopTimer()
		entries := make([]queue.Entry, jobs)
		for job := range entries {
			for _, event := range threeEvents {
				entries[job].Notices = append(entries[job].Notices, c.To(event, jobID(job), aiko)...)
			}
		}
		_, err := q.Add(b.Context(), "test", entries...)
		must(b, err)
		b.StartTimer()
		sent := 0
		must(b, Run(b.Context(), Options{Config: config, Progress: func(done int) { sent = done }}))
		same(b, "sent", sent, 3*jobs)
	}
}

func startSink(b *testing.B) (port string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(b, err)
	addr := listener.Addr().String()
	must(b, listener.Close())
	arguments := []string{addr, "64"}
	if os.Geteuid() == 0 {
		arguments = append([]string{"-u", "nobody"}, arguments...)
	}
	sink := exec.CommandContext(b.Context(), testbed.Need(b, "smtp-sink"), arguments...)
	must(b, sink.Start())
	b.Cleanup(func() { _ = sink.Wait() })
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		conn, err := net.Dial("tcp", addr)
		if err == nil {
			must(b, conn.Close())
			_, port, _ = net.SplitHostPort(addr)
			return port
		}
		if time.Since(began) > 5*time.Second {
			b.Fatal(err)
		}
	}
}
