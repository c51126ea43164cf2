package render

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"mime"
	netmail "net/mail"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/charset"
)

// write returns a mail that is fit for any server: ASCII, in lines of CRLF that are not too long.
func write(t *testing.T, w *Writer, n queue.Notice, c notice.Content, files Files) ([]byte, netmail.Header) {
	t.Helper()
	var out bytes.Buffer
	must(t, w.Write(t.Context(), &out, n, c, files))
	for line := range strings.SplitSeq(out.String(), "\r\n") {
		if len(line) > maxLine || !charset.IsASCII(line) || strings.ContainsAny(line, "\r\n\x00") {
			t.Fatalf("a line of %d bytes is unfit: %.200q", len(line), line)
		}
	}
	parsed, err := netmail.ReadMessage(bytes.NewReader(out.Bytes()))
	must(t, err)
	return out.Bytes(), parsed.Header
}

func subjectOf(t *testing.T, h netmail.Header) string {
	t.Helper()
	subject, err := new(mime.WordDecoder).DecodeHeader(h.Get("Subject"))
	must(t, err)
	return subject
}

func TestHeaders(t *testing.T) {
	raw, got := write(t, writer(t, "en", nil), of(notice.Started), notice.Content{Subject: "pay", Thread: []string{"<1@a>", "<2@a>"}}, Files{})
	delete(got, "Content-Type")
	id := "<mailrun." + job + ".0.0123456789abcdef0123@example.com>"
	want := netmail.Header{
		"From": {(&netmail.Address{Name: "経理ロボット", Address: "robot@example.com"}).String()}, "To": {"<aiko@example.com>"},
		"Subject": {"Re: pay [#" + job + "]"}, "Date": {"Wed, 01 Apr 2026 18:00:00 +0900"}, "Mime-Version": {"1.0"},
		"Message-Id": {id}, "In-Reply-To": {"<2@a>"}, "References": {"<1@a> <2@a>"},
		"Auto-Submitted": {"auto-replied"}, "X-Auto-Response-Suppress": {"All"}, "X-Mailrun-Job": {job}, "X-Mailrun-Event": {"started"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	has(t, string(raw), "Message-ID: "+id)

	_, got = write(t, writer(t, "en", nil), queue.Notice{Event: notice.Alert, To: "a..b.@example.com"}, notice.Content{}, Files{})
	if got.Get("Auto-Submitted") != "auto-generated" || got["X-Mailrun-Job"] != nil || got.Get("To") != `<"a..b."@example.com>` {
		t.Errorf("got %v", got)
	}
}

func TestSubjects(t *testing.T) {
	tag, tokenTag := " [#"+job+"]", " [#"+job+"-"+token+"]"
	for _, c := range []struct{ language, event, subject, token, want string }{
		{"en", notice.Status, "RE: re:pay" + tag, "", "Re: pay" + tag},
		{"ja", notice.Received, "経費精算\u3000４月分 (山田)", "", "Re: 経費精算\u3000４月分 (山田)" + tag},
		{"en", notice.Received, "", "", "Re: expense" + tag},
		{"en", notice.Received, "a\r\nBcc: x@example.net", "", "Re: a Bcc: x@example.net" + tag},
		{"en", notice.Received, "=?utf-8?q?x?=", "", "Re: = ?utf-8?q?x?=" + tag},
		{"ja", notice.Received, strings.Repeat("経", 5000), "", "Re: " + strings.Repeat("経", maxSubject) + "…" + tag},
		{"en", notice.Approval, "pay", token, "Approval needed: pay" + tokenTag},
		{"en", notice.Help, "Re: Approval needed: pay" + tokenTag, token, "Approval needed: pay" + tokenTag},
		{"ja", notice.Approval, "pay", token, "【承認依頼】pay" + tokenTag},
		{"en", notice.Alert, "pay failed", "", "[mailrun] pay failed" + tag},
		{"en", notice.Message, "報告", "", "報告"},
	} {
		_, h := write(t, writer(t, c.language, nil), of(c.event), notice.Content{Subject: c.subject, Token: c.token, Process: "expense"}, Files{})
		if got := subjectOf(t, h); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestALongThreadKeepsItsFirstAndLatest(t *testing.T) {
	var thread []string
	for i := range 500 {
		thread = append(thread, fmt.Sprintf("<%d@a>", i))
	}
	thread = append(thread, "<x\r\nBcc: y@a>", "<"+strings.Repeat("x", 2000)+">", "bare@a")
	_, h := write(t, writer(t, "en", nil), of(notice.Started), notice.Content{Thread: thread}, Files{})
	if ids := strings.Fields(h.Get("References")); len(ids) != 10 || ids[0] != "<0@a>" || ids[8] != "<499@a>" || h.Get("In-Reply-To") != "<bare@a>" {
		t.Errorf("got %v", h)
	}
}

func TestFilesArriveByteForByte(t *testing.T) {
	files := Files{Attached: []Attachment{
		{"明細 4月.csv", []byte("\x8b\xe0\x8az\n1\r\n")}, {"empty.txt", nil}, {"a;b=c.bin", []byte{0, 255}},
		{strings.Repeat("領", 80) + ".pdf", bytes.Repeat([]byte("x"), 100_000)},
	}}
	raw, _ := write(t, writer(t, "ja", nil), of(notice.Completed), notice.Content{Text: strings.Repeat("long ", 1000)}, files)
	lacks(t, strings.ToLower(string(raw)), "csv; charset")
	read, err := parse.Read(raw, unicode.UTF8)
	must(t, err)
	if len(read.Files) != len(files.Attached) {
		t.Fatalf("%d files arrived", len(read.Files))
	}
	for i, file := range files.Attached {
		data, err := io.ReadAll(read.Files[i].Open())
		must(t, err)
		if name := read.Files[i].Name; !bytes.Equal(data, file.Data) || len(file.Name) < 100 && name != file.Name {
			t.Errorf("%q arrived as %q with %d bytes", file.Name, name, len(data))
		}
	}
}

func TestNoTextAddsAHeaderOrSpoilsALine(t *testing.T) {
	w := writer(t, "en", nil)
	pieces := rapid.SampledFrom([]string{"\r", "\n", "\r\n", " ", "\t", "Bcc: x", "経", "=?", "\xff", "\x00", "<", `"`, strings.Repeat("y", 600)})
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(r, "text"), "")
		c := notice.Content{Subject: text, Text: text, Thread: []string{text}, Process: "pay"}
		event := rapid.SampledFrom(slices.Sorted(maps.Keys(kinds()))).Draw(r, "event")
		if _, h := write(t, w, of(event), c, Files{Attached: []Attachment{{Name: text}}}); h["Bcc"] != nil || h.Get("X-Mailrun-Event") != event {
			r.Fatalf("got %v", h)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	c := notice.Content{Subject: "expense report 17", Thread: []string{"<1@example.com>"}, Process: "expense", Text: "Booked."}
	for _, language := range languages {
		for _, event := range []string{notice.Received, notice.Started, notice.Completed} {
			b.Run(language+"/"+event, func(b *testing.B) {
				w, n, out := writer(b, language, nil), of(event), new(bytes.Buffer)
				b.ReportAllocs()
				for b.Loop() {
					out.Reset()
					must(b, w.Write(b.Context(), out, n, c, Files{}))
				}
				b.ReportMetric(float64(out.Len()), "bytes/mail")
			})
		}
	}
}
