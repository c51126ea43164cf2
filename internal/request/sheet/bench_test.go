package sheet

import (
	"fmt"
	"strings"
	"testing"
)

// large makes a sheet of ten columns, six of them declared.
func large(format string, rows int) File {
	var b strings.Builder
	if format == formatCSV {
		b.WriteString("code,quantity,price,due date,urgent,office,a,b,c,d\n")
		for i := range rows {
			fmt.Fprintf(&b, "%07d,\"1,200\",%[1]d.5,2026/4/1,yes,東京 %[1]d,1,2,3,a remark on row %[1]d\n", i)
		}
		return File{Name: "a.csv", Data: []byte(b.String())}
	}
	text := func(s string) string { return `<c t="inlineStr"><is><t>` + s + `</t></is></c>` }
	b.WriteString("<worksheet><sheetData><row>" + text("code") + text("quantity") + text("price") + text("due date") + text("urgent") + text("office") + "</row>")
	row := `<row><c s="1"><v>%d</v></c><c><v>1200</v></c><c><f>1/2</f><v>%[1]d.5</v></c>` + text("2026/4/1") + `<c t="b"><v>1</v></c>` +
		text("東京 %[1]d") + strings.Repeat("<c><v>1</v></c>", 3) + text("a remark on row %[1]d") + "</row>"
	for i := range rows {
		fmt.Fprintf(&b, row, i)
	}
	return File{Name: "a.xlsx", Data: handMade(b.String()+"</sheetData></worksheet>", "0000000")}
}

func benchmark(b *testing.B, prepare func(*testing.B, File) func()) {
	for _, format := range []string{formatCSV, formatXLSX} {
		for _, rows := range []int{5_000, 50_000} {
			b.Run(fmt.Sprint(format, "/", rows), func(b *testing.B) {
				run := prepare(b, large(format, rows))
				for b.Loop() {
					run()
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*rows), "µs/row")
			})
		}
	}
}

func BenchmarkRead(b *testing.B) {
	benchmark(b, func(b *testing.B, file File) func() {
		return func() { read(b, file.Name, file.Data, orders()) }
	})
}

func BenchmarkAnnotate(b *testing.B) {
	benchmark(b, func(b *testing.B, file File) func() {
		s, results := read(b, file.Name, file.Data, orders()), map[int]Result{}
		for _, row := range s.Rows {
			results[row.Number] = Result{"completed", fmt.Sprint("Placed order ", row.Number)}
		}
		return func() { annotate(b, file.Data, s.Layout, results) }
	})
}
