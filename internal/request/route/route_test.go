package route

import (
	"maps"
	"regexp"
	"strings"
	"testing"
)

func router(t testing.TB) *Router {
	t.Helper()
	r, err := NewRouter([]Route{
		{Process: "expense", Phrases: []string{"expense report", "経費精算", "Expense  Report"}},
		{Process: "invoices", Phrases: []string{"run invoices", "form 1"}},
		{Process: "reminders", Phrases: []string{"run invoices reminders"}},
		{Process: "undo", Phrases: []string{"cancel order", "経費精算取消", "質問票集計"}},
		{Process: "closing", Phrases: []string{"3月決算", "[books] close"}},
		{Process: "order", Phrases: []string{"order"}, Pattern: regexp.MustCompile(`^order (?P<id>[a-z]*\d+)(?: for (?P<who>.+))?`)},
		{Process: "payroll", Pattern: regexp.MustCompile(`(?:(?P<month>\d+)月分)?給与計算|cancel pay (?P<id>\d+)`)},
		{Process: "stock", Pattern: regexp.MustCompile(`(?P<site>.+) stock count$`)},
		{Process: "ticket", Pattern: regexp.MustCompile(`\[T-(?P<id>\d+)\] close`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var subjects = map[string][]string{
	"expense": {
		"経費精算", "経費精算 4月分", "経費精算4月分", "経費精算（山田）", "経費精算_山田", "【経費精算】4月分", "【経費精算】山田です", "「経費精算」の件",
		"【至急】経費精算", "至急 経費精算", "★経費精算★", "※至急※経費精算", "【経費精算依頼】4月", "【山田】【経費精算】", "転送：経費精算",
		"経費精算のお願い", "経費精算依頼", "経費精算申請の件", "経費精算の件です", "経費精算をお願いします", "経費精算のご依頼（4月）",
		"4月分経費精算", "４月分の経費精算", "2026年4月度 経費精算", "令和8年4月分　経費精算", "20260401_経費精算", "2026/04 経費精算", "4/1経費精算",
		"今月分経費精算", "経費精算 キャンセル料", "経費精算（返信不要）", "経費精算 停止線工事",
		"expense report - April", "Expense Report: April", "April expense report", "1 Apr 2026 - expense report", "[Expense report] April",
		"expense report - cancelled flight", "expense report no. 12", "expense report - help desk", "expense\u200b report",
		"EXT: expense report", "**SPAM** expense report", "***UNCHECKED*** FW: expense report", "{Spam?} expense report",
		"[EXTERNAL]: Fwd: [EXT] FW: expense report", "EXTERNAL - expense report", "(External) expense report", "⚠️ expense report",
		"WG: expense report", "Fwd[2]: expense report", "URGENT: expense report", "[order] expense report",
	},
	"invoices":  {"RUN  Invoices", "ｒｕｎ　ｉｎｖｏｉｃｅｓ", "[EXTERNAL] run invoices - April", "form 1 April"},
	"reminders": {"run invoices reminders", "[run invoices reminders]"},
	"undo":      {"Cancel order 12", "経費精算取消", "質問票集計 4月"},
	"closing":   {"3月決算", "FW: [books] close"},
	"order":     {"order"},
	"": {
		"", "[]", "Re: run invoices", "[EXTERNAL] RE: run invoices", "FW: Re: run invoices", "Automatic reply: run invoices", "【自動返信】経費精算",
		"question about run invoices", "do not run invoices", "run invoices?", "run invoices - question", "[Question] run invoices",
		"expense report - how do I add a taxi", "expense report status", "expense reports", "form 12", "external expense report",
		"expense report - cancel", "expense report (CANCELLED)", "[cancel] expense report", "run invoices - don’t run", "run invoices: STOP",
		"expense report not needed", "経費精算 取消", "【取消】経費精算", "経費精算は不要", "経費精算 ｷｬﾝｾﾙ", "【経費精算】取り下げます", "経費精算（保留）",
		"経費精算について", "【経費精算】について質問", "経費精算？", "【経費精算】締切のお知らせ", "経費精算書", "経費精算の件数", "経費精算申請者一覧",
		"cancel order 12 - cancel", "order 12 for whom?", "給与計算 取消", "cancel pay 12a3", "Re: Osaka stock count",
		strings.Repeat("[a]", 30) + "経費精算", "経費精算 " + strings.Repeat("x", maxSubject) + "?",
	},
}

func TestSubjects(t *testing.T) {
	r := router(t)
	for want, list := range subjects {
		for _, subject := range list {
			if got, ok := r.Match(subject, ""); got.Process != want || ok != (want != "") {
				t.Errorf("%q: got %q, want %q", subject, got.Process, want)
			}
		}
	}
}

func TestPatternParameters(t *testing.T) {
	r := router(t)
	for subject, want := range map[string]Match{
		"ORDER Ab12": {"order", map[string]string{"id": "Ab12"}},
		"FW: ｏｒｄｅｒ　１２ for Ken Sato":   {"order", map[string]string{"id": "12", "who": "Ken Sato"}},
		"【至急】4月分給与計算":                 {"payroll", map[string]string{"month": "4"}},
		"給与計算":                        {"payroll", nil},
		"Cancel pay 7":                {"payroll", map[string]string{"id": "7"}},
		"FW: [EXT] Osaka stock count": {"stock", map[string]string{"site": "Osaka"}},
		"[EXT] [T-5] close":           {"ticket", map[string]string{"id": "5"}},
	} {
		if got, _ := r.Match(subject, ""); got.Process != want.Process || !maps.Equal(got.Params, want.Params) {
			t.Errorf("%q: got %v, want %v", subject, got, want)
		}
	}
}

func TestBodyNamesTheProcess(t *testing.T) {
	r := router(t)
	for _, c := range []struct{ subject, text, want string }{
		{"お願いします", "処理: invoices", "invoices"},
		{"", "Hi,\r\n　Ｐｒｏｃｅｓｓ ： Expense Report\r\nmonth: 4", "expense"},
		{"FW: Re: your bill", "process = 経費精算\n処理：expense", "expense"},
		{"run invoices", "process: expense", "invoices"},
		{"April", "process: expense\nprocess: invoices", ""},
		{"April", "process: expense\nprocess: unknown", ""},
		{"April", "> process: expense\nthe process: expense", ""},
		{"Is this right?", "process: expense", ""},
		{"経費精算について", "処理: expense", ""},
		{"Re: April", "process: expense", ""},
	} {
		if got, _ := r.Match(c.subject, c.text); got.Process != c.want {
			t.Errorf("%q, %q: got %q, want %q", c.subject, c.text, got.Process, c.want)
		}
	}
}

func TestNewRouterRefuses(t *testing.T) {
	for phrase, want := range map[string]string{"　": "empty", "HELP": "list of processes", "ﾍﾙﾌﾟ": "list of processes", "ＰＡＹ": `both "a" and "b"`} {
		_, err := NewRouter([]Route{{Process: "a", Phrases: []string{"pay"}}, {Process: "b", Phrases: []string{phrase}}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", phrase, err, want)
		}
	}
}

func TestIsReply(t *testing.T) {
	for want, list := range map[bool][]string{
		true:  {"Re: x", "RE : x", "re:", "Re[2]: x", "Re^2: x", "Re2: x", "Ｒｅ：x", "返信: x", "AW: x", "SV: x", "[EXT] Re: FW: x", "EXT: RE: x", "**SPAM** Re: x"},
		false: {"", "FW: Re: x", "Report: x", "Ref: 12", "re x", "x Re: y", "返信不要"},
	} {
		for _, subject := range list {
			if IsReply(subject) != want {
				t.Errorf("%q: want %v", subject, want)
			}
		}
	}
}

func TestIsHelp(t *testing.T) {
	for want, list := range map[bool][]string{
		true:  {"help", " Help. ", "ＨＥＬＰ", "ヘルプ。", "ﾍﾙﾌﾟ", "[EXTERNAL] help", "【ヘルプ】"},
		false: {"", "helpdesk", "help with invoices", "[help] expense report", "Re: help"},
	} {
		for _, subject := range list {
			if IsHelp(subject) != want {
				t.Errorf("%q: want %v", subject, want)
			}
		}
	}
}

func FuzzMatch(f *testing.F) {
	for _, list := range subjects {
		for _, subject := range list {
			f.Add(subject, "処理："+subject)
		}
	}
	r := router(f)
	f.Fuzz(func(t *testing.T, subject, text string) {
		if m, ok := r.Match(subject, text); ok != (m.Process != "") || ok && IsReply(subject) {
			t.Errorf("got %v, %v", m, ok)
		}
		if IsHelp(subject) && IsReply(subject) {
			t.Error("both help and a reply")
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	r := router(b)
	for _, subject := range []string{"expense report 1234", "[EXTERNAL] FW: 【至急】4月分経費精算のお願い"} {
		b.Run(subject, func(b *testing.B) {
			for b.Loop() {
				r.Match(subject, "")
			}
		})
	}
}

func TestASubjectWithAVariationSelector(t *testing.T) {
	router, err := NewRouter([]Route{{Process: "travel", Phrases: []string{"✈\ufe0f travel"}}})
	if err != nil {
		t.Fatal(err)
	}
	if _, found := router.Match("✈\ufe0f travel to Osaka", ""); !found {
		t.Error("a subject does not match itself")
	}
}
