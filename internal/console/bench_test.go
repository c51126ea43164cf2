package console

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

// fill holds that many jobs in paused queues, without their notices. One in a thousand is about Osaka.
func (r *rig) fill(jobs int) {
	entries := make([]queue.Entry, jobs)
	for i := range entries {
		subject := fmt.Sprint("経費精算 ", i)
		if i%1000 == 0 {
			subject += " 大阪"
		}
		entries[i] = r.entry([]string{"pay", "ask"}[i%2], aiko, subject)
		entries[i].Notices = nil
	}
	for some := range slices.Chunk(entries, 5000) {
		r.add(some...)
	}
	r.must(r.Queue.Pause(r.Context(), "pay", "test", true))
	r.must(r.Queue.Pause(r.Context(), "ask", "test", true))
	r.deliver()
}

// BenchmarkPages times whole requests over HTTP. With $MAILRUN_SCREENSHOTS it also saves a picture of each list.
func BenchmarkPages(b *testing.B) {
	testbed.Need(b, "redis-server")
	for _, office := range []struct {
		name, settings string
		kept           int
	}{{"redis", "", 100}, {"redis", "", 100_000}, {"records", withRecords, 100_000}} {
		b.Run(office.name+"-"+strconv.Itoa(office.kept), func(b *testing.B) {
			r := started(b, office.settings)
			r.fill(office.kept)
			if os.Getenv("MAILRUN_SCREENSHOTS") != "" && office.settings != "" {
				r.busyOffice()
				r.lookAt(r.browse("/"), "full", listPages())
			}
			for _, page := range [][2]string{
				{"overview", "/"}, {"jobs", "/jobs"}, {"filtered", "/jobs?state=queued&process=pay&from=" + aiko},
				{"search", "/search?search=大阪"}, {"search-none", "/search?search=札幌"}, {"report", "/report"}, {"metrics", "/metrics"},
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
