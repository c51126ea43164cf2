package queue

import (
	"context"
	"strconv"
)

// Memory is what Redis uses, in bytes. Limit is its maxmemory, or 0 if it has none. Both are 0 if it does not say.
type Memory struct {
	Used  int64 `json:"used"`
	Limit int64 `json:"limit"`
}

// Percent is how full Redis is, or 0 without a limit.
func (m Memory) Percent() int {
	if m.Limit == 0 {
		return 0
	}
	return int(100 * m.Used / m.Limit)
}

// Memory reads what Redis uses. Hosted servers may refuse to say.
func (q *Queue) Memory(ctx context.Context) (memory Memory) {
	master, err := q.master(ctx)
	if err != nil {
		return Memory{}
	}
	info := master.InfoMap(ctx, "memory")
	memory.Used, _ = strconv.ParseInt(info.Item("Memory", "used_memory"), 10, 64) // an absent field is 0
	memory.Limit, _ = strconv.ParseInt(info.Item("Memory", "maxmemory"), 10, 64)
	return memory
}
