package embedded

import (
	"sync/atomic"
	"time"
)

// A Clock runs at the pace of the machine's, and can be set ahead of it or behind it. Its zero value is the machine's.
type Clock struct{ ahead atomic.Int64 }

// Ahead is how far the clock is from the machine's.
func (c *Clock) Ahead() time.Duration { return time.Duration(c.ahead.Load()) }

// Now is the time by this clock.
func (c *Clock) Now() time.Time { return time.Now().Add(c.Ahead()) }
