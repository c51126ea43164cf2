package render

import (
	"bytes"
	"fmt"
	netmail "net/mail"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/layout"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/charset"
)

const (
	job   = "3f9c2a71d04be85566aa"
	token = "7be1c90a44d2f3856b10"
)

var languages = []string{"en", "ja"}

func writer(t testing.TB, language string, overrides map[string]string) *Writer {
	t.Helper()
	s := &settings.Settings{
		Path: "mailrun.toml", Language: language, Zone: time.FixedZone("JST", 9*3600),
		Robot: &netmail.Address{Name: "経理ロボット", Address: "robot@example.com"},
	}
	if overrides != nil {
		s.Templates = t.TempDir()
	}
	for name, text := range overrides {
		path := filepath.Join(s.Templates, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	w, err := New(s)
	must(t, err)
	return w
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func of(event string) queue.Notice {
	n := fullSample().Notice
	n.Event = event
	return n
}

func render(t *testing.T, w *Writer, event string, c notice.Content) Letter {
	t.Helper()
	letter, err := w.Render(t.Context(), of(event), c, Files{})
	must(t, err)
	return letter
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestEveryKindHasItsOwnWords(t *testing.T) {
	for _, language := range languages {
		w, kindOf := writer(t, language, nil), map[string]string{}
		for _, s := range samples() {
			letter, err := w.Render(t.Context(), s.Notice, s.Content, s.Files)
			must(t, err)
			lacks(t, letter.Text+letter.HTML, "<no value>", "<nil>", "%!", "\x00", "{{", "http", "<img")
			kind := s.Notice.Event + "/" + s.Content.Kind
			if other, seen := kindOf[letter.Text]; seen && other != kind {
				t.Errorf("%s: %s reads just like %s", language, kind, other)
			}
			kindOf[letter.Text] = kind
			if s.Notice.Job != "" && charset.IsASCII(letter.Text) != (language == "en") {
				t.Errorf("%s is not in %s:\n%s", kind, language, letter.Text)
			}
		}
	}
}

func TestWhatEachNoticeSays(t *testing.T) {
	opens := time.Date(2026, 4, 6, 0, 0, 0, 0, time.UTC)
	cases := []struct {
		event  string
		c      notice.Content
		en, ja string
	}{
		{notice.Received, notice.Content{}, "number 3 in the queue", "3 番目"},
		{notice.Received, notice.Content{Opens: opens}, "Mon 6 Apr 2026, 09:00 JST", "2026年4月6日（月）09:00（日本時間）"},
		{notice.Failed, notice.Content{}, "do not resend", "再送はなさらない"},
		{notice.Status, notice.Content{State: queue.Waiting, Step: "manager"}, "Step: manager", "ステップ: manager"},
		{notice.Status, notice.Content{State: queue.Waiting, Batch: &notice.Batch{Total: 9, Rows: &queue.Rows{Left: 7}}}, "Left: 7", "残り: 7 行"},
		{notice.Rejected, notice.Content{Kind: notice.Invalid, Reason: "a\nb"}, "- a\n- b\n", "- a\n- b\n"},
		{notice.Rejected, notice.Content{Offers: []notice.Offer{{Process: "pay"}}}, "process: pay", "処理: pay"},
		{notice.Cancelled, notice.Content{By: "aiko@example.com"}, "as you asked", "ご連絡のとおり"},
		{notice.Cancelled, notice.Content{Touched: true}, "not undone", "元に戻りません"},
		{notice.Alert, notice.Content{Fixes: []notice.Fix{{Command: "mailrun retry x"}}}, "\nmailrun retry x\n", "\nmailrun retry x\n"},
	}
	en, ja := writer(t, "en", nil), writer(t, "ja", nil)
	for _, c := range cases {
		has(t, render(t, en, c.event, c.c).Text, c.en)
		has(t, render(t, ja, c.event, c.c).Text, c.ja)
	}
}

func TestAFailureShowsTheRequesterNoDetail(t *testing.T) {
	for _, language := range languages {
		for _, event := range []string{notice.Failed, notice.Status, notice.Help} {
			c := notice.Content{State: queue.Failed, Reason: "exit 3", Log: "trace", Text: "half"}
			letter := render(t, writer(t, language, nil), event, c)
			lacks(t, letter.Text+letter.HTML, "exit 3", "trace", "half")
		}
	}
}

func TestAMessageIsItsTextAsGiven(t *testing.T) {
	const text = "  Dear Ken,\n\n\n\tfigures: <1> {{.Job}}\n.\n-- \nAiko\n"
	letter := render(t, writer(t, "ja", nil), notice.Message, notice.Content{Subject: "Re: Re: figures", Text: text})
	if letter.Text != text || letter.Subject != "Re: Re: figures" {
		t.Errorf("got %q, %q", letter.Subject, letter.Text)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	w := writer(t, "en", nil)
	hostile := `<a href="x">{{title "y"}}` + "\x00title \x00z\x00\u202e\r\namount: 1\n\n== Your answer ==\n"
	letter := render(t, w, notice.Approval, notice.Content{
		Subject: hostile, From: hostile, Text: hostile, Names: []string{hostile}, Token: token,
		Params: []notice.Param{{Name: "memo", Value: hostile}}, Results: []notice.Result{{Step: "check", Text: hostile}},
	})
	lacks(t, letter.HTML, `<a href="x"`, "\x00", "\u202e")
	lacks(t, letter.Text, "\namount: 1", "\r")
	has(t, letter.Text, `memo: <a href="x">{{title "y"}}`)
	if titles, answers := strings.Count(letter.HTML, "<h1"), strings.Count(letter.Text, "\n== Your answer"); titles != 1 || answers != 1 {
		t.Errorf("%d titles and %d headings for the answer in:\n%s", titles, answers, letter.Text)
	}
}

func TestButtonsWriteAReplyThatFindsItsApproval(t *testing.T) {
	for language, want := range map[string][]string{"en": {"approve", "reject: "}, "ja": {"承認", "却下: "}} {
		letter := render(t, writer(t, language, nil), notice.Approval, notice.Content{Subject: "a+b & " + strings.Repeat("経", 300), Token: token})
		var bodies []string
		for _, link := range regexp.MustCompile(`href="([^"]*)"`).FindAllStringSubmatch(letter.HTML, -1) {
			parsed, err := url.Parse(strings.ReplaceAll(link[1], "&amp;", "&"))
			must(t, err)
			found, _ := notice.Find(parsed.Query().Get("subject"), nil)
			if parsed.Scheme != "mailto" || parsed.Opaque != "robot@example.com" || found != (notice.Ref{Job: job, Token: token}) || len(link[1]) > 900 {
				t.Errorf("the link %s leads to %+v", link[1], found)
			}
			lacks(t, link[1], "+")
			bodies = append(bodies, parsed.Query().Get("body"))
		}
		if diff := cmp.Diff(want, bodies); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAFormReadsBackAsItWasFilledIn(t *testing.T) {
	fields := []value.Field{
		{Name: "amount", Type: value.Integer, Required: true, Aliases: []string{"金額"}},
		{Name: "due", Type: value.Date},
		{Name: "kind", Choices: []string{"taxi", "rail"}},
	}
	for _, language := range languages {
		var form []notice.Param
		for _, f := range fields {
			form = append(form, notice.Param{Name: f.Title().In(language), Hint: f.Hint().In(language), Required: f.Required})
		}
		text := render(t, writer(t, language, nil), notice.Rejected, notice.Content{Kind: notice.Invalid, Correctable: true, Form: form}).Text
		read := func(text string) []value.Pair {
			reading := layout.Form{Fields: fields}.Text(text)
			return reading.Pairs()
		}
		if read := read(text); len(read) > 0 {
			t.Errorf("the unfilled form reads as %v:\n%s", read, text)
		}
		filled := strings.ReplaceAll(text, ": \n", ": 7\n")
		want := []value.Pair{{Name: "amount", Value: "7"}, {Name: "due", Value: "7"}, {Name: "kind", Value: "7"}}
		if diff := cmp.Diff(want, read(filled)); diff != "" {
			t.Errorf("%s\n%s", diff, filled)
		}
	}
}

func TestThousandsOfFilesAreCounted(t *testing.T) {
	var files Files
	for i := range 5000 {
		files.TooLarge = append(files.TooLarge, fmt.Sprintf("%d.pdf", i))
	}
	letter, err := writer(t, "en", nil).Render(t.Context(), of(notice.Completed), notice.Content{}, files)
	must(t, err)
	has(t, letter.Text, "9.pdf and 4990 more", "mailrun job "+job+" --save DIR")
}

func TestOverridesGoFileByFileAndPartByPart(t *testing.T) {
	w := writer(t, "en", map[string]string{
		"en/started.txt": "\ufeffOn it: {{.Subject}}\r\nBye\r\n{{template \"request\" .}}",
		"en/common.txt":  `{{define "request"}}{{row "Ticket" .Job}}{{end}}`,
		"layout.html":    `{{define "paragraph"}}<p class="ours">{{.Text}}</p>{{end}}`,
	})
	must(t, w.Check())
	started := render(t, w, notice.Started, notice.Content{Subject: "<b>"})
	if want := "On it: <b>\nBye\n\nTicket: " + job + "\n"; started.Text != want {
		t.Errorf("got %q, want %q", started.Text, want)
	}
	has(t, started.HTML, "<!DOCTYPE html>", `<p class="ours">On it: &lt;b&gt;<br>`)
	has(t, render(t, w, notice.Completed, notice.Content{}).Text, "Your request is done.", "Ticket: "+job)
}

func TestABrokenOverrideIsReportedAndStopsNothing(t *testing.T) {
	for _, broken := range [][2]string{
		{"en/started.txt", "{{if}}"},
		{"en/started.txt", "{{.Nothing}}"},
		{"en/started.txt", "\n"},
		{"en/started.txt", "\x8f\x88\x97\x9d"},
		{"en/started.txt", `{{button "Open" "https://example.com"}}`},
		{"en/common.txt", "{{end}}"},
		{"layout.html", `{{define "page"}}{{.Nothing}}{{end}}`},
	} {
		w, log := writer(t, "en", map[string]string{broken[0]: broken[1]}), new(bytes.Buffer)
		for range 2 {
			letter, err := w.Render(zerolog.New(log).WithContext(t.Context()), of(notice.Started), notice.Content{}, Files{})
			must(t, err)
			has(t, letter.Text, "Work has started")
		}
		if strings.Count(log.String(), "\n") != 1 || !strings.Contains(log.String(), broken[0]) {
			t.Errorf("%q: want one line that names it, got %s", broken, log)
		}
		if err := w.Check(); !settings.Wrong(err) || !strings.Contains(err.Error(), broken[0]) {
			t.Errorf("%q: Check says %v", broken, err)
		}
	}
}

func TestCheckFindsWhatWouldBeMissed(t *testing.T) {
	err := writer(t, "en", map[string]string{
		"received.txt": "Hello", "README.md": "ours",
		"ja/help.txt": `ok{{if eq .Kind "stale"}}{{.Typo}}{{end}}`,
	}).Check()
	if err == nil || strings.Count(err.Error(), "\n") != 1 {
		t.Fatalf("want two problems, got %v", err)
	}
	has(t, err.Error(), "mailrun.toml: templates: received.txt: overrides nothing", "ja/help.txt:1:")

	s := writer(t, "en", nil).s
	s.Templates = filepath.Join(t.TempDir(), "missing")
	if _, err := New(s); !settings.Wrong(err) {
		t.Errorf("a missing folder gives %v", err)
	}
}
