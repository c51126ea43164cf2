//go:build linux

package benchmark

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

const perRow = quick + `per_row = true
key = "code"
column = [
  { name = "code", required = true }, { name = "customer" }, { name = "quantity", type = "integer" },
  { name = "price", type = "number" }, { name = "due", type = "date" },
]
`

// BenchmarkRows takes one sheet from the inbox to the returned file.
func BenchmarkRows(b *testing.B) {
	program := mailrun(b)
	for _, format := range []string{"csv", "xlsx"} {
		for _, rows := range []int{5000, 50000} {
			b.Run(fmt.Sprint(format, "-", rows), func(b *testing.B) {
				r := setUp(b, program, perRow)
				r.imap.Deliver(r.mail("orders."+format, sheet(b, format, rows)))
				_, all := r.tick()
				r.finished(1)
				r.report("ms/row", milliseconds(all.wall)/float64(rows))
				r.report("peak-MB", all.peakMB)
				r.report("slowest-script-ms", milliseconds(r.slowest()))
			})
		}
	}
}

// slowest purges the batch, and then reads Redis's own log of slow commands.
func (r *bench) slowest() (slowest time.Duration) {
	r.edit("admins =", "retention = \"1ms\"\nadmins =")
	r.run("work")
	slow, err := r.redis.SlowLogGet(r.Context(), 100000).Result()
	check(r.B, err)
	for _, command := range slow {
		slowest = max(slowest, command.Duration)
	}
	return slowest
}

func sheet(b *testing.B, format string, rows int) []byte {
	var text strings.Builder
	book := excelize.NewFile()
	stream, err := book.NewStreamWriter("Sheet1")
	check(b, err)
	for n := range rows + 1 {
		row := []any{fmt.Sprint("A", n), fmt.Sprint("株式会社 ", n%500), n%90 + 1, float64(n%1000) + 0.5, "2027-04-01"}
		if n == 0 {
			row = []any{"code", "customer", "quantity", "price", "due"}
		}
		fmt.Fprintf(&text, "%v,%v,%v,%v,%v\r\n", row...)
		check(b, stream.SetRow(fmt.Sprint("A", n+1), row))
	}
	if format == "csv" {
		return []byte(text.String())
	}
	check(b, stream.Flush())
	data, err := book.WriteToBuffer()
	check(b, err)
	return data.Bytes()
}
