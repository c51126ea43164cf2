//go:build linux

// Package benchmark measures the real binary on real servers. docs/reference/performance.md has the method and the figures.
package benchmark

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/mailrun/mailrun/internal/testbed"
)

const quick = "[[process]]\nname = \"a\"\nsubjects = [\"a\"]\ncommand = [\"/bin/true\"]\nslots = 4\n"

var stages = []string{"dispatch", "work", "send"}

// bench is Dovecot, Redis and an SMTP sink, with a program that works on them.
type bench struct {
	*testing.B
	program  []string
	dir      string
	env      []string
	imap     *testbed.IMAPServer
	redis    *redis.Client
	smtpPort int
	mails    int
}

func mailrun(b *testing.B) []string {
	binary := filepath.Join(b.TempDir(), "mailrun")
	check(b, exec.Command("go", "build", "-o", binary, "../../cmd/mailrun").Run())
	return []string{binary}
}

// baseline installs the stack that a user would otherwise build: imapflow, mailparser, BullMQ and nodemailer.
func baseline(b *testing.B) []string {
	dir := b.TempDir()
	check(b, os.CopyFS(dir, os.DirFS("baseline")))
	install := exec.Command(testbed.Need(b, "npm"), "install", "--silent", "--no-audit")
	install.Dir = dir
	check(b, install.Run())
	return []string{testbed.Need(b, "node"), filepath.Join(dir, "peer.mjs")}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func setUp(b *testing.B, program []string, processes string, redisArguments ...string) *bench {
	testbed.Need(b, "dovecot")
	store := testbed.Redis(b, append([]string{"--slowlog-log-slower-than", "1000", "--slowlog-max-len", "100000"}, redisArguments...)...)
	r := &bench{B: b, program: program, dir: b.TempDir(), imap: testbed.IMAP(b), redis: redis.NewClient(&redis.Options{Addr: store.Addr})}
	b.Cleanup(func() { _ = r.redis.Close() })
	check(b, r.imap.Client().Create("Archive", nil).Wait())
	r.startSink()
	account := r.imap.Account
	check(b, os.WriteFile(filepath.Join(r.dir, "mailrun.toml"), fmt.Appendf(nil, `address = "robot@example.com"
admins = ["ops@example.com"]
redis.url = %q
imap = { host = "127.0.0.1", port = %d, tls = "none", username = %q, password_file = %q, poll = "1m" }
smtp = { host = "127.0.0.1", port = %d, tls = "none", connections = 4 }
senders = { allow = ["*@example.com"], verify = "none" }
%s`, store.URL, account.Port, account.Username, account.PasswordFile, r.smtpPort, processes), 0o600))
	_, redisPort, _ := net.SplitHostPort(store.Addr)
	r.env = append(os.Environ(), "MAILRUN_CONFIG="+filepath.Join(r.dir, "mailrun.toml"), "REDIS_PORT="+redisPort,
		fmt.Sprint("IMAP_PORT=", account.Port), "IMAP_USER="+account.Username, "IMAP_PASS="+testbed.Password, fmt.Sprint("SMTP_PORT=", r.smtpPort))
	return r
}

// startSink starts Postfix's smtp-sink, which takes mail faster than anything here sends it.
func (r *bench) startSink() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(r.B, err)
	address := listener.Addr().(*net.TCPAddr)
	r.smtpPort = address.Port
	check(r.B, listener.Close())
	arguments := []string{address.String(), "64"}
	if os.Geteuid() == 0 {
		arguments = append([]string{"-u", "nobody"}, arguments...)
	}
	r.start(exec.Command(testbed.Need(r.B, "smtp-sink"), arguments...))
	for range 500 {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			_ = conn.Close()
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	r.Fatal("smtp-sink did not start")
}

func (r *bench) start(cmd *exec.Cmd) {
	cmd.Env = r.env
	check(r.B, cmd.Start())
	r.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
}

func (r *bench) edit(old, replacement string) {
	path := filepath.Join(r.dir, "mailrun.toml")
	text, err := os.ReadFile(path)
	check(r.B, err)
	check(r.B, os.WriteFile(path, bytes.Replace(text, []byte(old), []byte(replacement), 1), 0o600))
}

// mail is about 2 KB, with an attachment if one is given.
func (r *bench) mail(name string, file []byte) []byte {
	r.mails++
	head := fmt.Sprintf("From: aiko@example.com\r\nSubject: a %d\r\nMessage-ID: <%[1]d@example.com>\r\nMIME-Version: 1.0\r\n", r.mails)
	text := "\r\n" + strings.Repeat("Please run this one as usual.\r\n", 55)
	if file == nil {
		return []byte(head + text)
	}
	raw := fmt.Appendf(nil, "%sContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n%s--b\r\nContent-Type: application/octet-stream\r\n"+
		"Content-Disposition: attachment; filename=%s\r\nContent-Transfer-Encoding: base64\r\n\r\n", head, text, name)
	for ; len(file) > 0; file = file[min(57, len(file)):] {
		raw = append(base64.StdEncoding.AppendEncode(raw, file[:min(57, len(file))]), "\r\n"...)
	}
	return append(raw, "--b--\r\n"...)
}

func (r *bench) deliver(n int) {
	for range n {
		r.imap.Deliver(r.mail("", nil))
	}
	syscall.Sync()
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// cost is what one run of a command took.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64
}

// run goes through GNU time, since a child started straight from Go inherits its parent's peak memory.
func (r *bench) run(arguments ...string) cost {
	report := filepath.Join(r.dir, "time")
	cmd := exec.Command(testbed.Need(r.B, "time"), append(append([]string{"-o", report, "-f", "%M"}, r.program...), arguments...)...)
	cmd.Env = r.env
	began := time.Now()
	check(r.B, cmd.Run())
	wall := time.Since(began)
	text, err := os.ReadFile(report)
	check(r.B, err)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	check(r.B, err)
	return cost{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), kilobytes / 1024}
}

// tick runs the three stages in turn.
func (r *bench) tick() (each []cost, all cost) {
	for _, stage := range stages {
		c := r.run(stage)
		each, all = append(each, c), cost{all.wall + c.wall, all.cpu + c.cpu, max(all.peakMB, c.peakMB)}
	}
	return each, all
}

// finished fails the benchmark unless n jobs have ended and every notice is sent.
func (r *bench) finished(n int) {
	ctx := r.Context()
	completed, unsent := r.redis.ZCard(ctx, "{mailrun}:index:completed:a").Val(), r.redis.ZCard(ctx, "{mailrun}:outbox").Val()
	if len(r.program) > 1 {
		completed, unsent = r.redis.ZCard(ctx, "bull:jobs:completed").Val(), int64(3*n)-r.redis.ZCard(ctx, "bull:mail:completed").Val()
	}
	if completed != int64(n) || unsent != 0 {
		r.Fatalf("%d of %d jobs completed, %d notices unsent", completed, n, unsent)
	}
}

func (r *bench) report(unit string, figure float64) {
	r.ReportMetric(0, "ns/op")
	r.ReportMetric(figure, unit)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
