package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// RedisPair is a master and its one replica, on real redis-server processes.
type RedisPair struct {
	URL             string
	Master, Replica *RedisServer

	t testing.TB
	// watch sets how soon the servers take a silent master for dead.
	watch func(millis string)
	// promoted reports whether the replica has taken the master's place.
	promoted func() bool
}

// Servers notice a death only while a failover is wanted, so that a loaded machine sets off none.
const (
	calmMillis  = "600000"
	alertMillis = "500"
)

// Replicated starts a pair that nothing watches. URL names the master.
func Replicated(t testing.TB) *RedisPair {
	t.Helper()
	p := &RedisPair{t: t, Master: replicable(t)}
	p.URL, p.Replica = p.Master.URL, replicable(t, replicaOf(p.Master)...)
	p.awaitReplica()
	return p
}

// Sentinel starts a pair under three sentinels.
func Sentinel(t testing.TB) *RedisPair {
	t.Helper()
	p := Replicated(t)
	sentinels := []*RedisServer{startSentinel(t, p.Master), startSentinel(t, p.Master), startSentinel(t, p.Master)}
	p.URL = fmt.Sprintf("redis+sentinel://%s/0?master_name=m&addr=%s&addr=%s", sentinels[0].Addr, sentinels[1].Addr, sentinels[2].Addr)
	awaitInfo(sentinels, "sentinel", "slaves=1,sentinels=3")
	p.watch = func(millis string) { doAll(sentinels, "sentinel", "set", "m", "down-after-milliseconds", millis) }
	p.promoted = func() bool { return allSay(sentinels, "address="+p.Replica.Addr+",", "info", "sentinel") }
	return p
}

// Cluster starts a pair that holds all slots but two. Those go to two more masters, since a failover takes
// a majority's votes. URL names only these, so a client has to find the pair.
func Cluster(t testing.TB) *RedisPair {
	t.Helper()
	nodes := make([]*RedisServer, 4)
	for i := range nodes {
		bus := portOf(freeAddr(t))
		nodes[i] = replicable(t, "--cluster-enabled", "yes", "--cluster-port", strconv.Itoa(bus), "--cluster-node-timeout", calmMillis,
			"--cluster-replica-validity-factor", "0")
		nodes[i].do("cluster", "set-config-epoch", i+1)
		for _, other := range nodes[:i] {
			other.do("cluster", "meet", "127.0.0.1", portOf(nodes[i].Addr), bus)
		}
	}
	p := &RedisPair{t: t, Master: nodes[2], Replica: nodes[3], URL: "redis+cluster://" + nodes[0].Addr + "?addr=" + nodes[1].Addr}
	nodes[0].do("cluster", "addslots", 0)
	nodes[1].do("cluster", "addslots", 1)
	p.Master.do("cluster", "addslotsrange", 2, 16383)
	awaitReply(nodes, "cluster_state:ok", "cluster", "info")
	master := p.Master.do("cluster", "myid")
	p.Replica.do("cluster", "replicate", master)
	awaitReply(nodes, "slave "+master, "cluster", "nodes")
	p.awaitReplica()
	p.watch = func(millis string) {
		living := slices.DeleteFunc(slices.Clone(nodes), func(node *RedisServer) bool { return node == p.Master })
		doAll(living, "config", "set", "cluster-node-timeout", millis)
	}
	p.promoted = func() bool { return strings.Contains(p.Replica.do("info", "replication"), "role:master") }
	return p
}

// FailOver kills the master of a Sentinel or Cluster pair, and calls meanwhile over and over until the replica has
// taken its place.
func (p *RedisPair) FailOver(meanwhile func()) {
	p.t.Helper()
	p.Master.Kill()
	p.watch(alertMillis)
	Await(p.t, "the failover", func() bool {
		meanwhile()
		return p.promoted()
	})
	p.watch(calmMillis)
	p.Master, p.Replica = p.Replica, p.Master
}

// Rejoin brings the master that FailOver killed back, as the replica.
func (p *RedisPair) Rejoin() {
	p.t.Helper()
	if argv := &p.Replica.daemon.argv; !slices.Contains(*argv, "--cluster-enabled") { // a Cluster sees to that itself
		*argv = append(*argv, replicaOf(p.Master)...)
	}
	p.Replica.Restart()
	p.awaitReplica()
}

func (p *RedisPair) awaitReplica() {
	p.t.Helper()
	awaitInfo([]*RedisServer{p.Replica}, "replication", "master_link_status:up")
	awaitInfo([]*RedisServer{p.Master}, "replication", "state=online")
}

func replicable(t testing.TB, arguments ...string) *RedisServer {
	t.Helper()
	return Redis(t, append([]string{"--repl-diskless-sync", "no"}, arguments...)...)
}

func replicaOf(master *RedisServer) []string {
	return []string{"--replicaof", "127.0.0.1", strconv.Itoa(portOf(master.Addr))}
}

func startSentinel(t testing.TB, master *RedisServer) *RedisServer {
	t.Helper()
	const config = `bind 127.0.0.1
port %d
sentinel monitor m 127.0.0.1 %d 2
sentinel down-after-milliseconds m %s
sentinel failover-timeout m 3000
`
	s := &RedisServer{t: t, Real: true}
	s.daemon = startDaemon(t, "+monitor", func(dir string) []string {
		s.Addr = freeAddr(t)
		path := filepath.Join(dir, "sentinel.conf")
		must(t, os.WriteFile(path, fmt.Appendf(nil, config, portOf(s.Addr), portOf(master.Addr), calmMillis), 0o600))
		return []string{NeedReal(t, "redis-server"), path, "--sentinel"}
	})
	return s
}

// do runs one command on a connection of its own, and returns the reply as text.
func (s *RedisServer) do(command ...any) string {
	s.t.Helper()
	client := redis.NewClient(&redis.Options{Addr: s.Addr, Protocol: 2, ReadTimeout: patience})
	defer client.Close()
	reply, err := client.Do(s.t.Context(), command...).Result()
	must(s.t, err)
	return fmt.Sprint(reply)
}

func doAll(servers []*RedisServer, command ...any) {
	for _, s := range servers {
		s.do(command...)
	}
}

func awaitInfo(servers []*RedisServer, section, text string) {
	awaitReply(servers, text, "info", section)
}

func awaitReply(servers []*RedisServer, text string, command ...any) {
	Await(servers[0].t, fmt.Sprintf("%q in %v", text, command), func() bool { return allSay(servers, text, command...) })
}

func allSay(servers []*RedisServer, text string, command ...any) bool {
	return !slices.ContainsFunc(servers, func(s *RedisServer) bool { return !strings.Contains(s.do(command...), text) })
}
