package queue

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// format is the version of the stored data. Every script checks it.
	format = "2"
	// previousFormat is the one that Migrate converts.
	previousFormat = "1"
)

// Options say where the data is.
type Options struct {
	// URL is redis://, rediss:// or unix://, or one of the Sentinel and Cluster forms in docs/reference/durability.md.
	URL string
	// Password, if set, replaces the one in the URL.
	Password string
	// Roots, if set, are the authorities to trust with rediss://.
	Roots *x509.CertPool
	// Namespace starts every key. Default: "mailrun".
	Namespace string
	// Lease is how long a claim outlives a dead holder. Default: 30 s. Too short, and a stall fails jobs.
	Lease time.Duration
	// WaitReplicas is how many replicas must have a new job, or a change marked Durable, before the call succeeds.
	WaitReplicas int
}

// Queue is one namespace in Redis. It is safe for concurrent use.
type Queue struct {
	client   redis.UniversalClient
	server   string // for errors; holds no password
	prefix   string
	lease    time.Duration
	replicas int
	// confirmed is set while the last WAIT had its replicas.
	confirmed atomic.Bool
	outdated  atomic.Bool
	// These two are set where the settings have records.
	archive        atomic.Pointer[Archive]
	expectsRecords atomic.Bool
}

// Open connects to Redis. It refuses data written by a newer mailrun. A caller that will write calls
// [Queue.Migrate] next.
func Open(ctx context.Context, options Options) (*Queue, error) {
	client, server, err := connect(options)
	if err != nil {
		return nil, err
	}
	q := &Queue{
		client: client, server: server, prefix: "{" + cmp.Or(options.Namespace, "mailrun") + "}:",
		lease: cmp.Or(options.Lease, 30*time.Second), replicas: options.WaitReplicas,
	}
	if err := q.readFormat(ctx); err != nil {
		_ = client.Close()
		return nil, err
	}
	return q, nil
}

func (q *Queue) readFormat(ctx context.Context) error {
	marks, err := q.client.MGet(ctx, q.key("format"), q.key("migrating")).Result()
	if err != nil {
		return q.explain(err)
	}
	stored, _ := marks[0].(string)
	if stored != "" && stored != format && stored != previousFormat {
		return q.withServer(otherFormat(stored))
	}
	q.outdated.Store(stored == previousFormat || marks[1] != nil)
	return nil
}

// Close ends the connections.
func (q *Queue) Close() error { return q.client.Close() }

// Wake returns a channel that receives when stage, "work" or "send", may have something new to do, until ctx ends.
// Signals can be lost, so the caller must also look now and then.
func (q *Queue) Wake(ctx context.Context, stage string) <-chan struct{} {
	woken := make(chan struct{}, 1)
	subscription := q.client.Subscribe(ctx, q.key("wake"))
	context.AfterFunc(ctx, func() { _ = subscription.Close() })
	go func() {
		for message := range subscription.Channel() {
			if message.Payload == stage {
				select {
				case woken <- struct{}{}:
				default:
				}
			}
		}
	}()
	return woken
}

func (q *Queue) key(parts ...string) string { return q.prefix + strings.Join(parts, ":") }

// idBytes is how much an id or a token holds: 80 bits.
const idBytes = 10

// NewID returns a random id or token.
func NewID() string {
	var id [idBytes]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// IDOf returns an id that is always the same for the same data.
func IDOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:idBytes])
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // an absent field is 0
	return n
}

// moment reads Unix milliseconds. An absent field is the zero time.
func moment(text string) time.Time {
	ms, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}
