//go:build linux

package benchmark

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mailrun/mailrun/internal/testbed"
)

// BenchmarkCompare puts mailrun and the baseline through the same work.
func BenchmarkCompare(b *testing.B) {
	for name, build := range map[string]func(*testing.B) []string{"mailrun": mailrun, "baseline": baseline} {
		b.Run(name, func(b *testing.B) {
			r := setUp(b, build(b), quick)
			r.report("idle-cpu-ms", r.idle())
			r.drain(2000)
			for range 5 {
				r.imap.Deliver(r.mail("scan.bin", noise(15<<20)))
			}
			r.report("large-peak-MB", r.run("dispatch").peakMB)
		})
	}
}

// idle is the CPU of one tick of all three stages with nothing to do: the median of nine.
func (r *bench) idle() float64 {
	var ticks []float64
	for range 9 {
		_, all := r.tick()
		ticks = append(ticks, milliseconds(all.cpu))
	}
	return median(ticks)
}

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

func (r *bench) drain(mails int) {
	r.deliver(mails)
	each, all := r.tick()
	r.finished(mails)
	for i, stage := range stages {
		r.report(stage+"-s", each[i].wall.Seconds())
	}
	r.report("mails/s", float64(mails)/all.wall.Seconds())
	r.report("peak-MB", all.peakMB)
}

func BenchmarkMails(b *testing.B) {
	program := mailrun(b)
	b.Run("2000", func(b *testing.B) { setUp(b, program, quick).drain(2000) })
	b.Run("20000", func(b *testing.B) { setUp(b, program, quick).drain(20000) })
	b.Run("2000-appendfsync-always", func(b *testing.B) { setUp(b, program, quick, "--appendfsync", "always").drain(2000) })
}

// BenchmarkKeptJobs times an idle tick before and after 100,000 jobs have been run and kept.
func BenchmarkKeptJobs(b *testing.B) {
	r := setUp(b, mailrun(b), quick)
	r.report("none-cpu-ms", r.idle())
	for range 10 {
		r.deliver(10000)
		r.tick()
	}
	r.finished(100000)
	r.report("100000-cpu-ms", r.idle())
	var bytes float64
	_, _ = fmt.Sscan(r.redis.InfoMap(b.Context(), "memory").Item("Memory", "used_memory"), &bytes)
	r.report("redis-bytes/job", bytes/100000)
}

// BenchmarkPeople is an idle tick with a people file of one row, and of 10,000.
func BenchmarkPeople(b *testing.B) {
	r := setUp(b, mailrun(b), "people = \"people.csv\"\n"+quick)
	for _, count := range []int{1, 10000} {
		people := []byte("address,name,manager,groups\n")
		for i := range count {
			people = fmt.Appendf(people, "p%d@example.com,Person %[1]d,boss@example.com,team%d\n", i, i/10)
		}
		check(b, os.WriteFile(filepath.Join(r.dir, "people.csv"), people, 0o600))
		r.tick() // which reviews the change
		r.report(fmt.Sprint(count, "-cpu-ms"), r.idle())
	}
}

// BenchmarkWorkers runs 40 jobs that sleep for 0.1 s, on workers that each take one at a time.
func BenchmarkWorkers(b *testing.B) {
	program := mailrun(b)
	for _, n := range []int{1, 2, 4} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := setUp(b, program, strings.Replace(quick, `"/bin/true"`, `"sleep", "0.1"`, 1))
			r.deliver(40)
			r.run("dispatch")
			var workers errgroup.Group
			began := time.Now()
			for range n {
				cmd := exec.Command(program[0], "work", "--concurrency", "1")
				cmd.Env = r.env
				workers.Go(cmd.Run)
			}
			check(b, workers.Wait())
			r.report("jobs/s", 40/time.Since(began).Seconds())
			r.run("send")
			r.finished(40)
		})
	}
}

// BenchmarkLatency times a mail from its arrival to its `completed` notice, with `mailrun run` staying up.
func BenchmarkLatency(b *testing.B) {
	program := mailrun(b)
	for _, poll := range []string{"1m", "50ms"} {
		b.Run("poll-"+poll, func(b *testing.B) {
			r, recorder := setUp(b, program, quick), testbed.SMTP(b)
			r.edit(fmt.Sprintf("port = %d, tls = \"none\", connections", r.smtpPort), fmt.Sprintf("port = %d, tls = \"none\", connections", recorder.Account.Port))
			r.edit(`poll = "1m"`, fmt.Sprintf("poll = %q", poll))
			r.start(exec.Command(program[0], "run"))
			var times []float64
			for n := 1; n <= 21; n++ {
				time.Sleep(time.Second + time.Duration(n)*7*time.Millisecond) // to arrive at any point between polls
				r.imap.Deliver(r.mail("", nil))
				arrived := time.Now()
				for changed := recorder.Changed(); len(recorder.Sent()) < 3*n; changed = recorder.Changed() {
					<-changed
				}
				times = append(times, milliseconds(recorder.Sent()[3*n-1].At.Sub(arrived)))
			}
			r.report("median-ms", median(times))
			r.report("worst-ms", slices.Max(times))
		})
	}
}
