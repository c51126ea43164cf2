//go:build linux

package benchmark

import (
	"fmt"
	"testing"

	"github.com/emersion/go-imap/v2"
)

// BenchmarkLeftMail times an idle dispatch on an inbox that people read too, empty and with 50,000 of their mails.
func BenchmarkLeftMail(b *testing.B) {
	const written, copies = 500, 99
	r := setUp(b, mailrun(b), quick)
	r.edit("admins =", "unmatched = \"leave\"\nadmins =")
	r.report("empty-ms", r.idleDispatch())

	for n := range written {
		r.imap.Deliver(fmt.Appendf(nil, "From: aiko@example.com\r\nSubject: lunch %d\r\n\r\nAt noon?\r\n", n))
	}
	client := r.imap.Client()
	_, err := client.Select("INBOX", nil).Wait()
	check(b, err)
	for range copies {
		_, err := client.Copy(imap.SeqSet{{Start: 1, Stop: written}}, "INBOX").Wait()
		check(b, err)
	}
	r.report("first-run-s", r.run("dispatch").wall.Seconds())
	r.report("50000-ms", r.idleDispatch())
	if left := r.imap.Count("INBOX"); left != written*(1+copies) {
		b.Fatalf("%d mails are left in the inbox", left)
	}
}

// idleDispatch is the median time of nine runs.
func (r *bench) idleDispatch() float64 {
	var times []float64
	for range 9 {
		times = append(times, milliseconds(r.run("dispatch").wall))
	}
	return median(times)
}
