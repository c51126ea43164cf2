package console

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

// BenchmarkPages times whole requests over HTTP. Each list page is full, however many jobs are kept.
func BenchmarkPages(b *testing.B) {
	testbed.Need(b, "redis-server")
	for _, kept := range []int{100, 100_000} {
		b.Run(strconv.Itoa(kept), func(b *testing.B) {
			r := started(b)
			entries := make([]queue.Entry, kept)
			for i := range entries {
				entries[i] = r.entry([]string{"pay", "ask"}[i%2], aiko, fmt.Sprintf("経費精算 %d", i))
			}
			r.add(entries...)
			for _, page := range [][2]string{
				{"jobs", "/jobs"}, {"filtered", "/jobs?state=queued&process=pay&from=" + aiko}, {"last", "/jobs?cursor=51"},
				{"overview", "/"}, {"metrics", "/metrics"},
			} {
				b.Run(page[0], func(b *testing.B) {
					r := &rig{TB: b, url: r.url}
					for b.Loop() {
						r.get(page[1]).is(200)
					}
				})
			}
		})
	}
}
