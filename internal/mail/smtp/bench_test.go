package smtp

import (
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/testbed"
)

// BenchmarkSend includes the embedded server's time and allocations.
func BenchmarkSend(b *testing.B) {
	c := connect(b, &testbed.SMTP(b).Account)
	message := []byte(notice + strings.Repeat("a line of an ordinary notice, about as long as most of them are\r\n", 60))
	b.ReportAllocs()
	for b.Loop() {
		must(b, c.Send(b.Context(), mail.Message{From: robot, To: aiko, MIME: message}))
	}
}
