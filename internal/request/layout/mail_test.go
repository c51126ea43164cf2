package layout

import (
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/mail/parse"
)

func readRequest(t testing.TB, subject, part string) Reading {
	t.Helper()
	mail, err := parse.Read([]byte("From: Aiko Sato <aiko@example.com>\nSubject: "+subject+"\n"+part), nil)
	if err != nil {
		t.Fatal(err)
	}
	return invoiceForm().Request(mail, func(subject string) bool { return subject == "run invoices" })
}

func plain(text string) string { return "Content-Type: text/plain; charset=utf-8\n\n" + text }
func html(text string) string  { return "Content-Type: text/html; charset=utf-8\n\n" + text }

func forwarded(subject, text string) string {
	return "\n\n---------- Forwarded message ---------\nFrom: Ken <ken@example.com>\nDate: Wed, 1 Apr 2026 at 09:00\nSubject: " + subject +
		"\nTo: <aiko@example.com>\nCc: <mori@example.com>\n\n" + text
}

func withMails(own string, texts ...string) string {
	mail := "Content-Type: multipart/mixed; boundary=b\n\n--b\n" + plain(own)
	for _, text := range texts {
		mail += "\n--b\nContent-Type: message/rfc822\n\nFrom: ken@example.com\nSubject: x\n" + plain(text)
	}
	return mail + "\n--b--\n"
}

func TestEarlierMails(t *testing.T) {
	const (
		values  = "month: 2026-04\nyen: 5000"
		history = "\n\nOn Wed, 1 Apr 2026 at 09:00, Ken <ken@example.com> wrote:\n> yen: 70\n"
		outlook = "\n\nFrom: Ken <ken@example.com>\nSent: Wednesday, April 1, 2026 9:00 AM\nTo: Aiko\nCc: mori@example.com\nSubject: x\n\n"
	)
	for name, c := range map[string]struct{ subject, part, want string }{
		"inline":                        {"Fwd: x", plain("Please see to it." + forwarded("x", values)), both},
		"with its prefix taken off":     {"x", plain(forwarded("x", values)), both},
		"by Outlook":                    {"FW: x", plain("Please see to it." + outlook + values), both},
		"attached":                      {"x", withMails("See the attached mail.", values), both},
		"twice":                         {"Fwd: Fwd: x", plain(forwarded("Fwd: x", "FYI"+forwarded("x", values))), both},
		"with its own history":          {"Fwd: x", plain(forwarded("x", values+history)), both},
		"own values win":                {"Fwd: x", plain("month: 5" + forwarded("old", values)), "month=5"},
		"a request, changed in full":    {"Fwd: x", plain("month: 5\nyen: 6" + forwarded("run invoices", values)), "month=5 yen=6"},
		"a request, changed in part":    {"Fwd: x", plain("month: 5" + forwarded("run invoices", values)), "month=5 yen?"},
		"a change in a sentence":        {"Fwd: x", plain("Make it 6000 yen, please." + forwarded("x", values)), "month=2026-04 yen?"},
		"two requests":                  {"x", withMails("", "month: 4", "yen: 5"), "month? yen?"},
		"one of two has values":         {"x", withMails("", "Thanks!", values), both},
		"unreadable":                    {"x", withMails("", "month: \xff"), "?"},
		"history":                       {"x", plain("month: 4" + history), "month=4"},
		"only history":                  {"x", plain("Again, please." + history), "yen?"},
		"only history, in a reply":      {"Re: x", plain("Here it is." + history), ""},
		"only the forward's history":    {"Fwd: x", plain(forwarded("Re: x", "Fine by me."+history)), "yen?"},
		"no values anywhere":            {"Fwd: x", plain("FYI" + forwarded("x", "The invoices are attached.")), ""},
		"a postscript":                  {"x", plain("month: 4\n-- \nAiko\n\nP.S. yen: 5000"), "month=4 yen?"},
		"details that look like a card": {"x", plain("登録をお願いします。\n\n＜対象者＞\n支店　大阪\n電話　06-5550-0100"), "branch?"},
		"a signature with a branch":     {"x", plain("Please run it.\n-- \nAiko\nbranch: Tokyo\nNote: I work mornings."), ""},
	} {
		if got := outcome(invoiceForm(), readRequest(t, c.subject, c.part)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func htmlTable(rows ...string) string {
	table := "<table>"
	for _, row := range rows {
		table += "<tr><td><p>" + strings.ReplaceAll(row, "|", "</p></td><td><p>") + "</p></td></tr>"
	}
	return table + "</table>"
}

func TestHTMLTables(t *testing.T) {
	for page, want := range map[string]string{
		htmlTable("month|2026-04", "yen|5000"):                                                                    both,
		htmlTable("Month:|2026-04", "yen|:|5000"):                                                                 both,
		htmlTable("month|yen", "2026-04|5,000") + "<p>Thanks</p>":                                                 both,
		htmlTable("month|note|yen", "2026-04|&nbsp;|5,000"):                                                       both,
		htmlTable("month|yen", "|5000"):                                                                           "yen=5000",
		htmlTable("month|yen", "2026-04|"):                                                                        "month=2026-04",
		htmlTable("month|", "yen|5000") + "Aiko":                                                                  "yen=5000",
		htmlTable("yen|5000", "branch|") + "Ken knows":                                                            "yen=5000",
		htmlTable("Item|Value|Hint", "month|2026-04|year and month", "yen|5000|"):                                 both,
		htmlTable("Item|Value|Hint", "month||2026-01", "yen|5000|"):                                               "yen=5000",
		htmlTable("対象月<br>Month|金額<br>Amount", "2026-04|5000"):                                                    both,
		htmlTable("対象月<br>(Month)|2026-04", "金額<br>（税込）|5000"):                                                    both,
		htmlTable("month|Total yen", "2026-04|5000"):                                                              "month=2026-04 yen?",
		htmlTable("Total yen|team", "5000|Sales"):                                                                 "yen?",
		htmlTable("team|Sales", "month: 2026-04|year and month"):                                                  "month=2026-04",
		htmlTable("month: 2026-04|year and month"):                                                                "month=2026-04",
		htmlTable("month|2026-04<br>(year and month)", "yen|5<br>600"):                                            "month=2026-04 yen!",
		htmlTable("金額<br>（千円）|5"):                                                                                 "yen?",
		htmlTable("note|Pay these.<br>Ken knows.", "yen|5000"):                                                    "note=Pay these. Ken knows. yen=5000",
		htmlTable("note|yen", "Pay these<br>today|5000"):                                                          "note=Pay these today yen=5000",
		htmlTable("note|yen", "Re: taxi|5000"):                                                                    "note=Re: taxi yen=5000",
		htmlTable("month: 2026-04|yen: 5000"):                                                                     both,
		htmlTable("|month: 2026-04<br>yen: 5000|"):                                                                both,
		htmlTable("Request|month: 2026-04<br>yen: 5000"):                                                          both,
		htmlTable(htmlTable("month|yen", "2026-04|5000")):                                                         both,
		"<table><tr><td rowspan=2>Osaka<td>month<td>yen<td>floor<tr><td>2026-04<td>5000<td>3</table>":             both,
		"<table><tr><td>team<td>unit<td>month<td>yen<td>floor<tr><td colspan=2>A<td>2026-04<td>5000<td>3</table>": both,
		htmlTable("month|2026-04", "yen|¥|5,000"):                                                                 both,
		"<dl><dt>Month<dd>2026-04<dt>Yen<dd>5000</dl>":                                                            both,
		"<h3>Month</h3><p>2026-04</p><h3>Yen</h3><p>5000</p>":                                                     both,
	} {
		if got := outcome(invoiceForm(), readRequest(t, "x", html(page))); got != want {
			t.Errorf("%s\n got %q\nwant %q", page, got, want)
		}
		quoted := `<div class="gmail_quote"><div class="gmail_attr">` + strings.ReplaceAll(forwarded("x", ""), "\n", "<br>") + "</div>" + page + "</div>"
		if got := outcome(invoiceForm(), readRequest(t, "Fwd: x", html(quoted))); got != want {
			t.Errorf("forwarded: %s\n got %q\nwant %q", page, got, want)
		}
	}
}

func BenchmarkText(b *testing.B) {
	for name, text := range map[string]string{
		"short":       "Hi,\n\nmonth: 2026-04\nyen: 5,000\n\nThanks,\nAiko",
		"long prose":  strings.Repeat(strings.Join(prose(), "\n")+"\n", 250),
		"long table":  "month\tyen\n" + strings.Repeat("2026-04\t5000\n", 9900),
		"all labels":  strings.Repeat("month\n", 9900),
		"all values":  strings.Repeat("yen: 5000\n", 9900),
		"full lines":  strings.Repeat(strings.Repeat("note: a month: ", 130)+"\n", 250),
		"all columns": strings.Repeat(strings.Repeat("yen\t", 12)+"\n", 9900),
		"one line":    strings.Repeat("the month yen ", 35_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				invoiceForm().Text(text)
			}
		})
	}
}
