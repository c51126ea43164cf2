package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

const (
	replicaWaitMillis = 2000
	// touch is a write that a full Redis still takes, since it begins with a DEL.
	touch = `redis.call('DEL', KEYS[1]) return redis.call('SET', KEYS[1], 1)`
)

var (
	addScript     = script("add")
	advanceScript = script("advance")
	beatScript    = script("beat")
	claimScript   = script("claim")
	faultScript   = script("fault")
	holdScript    = script("hold")
	listScript    = script("list")
	lockScript    = script("lock")
	pauseScript   = script("pause")
	releaseScript = script("release")
	renewScript   = script("renew")
	reviveScript  = script("revive")
	roomScript    = script("room")
	rowsScript    = script("rows")
	sweepScript   = script("sweep")
	takeScript    = script("take")
	updateScript  = script("update")
	upkeepScript  = script("upkeep")
)

// script returns lua/NAME.lua, joined to the helpers that it needs when it is first run.
func script(name string) func() *redis.Script {
	return sync.OnceValue(func() *redis.Script { return redis.NewScript(link(name)) })
}

// args are a script's named arguments.
type args map[string]any

// with adds an argument unless it is absent, which Lua then reads as nil.
func (a args) with(name string, value any, present bool) args {
	if present {
		a[name] = value
	}
	return a
}

func (q *Queue) run(ctx context.Context, script func() *redis.Script, arguments any) (any, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	reply, err := script().Run(ctx, q.client, []string{q.key("format")}, encoded, format).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return reply, q.explain(err)
}

func (q *Queue) runNumber(ctx context.Context, script func() *redis.Script, arguments any) (int, error) {
	reply, err := q.run(ctx, script, arguments)
	n, _ := reply.(int64)
	return int(n), err
}

// runDurably is run followed by WAIT.
func (q *Queue) runDurably(ctx context.Context, script func() *redis.Script, arguments any) (any, error) {
	if q.replicas == 0 {
		return q.run(ctx, script, arguments)
	}
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	master, err := q.master(ctx)
	if err != nil {
		return nil, q.explain(err)
	}
	// WAIT counts only its own connection's writes. The script writes nothing if it has acted before, hence the touch.
	pipe := master.Pipeline()
	reply := script().Eval(ctx, pipe, []string{q.key("format")}, encoded, format)
	pipe.Eval(ctx, touch, []string{q.key("replicated")})
	confirmed := pipe.Do(ctx, "wait", q.replicas, replicaWaitMillis)
	if _, err := pipe.Exec(ctx); err != nil {
		if nodes, ok := q.client.(*redis.ClusterClient); ok {
			nodes.ReloadState(ctx)
		}
		return nil, q.explain(err)
	}
	n, _ := confirmed.Int()
	q.confirmed.Store(n >= q.replicas)
	if n < q.replicas {
		return nil, q.withServer(fmt.Errorf("%w: %d of the %d that redis.wait_replicas asks for", ErrNotReplicated, n, q.replicas))
	}
	return reply.Val(), nil
}

// Replicated returns ErrNotReplicated unless [Options.WaitReplicas] replicas have all that Redis holds now.
func (q *Queue) Replicated(ctx context.Context) error {
	if q.replicas == 0 {
		return nil
	}
	_, err := q.runDurably(ctx, addScript, args{"entries": []wireEntry{}})
	return err
}

// master is the one server that holds the namespace.
func (q *Queue) master(ctx context.Context) (redis.UniversalClient, error) {
	if nodes, ok := q.client.(*redis.ClusterClient); ok {
		return nodes.MasterForKey(ctx, q.key("format"))
	}
	return q.client, nil
}

func list(reply any) []any {
	items, _ := reply.([]any)
	return items
}

func texts(reply any) []string {
	items := make([]string, len(list(reply)))
	for i, item := range list(reply) {
		items[i], _ = item.(string)
	}
	return items
}

// record reads a script's {id, HGETALL}.
func record(reply any) (id string, hash map[string]string) {
	id, _ = list(reply)[0].(string)
	flat := texts(list(reply)[1])
	hash = make(map[string]string, len(flat)/2)
	for i := 0; i+1 < len(flat); i += 2 {
		hash[flat[i]] = flat[i+1]
	}
	return id, hash
}

// Compact is JSON as an operator wants to read it, with < and > as they are. It is for values that always encode.
func Compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}
