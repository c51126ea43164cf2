//go:build linux

package faults

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/testbed"
)

const settings = `address = "Robot <robot@example.com>"
admins = ["ops@example.com"]
lease = %q

[redis]
url = %q
wait_replicas = %d

%s

[senders]
allow = ["*@example.com"]
verify = "none"
`

const imapAndSMTP = `[imap]
host = "127.0.0.1"
port = %d
tls = "none"
username = %q
password_file = %q
inbox = %q
poll = %q

[smtp]
host = "127.0.0.1"
port = %d
tls = "none"
retry_delay = "100ms"
`

// turns keep the tests from starving each other of processor time. Slow ones have their own, so that their waiting
// overlaps the others' work.
var turns = map[bool]chan struct{}{false: make(chan struct{}, 3), true: make(chan struct{}, 2)}

// setup is how a test's installation differs from the usual one.
type setup struct {
	lease string // default: too long for a loaded machine to lose by accident
	inbox string
	poll  string // default: so long that only IDLE finds mail in time
	// pair replaces the single Redis, and sets wait_replicas = 1.
	pair func(testing.TB) *testbed.RedisPair
	// slow marks a test that spends most of its time waiting, as all with a pair do.
	slow bool
	// proxied puts a fault proxy before each server.
	proxied bool
	// graph puts a stand-in for Microsoft Graph in place of Dovecot and the SMTP server.
	graph bool
	// hook is shell code that each step runs once it has logged its start.
	hook string
}

// shortLease is for tests that wait for a lease to run out.
const shortLease = "2s"

// A rig is one installation: its servers, its settings, and the people who mail it.
type rig struct {
	*testing.T
	setup
	dice *rand.Rand
	dir  string
	// idle gives up the test's turn, for a long wait that needs no processor.
	idle func()

	// mailbox and sent are the people's view of either transport.
	mailbox interface {
		Deliver(raw []byte)
		Count(folder string) int
	}
	sent func() []embedded.Message

	tenant  *testbed.GraphServer
	imap    *testbed.IMAPServer
	smtp    *testbed.SMTPServer
	redis   *testbed.RedisServer
	servers *testbed.RedisPair
	proxy   map[string]*testbed.FaultProxy // by "redis", and "graph" or else "imap" and "smtp"
	db      *redis.Client

	office
}

func newRig(t *testing.T, s setup) *rig {
	t.Parallel()
	testbed.NeedReal(t, "redis-server")
	testbed.NeedReal(t, "dovecot")
	if output, err := build(); err != nil {
		t.Fatalf("building mailrun: %v\n%s", err, output)
	}
	s.lease, s.inbox = cmp.Or(s.lease, "30s"), cmp.Or(s.inbox, "INBOX")
	r := &rig{T: t, setup: s, dice: dice(t.Name()), dir: t.TempDir()}
	t.Cleanup(r.showLog)
	if s.pair != nil { // its servers take seconds to find each other
		r.servers = s.pair(t)
	}
	turn := turns[s.slow || s.pair != nil]
	turn <- struct{}{}
	r.idle = sync.OnceFunc(func() { <-turn })
	t.Cleanup(r.idle)
	r.install(r.startServers())
	return r
}

func (r *rig) startServers() (redisURL string) {
	addresses := r.startMailServers()
	if r.servers != nil {
		r.db = r.servers.Master.Client()
		return r.servers.URL
	}
	r.redis = testbed.Redis(r)
	r.db = r.redis.Client()
	if !r.proxied {
		return r.redis.URL
	}
	r.proxy = map[string]*testbed.FaultProxy{"redis": testbed.Proxy(r, r.redis.Addr)}
	for name, addr := range addresses {
		r.proxy[name] = testbed.Proxy(r, addr)
	}
	return "redis://" + r.proxy["redis"].Addr + "/0"
}

func (r *rig) startMailServers() (addresses map[string]string) {
	if r.graph {
		r.tenant = testbed.Graph(r)
		r.mailbox = r.tenant
		r.sent = r.tenant.Sent
		return map[string]string{"graph": r.tenant.Addr}
	}
	r.imap = testbed.IMAP(r)
	r.smtp = testbed.SMTP(r)
	r.mailbox = r.imap
	r.sent = r.smtp.Sent
	return map[string]string{"imap": r.imap.Addr, "smtp": r.smtp.Addr}
}

func (r *rig) mailSettings() string {
	if r.graph {
		addr := r.tenant.Addr
		if r.proxied {
			addr = r.proxy["graph"].Addr
		}
		return r.tenant.Table(addr) + "poll = '200ms'\nretry_delay = '100ms'"
	}
	imap, smtp := &r.imap.Account, &r.smtp.Account
	if r.proxied {
		imap, smtp = r.proxy["imap"].Reroute(*imap), r.proxy["smtp"].Reroute(*smtp)
	}
	return fmt.Sprintf(imapAndSMTP, imap.Port, imap.Username, imap.PasswordFile, r.inbox, cmp.Or(r.poll, "2m"), smtp.Port)
}

// onEachTransport runs a test over IMAP and SMTP, and over Graph.
func onEachTransport(t *testing.T, s setup, test func(*testing.T, setup)) {
	t.Parallel()
	for name, graph := range map[string]bool{"imap and smtp": false, "graph": true} {
		s := s
		s.graph = graph
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
}

func (r *rig) install(redisURL string) {
	replicas := 0
	if r.servers != nil {
		replicas = 1
	}
	r.write("mailrun.toml", fmt.Sprintf(settings, r.lease, redisURL, replicas, r.mailSettings())+processes+robotProcesses)
	r.write("step.sh", fmt.Sprintf(stepScript, r.hook))
	r.write("seat.sh", seatScript)
	r.write("session.sh", sessionScript)
	must(r, os.Mkdir(r.path("tmp"), 0o700))
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, content string) {
	must(r, os.WriteFile(r.path(name), []byte(content), 0o600))
}

// lines is empty for a file that nothing has written yet.
func (r *rig) lines(name string) (lines []string) {
	content, _ := os.ReadFile(r.path(name))
	for line := range strings.Lines(string(content)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// await keeps its patience for as long as steps still start, since a backlog on a loaded machine takes any time.
func (r *rig) await(what string, holds func() bool) {
	r.Helper()
	for held := false; !held; {
		began, steps := time.Now(), len(r.lines("ran"))
		testbed.Await(r, what, func() bool {
			held = holds()
			return held || time.Since(began) > 10*time.Second && len(r.lines("ran")) > steps
		})
	}
}

// showLog gives a failed test its seed, and the last that the stages said beside their routine.
func (r *rig) showLog() {
	if !r.Failed() {
		return
	}
	var said []string
	for _, line := range r.lines("log") {
		if !strings.Contains(line, `"level":"info"`) {
			said = append(said, line)
		}
	}
	r.Logf("MAILRUN_FAULTS_SEED=%d\n%s", seed, strings.Join(said[max(0, len(said)-20):], "\n"))
	ctx := context.WithoutCancel(r.Context())
	for _, set := range []string{"running", "delayed", "waiting"} {
		for _, id := range r.db.ZRange(ctx, key(set), 0, 2).Val() {
			r.Logf("%s is %s: %v\n%s", id, set, r.db.HGetAll(ctx, key("job:"+id)).Val(), strings.Join(r.db.LRange(ctx, key("history:"+id), 0, -1).Val(), "\n"))
		}
	}
	for _, id := range r.db.ZRange(ctx, key("outbox"), 0, 2).Val() {
		r.Logf("unsent: %v", r.db.HGetAll(ctx, key("notice:"+id)).Val())
	}
}

func key(name string) string { return "{mailrun}:" + name }
