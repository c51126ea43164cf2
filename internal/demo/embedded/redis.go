package embedded

import (
	"context"
	"strconv"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
)

// Redis is a miniredis whose keys expire.
type Redis struct {
	Addr string

	server *miniredis.Miniredis
	stop   context.CancelFunc
}

// StartRedis starts the Redis server alone.
func StartRedis() (*Redis, error) {
	server, err := miniredis.Run()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	r := &Redis{Addr: server.Addr(), server: server, stop: stop}
	go r.runDownTTLs(ctx)
	return r, nil
}

// Close stops the server.
func (r *Redis) Close() {
	r.stop()
	r.server.Close()
}

// follow answers TIME by a clock. miniredis's own SetTime would stop the time.
func (r *Redis) follow(clock *Clock) {
	r.server.Server().SetPreHook(func(client *server.Peer, command string, _ ...string) bool {
		if command != "TIME" {
			return false
		}
		now := clock.Now()
		client.WriteStrings([]string{strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond() / 1000)})
		return true
	})
}

// runDownTTLs does what miniredis leaves to its caller.
func (r *Redis) runDownTTLs(ctx context.Context) {
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case now := <-ticker.C:
			r.server.FastForward(now.Sub(last))
			last = now
		case <-ctx.Done():
			return
		}
	}
}
