package queue

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// format is the version of the stored data. lua/shared/base.lua checks the same number.
const format = "1"

var (
	// ErrNotFound means that there is no such job or file.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that the job changed since it was read, or that the caller no longer holds it.
	ErrConflict = errors.New("conflict: the job was changed by someone else")
	// ErrFull means that Redis has reached its maxmemory.
	ErrFull = errors.New("it is full: raise maxmemory or shorten retention")
	// ErrKeyTaken means that another job holds the business key.
	ErrKeyTaken = errors.New("another job holds that key")
	// ErrTwin means that a rejected job cannot be queued, since a failed job has its latest fingerprint.
	ErrTwin = errors.New("the same request has failed: retry or cancel that job instead")
)

// Options say where the data is.
type Options struct {
	// URL is redis://, rediss:// or unix://, or one of the Sentinel and Cluster forms in docs/durability.md.
	URL string
	// Password, if set, replaces the one in the URL.
	Password string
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
}

// Open connects to Redis. It refuses data written by a newer mailrun.
func Open(ctx context.Context, options Options) (*Queue, error) {
	client, server, err := connect(options)
	if err != nil {
		return nil, err
	}
	q := &Queue{
		client: client, server: server, prefix: "{" + cmp.Or(options.Namespace, "mailrun") + "}:",
		lease: cmp.Or(options.Lease, 30*time.Second), replicas: options.WaitReplicas,
	}
	stored, err := client.Get(ctx, q.key("format")).Result()
	if errors.Is(err, redis.Nil) || err == nil && stored == format {
		return q, nil
	}
	_ = client.Close()
	return nil, q.explain(cmp.Or(err, errors.New("FORMAT "+stored)))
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

// explain names the server in an error, and the fix where there is a known one.
func (q *Queue) explain(err error) error {
	if err == nil {
		return nil
	}
	if _, stored, newer := strings.Cut(err.Error(), "FORMAT "); newer {
		err = fmt.Errorf("its data has format %s and this mailrun reads format %s: upgrade mailrun", stored, format)
	} else if strings.Contains(err.Error(), "OOM command not allowed") {
		err = ErrFull
	} else if strings.HasPrefix(err.Error(), "MOVED ") {
		err = errors.New("it is part of a Cluster: start redis.url with redis+cluster://")
	}
	return fmt.Errorf("%s: %w", q.server, err)
}

// newToken returns 80 random bits.
func newToken() string {
	var token [10]byte
	_, _ = rand.Read(token[:]) // never fails
	return hex.EncodeToString(token[:])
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
