package render

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/reply"
)

const (
	aiko = "aiko@example.com"
	boss = "boss@example.com"
)

var staff = map[string]string{aiko: "山田 愛子", boss: "Tom Baker"}

// To read every notice: go test ./internal/notice/render -run PrintEveryNotice -v.
func TestPrintEveryNotice(t *testing.T) {
	if !testing.Verbose() {
		t.Skip("it only prints, so it needs -v")
	}
	for _, language := range languages {
		w := writer(t, language, nil)
		for _, s := range samples() {
			if s.Notice.Job != "" && s.Content.State == "" && s.Content.Role == "" {
				letter, err := w.Render(t.Context(), s.Notice, s.Content, s.Files)
				must(t, err)
				fmt.Printf("######## %s %s/%s\n%s\n\n%s\n", language, s.Notice.Event, s.Content.Kind, letter.Subject, letter.Text)
			}
		}
	}
}

func TestEachReaderHasTheirLanguageAndName(t *testing.T) {
	c := notice.Content{Subject: "pay", Token: token, From: aiko, People: staff, Process: "pay", Expires: time.Date(2026, 4, 6, 0, 0, 0, 0, time.UTC)}
	c.Language, c.Name, c.Title = "en", "Tom Baker", "Purchase"
	letter := render(t, writer(t, "ja", nil), notice.Approval, c)
	has(t, letter.Subject, "Approval needed: pay")
	has(t, letter.Text, "Hello Tom Baker,", "from 山田 愛子 is", "Requester: 山田 愛子 (aiko@example.com)", "Process: Purchase", "Mon 6 Apr")
	has(t, letter.HTML, `lang="en"`, "body=approve")

	c.Language, c.Title = "ja", "購買申請"
	letter = render(t, writer(t, "en", nil), notice.Approval, c)
	has(t, letter.Subject, "【承認依頼】pay")
	has(t, letter.Text, "Tom Baker 様\n", "山田 愛子 様からの依頼", "処理名: 購買申請", "4月6日")
}

func TestAJapaneseNoticeHoldsNoEnglish(t *testing.T) {
	w := writer(t, "ja", nil)
	word := regexp.MustCompile(`[A-Za-z]{3,}`)
	given := fmt.Sprintf("%+v %+v %+v robot xlsx", fullSample(), fullSample().Content.First, fullSample().Content.Batch)
	for _, s := range samples() {
		if s.Notice.Event == notice.Alert { // it has commands
			continue
		}
		letter, err := w.Render(t.Context(), s.Notice, s.Content, s.Files)
		must(t, err)
		for _, english := range word.FindAllString(letter.Text, -1) {
			if !strings.Contains(given, english) {
				t.Fatalf("%q is in:\n%s", english, letter.Text)
			}
		}
	}
}

func TestARepliedNoticeIsFoundWithItsToken(t *testing.T) {
	cases := []struct {
		event    string
		waitsFor queue.Wait
		subject  string
		buttons  []reply.Word
	}{
		{notice.Task, queue.ForTask, "Task: pay", []reply.Word{reply.Done}},
		{notice.Question, queue.ForApproval, "Re: pay", nil},
		{notice.Answer, queue.ForApproval, "Approval needed: pay", []reply.Word{reply.Approve, reply.Reject}},
		{notice.Answer, queue.ForTask, "Task: pay", []reply.Word{reply.Done}},
		{notice.Withdrawn, queue.ForTask, "No longer needed: pay", nil},
	}
	for _, c := range cases {
		for _, language := range languages {
			content := notice.Content{Subject: "pay", Token: token, WaitsFor: c.waitsFor, Form: []notice.Param{{Name: "asset"}}}
			letter := render(t, writer(t, language, nil), c.event, content)
			if language == "en" && !strings.HasPrefix(letter.Subject, c.subject) {
				t.Errorf("%s has the subject %q", c.event, letter.Subject)
			}
			want := notice.Ref{Job: job, Token: token}
			if found, _ := notice.Find("Re: "+letter.Subject, nil); found != want {
				t.Errorf("a reply to %q finds %+v", letter.Subject, found)
			}
			if diff := cmp.Diff(c.buttons, buttonWords(t, letter, want)); diff != "" {
				t.Errorf("%s in %s: %s", c.event, language, diff)
			}
		}
	}
}

// buttonWords returns what the robot reads in the reply that each button writes.
func buttonWords(t *testing.T, letter Letter, want notice.Ref) (words []reply.Word) {
	t.Helper()
	for _, link := range regexp.MustCompile(`href="([^"]*)"`).FindAllStringSubmatch(letter.HTML, -1) {
		parsed, err := url.Parse(html.UnescapeString(link[1]))
		must(t, err)
		if found, _ := notice.Find(parsed.Query().Get("subject"), nil); found != want {
			t.Errorf("the link %s leads to %+v", link[1], found)
		}
		words = append(words, reply.Read(parsed.Query().Get("body"), reply.Known{}).Word)
	}
	return words
}

func TestARepeatNamesTheFirstAndOffersToRun(t *testing.T) {
	for _, language := range languages {
		for _, kind := range []string{notice.Twin, notice.Duplicate} {
			first := &notice.First{Job: "91d0c4be27a35f6688cc", Subject: "Tokyo rent"}
			letter := render(t, writer(t, language, nil), notice.Rejected, notice.Content{Kind: kind, Subject: "Osaka rent", First: first})
			has(t, letter.Text, first.Job, first.Subject, job, "Osaka rent")
			if diff := cmp.Diff([]reply.Word{reply.RunAnyway}, buttonWords(t, letter, notice.Ref{Job: job})); diff != "" {
				t.Error(diff)
			}
		}
	}
}

func TestWhatAConversationSays(t *testing.T) {
	rows := func(completed, rejected, repeats, resent int) notice.Content {
		return notice.Content{State: queue.Completed, Batch: &notice.Batch{Repeats: repeats, Resent: resent, Rows: &queue.Rows{Completed: completed, Rejected: rejected}}}
	}
	cases := []struct {
		event  string
		c      notice.Content
		en, ja string
	}{
		{notice.Started, notice.Content{Ahead: []notice.Ahead{{Title: "x", WaitsFor: queue.ForApproval, People: []string{boss}}}}, "Approval by Tom Baker", "Tom Baker 様の承認"},
		{notice.Started, notice.Content{WaitsFor: queue.ForTask, Approvers: []string{boss}}, "to be done by Tom Baker", "Tom Baker 様の作業"},
		{notice.Completed, notice.Content{Results: []notice.Result{{Step: "x", By: boss, For: aiko}}}, "Tom Baker on behalf of 山田 愛子", "山田 愛子 様の代理"},
		{notice.Completed, notice.Content{Results: []notice.Result{{Step: "x", By: boss, Comment: "the second"}}}, "| the second", "| the second"},
		{notice.Completed, notice.Content{From: aiko, Role: notice.Reporter}, "The request from 山田 愛子", "山田 愛子 様からの依頼"},
		{notice.Completed, rows(0, 2, 0, 0), "No row could be", "処理できた行はありません"},
		{notice.Completed, rows(1, 1, 0, 1), "Completed\n", "処理が完了しました\n"},
		{notice.Completed, rows(1, 1, 1, 0), `reply "run anyway"`, "「再実行」"},
		{notice.Approval, notice.Content{Batch: &notice.Batch{Totals: []notice.Param{{Name: "yen", Value: "130"}}}}, "Total of yen: 130", "yenの合計: 130"},
		{notice.Help, notice.Content{Kind: notice.ForApprover, Said: "Pay half only."}, "| Pay half only.", "| Pay half only."},
		{notice.Help, notice.Content{Kind: notice.Resend, Subject: "orders"}, `subject "orders"`, "件名「orders」"},
		{notice.Task, notice.Content{Form: []notice.Param{{Name: "asset"}}}, "\ndone\nasset: \n", "\n完了\nasset: \n"},
	}
	en, ja := writer(t, "en", nil), writer(t, "ja", nil)
	for _, c := range cases {
		c.c.People = staff
		has(t, render(t, en, c.event, c.c).Text, c.en)
		has(t, render(t, ja, c.event, c.c).Text, c.ja)
	}
}

func TestSomeoneOnCcIsOnlyOfferedTheStatus(t *testing.T) {
	for _, event := range []string{notice.Completed, notice.Rejected, notice.Failed, notice.Cancelled, notice.Status} {
		c := fullSample().Content
		c.Role, c.Kind, c.State, c.Offers = notice.Copied, notice.Invalid, queue.Failed, nil
		lacks(t, render(t, writer(t, "en", nil), event, c).Text, "Your request", `"cancel"`, "run anyway", "new mail", "How to correct")
	}
}

// testdata/released is the first release's whole folder, as a user who copied it to change a word has it.
func TestTheReleasedTemplatesKeepRendering(t *testing.T) {
	for _, language := range languages {
		s := writer(t, language, nil).s
		s.Templates = "testdata/released"
		w, err := New(s)
		must(t, err)
		must(t, w.Check())
		for _, sample := range samples() {
			letter, err := w.Render(t.Context(), sample.Notice, sample.Content, sample.Files)
			must(t, err)
			lacks(t, letter.Text+letter.HTML, "<no value>", "ZgotmplZ", "&amp;amp;", "&lt;br", "&lt;!")
			has(t, letter.HTML, `<!--[if mso]><table width="620" align="center"><tr><td><![endif]-->`)
		}
		if language == "en" {
			has(t, render(t, w, notice.Received, notice.Content{}).Text, "You will hear again when work starts")
			has(t, render(t, w, notice.Task, notice.Content{Instructions: "Hand it over."}).Text, "Hand it over.")
			has(t, render(t, w, notice.Help, notice.Content{Kind: notice.ForAssignee}).Text, "Your task is still open")
			has(t, render(t, w, notice.Rejected, notice.Content{Kind: notice.Duplicate}).Text, "run anyway")
			approval := render(t, w, notice.Approval, notice.Content{Subject: "a & b", Token: token})
			if diff := cmp.Diff([]reply.Word{reply.Approve, reply.Reject}, buttonWords(t, approval, notice.Ref{Job: job, Token: token})); diff != "" {
				t.Error(diff)
			}
		}
	}
}
