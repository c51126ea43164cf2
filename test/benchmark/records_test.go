//go:build linux

package benchmark

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
)

const withRecords = "[records]\n" + quick

// BenchmarkRecords runs the same mails with and without records, by turns, so that both meet the same noise.
func BenchmarkRecords(b *testing.B) {
	const mails = 2000
	program := mailrun(b)
	without, with := setUp(b, program, quick), setUp(b, program, withRecords)
	var wall, cpu []float64
	for range 5 {
		without.deliver(mails)
		_, plain := without.tick()
		with.deliver(mails)
		_, recorded := with.tick()
		wall = append(wall, 100*plain.wall.Seconds()/recorded.wall.Seconds())
		cpu = append(cpu, 100*plain.cpu.Seconds()/recorded.cpu.Seconds())
	}
	with.finished(5 * mails)
	if left := with.redis.ZCard(b.Context(), "{mailrun}:unrecorded").Val(); left > 0 {
		b.Fatalf("%d jobs are unrecorded", left)
	}
	with.report("%-of-rate", median(wall))
	with.report("%-of-rate-by-cpu", median(cpu))
	with.report("idle-cpu-ms-without", without.idle())
	with.report("idle-cpu-ms-with", with.idle())
}

// BenchmarkOffice runs two days of an office that gets 500 mails of 1.5 MB a day, and projects Redis's memory.
func BenchmarkOffice(b *testing.B) {
	const mailsADay, mailsATick, days = 500, 25, 2
	r := setUp(b, mailrun(b), withRecords)
	file := noise(1_500_000)
	var evenings []float64
	for range days {
		for range mailsADay / mailsATick {
			for range mailsATick {
				binary.BigEndian.PutUint64(file, uint64(r.mails))
				r.imap.Deliver(r.mail("scan.bin", file))
			}
			r.tick()
		}
		evenings = append(evenings, r.memory("used_memory"))
	}
	r.finished(days * mailsADay)
	growth := (evenings[days-1] - evenings[0]) / (days - 1)
	r.report("peak-MB", r.memory("used_memory_peak")/1e6)
	r.report("MB/day", growth/1e6)
	r.report("MB-after-90-days", (evenings[0]+89*growth)/1e6)
}

// BenchmarkRoom sends a sheet of 100,000 rows to a Redis that is too small for it, and to one that is just large enough.
func BenchmarkRoom(b *testing.B) {
	const rows = 100_000
	program := mailrun(b)
	for _, c := range []struct {
		megabytes int
		state     string
	}{{256, "failed"}, {352, "completed"}} {
		b.Run(fmt.Sprint(c.megabytes, "MB"), func(b *testing.B) {
			r := setUp(b, program, "[records]\n"+perRow, "--maxmemory", fmt.Sprint(c.megabytes, "mb"))
			r.imap.Deliver(r.mail("orders.csv", sheet(b, "csv", rows)))
			r.tick()
			if r.redis.ZCard(b.Context(), "{mailrun}:index:"+c.state+":a").Val() != 1 {
				b.Fatalf("the request has not %s", c.state)
			}
			if refusals := r.redis.Info(b.Context(), "errorstats").Val(); strings.Contains(refusals, "OOM") {
				b.Fatalf("Redis was full: %s", refusals)
			}
			r.report("peak-%-of-maxmemory", 100*r.memory("used_memory_peak")/float64(c.megabytes<<20))
		})
	}
}

// memory reads one of the figures that Redis gives in bytes.
func (r *bench) memory(name string) (bytes float64) {
	_, err := fmt.Sscan(r.redis.InfoMap(r.Context(), "memory").Item("Memory", name), &bytes)
	check(r.B, err)
	return bytes
}
