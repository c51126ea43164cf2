//go:build linux

package benchmark

import (
	"encoding/binary"
	"fmt"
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
	used := func() (bytes float64) {
		_, _ = fmt.Sscan(r.redis.InfoMap(b.Context(), "memory").Item("Memory", "used_memory"), &bytes)
		return bytes
	}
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
		evenings = append(evenings, used())
	}
	r.finished(days * mailsADay)
	growth := (evenings[days-1] - evenings[0]) / (days - 1)
	r.report("MB/day", growth/1e6)
	r.report("MB-after-90-days", (evenings[0]+89*growth)/1e6)
}
