package parse

import (
	"strings"
	"testing"
)

func BenchmarkRead(b *testing.B) {
	const header = envelope + "To: robot@example.com\nDate: Wed, 01 Apr 2026 09:00:00 +0900\nMessage-ID: <1@example.com>\nMIME-Version: 1.0\n"
	large := pdf("a.pdf") + "\n" + strings.Repeat(strings.Repeat("QUJD", 19)+"\n", 20<<20/57)
	for _, c := range [][2]string{
		{"plain", plainPart("Hello,\n\nmonth: 2026-04\nbranch: Osaka\n")},
		{"html", htmlPart("<div>month: 2026-04</div>" + htmlHistories["gmail"])},
		{"20MB", multi("mixed", plainPart("month: 2026-04"), large)},
	} {
		raw := wire(header + c[1])
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Read(raw, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkPlainProse(b *testing.B) {
	raw := []byte("From: aiko@example.com\r\nSubject: a\r\n\r\n" + strings.Repeat("Please run this one as usual.\r\n", 55))
	for b.Loop() {
		if _, err := Read(raw, nil); err != nil {
			b.Fatal(err)
		}
	}
}
