package layout

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/request/value"
)

func invoiceForm() Form {
	return Form{Sender: "Aiko Sato", Address: "aiko@example.com", Fields: []value.Field{
		{Name: "month", Aliases: []string{"対象月"}},
		{Name: "note", Aliases: []string{"備考"}},
		{Name: "yen", Aliases: []string{"金額", "amount"}, Type: value.Integer},
		{Name: "rate", Type: value.Number},
		{Name: "due", Aliases: []string{"due date", "期日"}, Type: value.Date},
		{Name: "urgent", Aliases: []string{"至急"}, Type: value.Boolean},
		{Name: "cc", Type: value.Email},
		{Name: "branch", Aliases: []string{"支店"}},
		{Name: "kind", Choices: []string{"taxi", "rail"}},
	}}
}

// outcome spells what a reading comes to, in the order of the names: "month=4", or "month?" for a question, or
// "month!" for a value that is refused.
func outcome(form Form, reading Reading) string {
	result := value.Resolve(form.Fields, nil, reading.Pairs(), form.Locale)
	parts := map[string]string{}
	if len(reading.Problems) > 0 {
		parts[""] = "?"
	}
	for name, v := range result.Values {
		parts[name] = name + "=" + v
	}
	for name := range result.Wrong {
		parts[name] = name + "!"
	}
	for _, question := range reading.Questions {
		parts[question.Name] = question.Name + "?"
	}
	return strings.Join(slices.Sorted(maps.Values(parts)), " ")
}

func check(t *testing.T, cases map[string]string) {
	t.Helper()
	form := invoiceForm()
	for text, want := range cases {
		if got := outcome(form, form.Text(text)); got != want {
			t.Errorf("%q\n got %q\nwant %q", text, got, want)
		}
	}
}

const both = "month=2026-04 yen=5000"

func TestNameAndValue(t *testing.T) {
	check(t, map[string]string{
		"month: 2026-04\nyen: 5,000":                        both,
		"month:\t2026-04\nyen:\t\t5,000":                    both,
		"■対象月：2026-04\n【金額】５，０００円":                          both,
		"*Month:* 2026-04\n- yen = 5000":                    both,
		"対象月 / Month: 2026-04\n【必須】金額：5000":                 both,
		"month: 2026-04\n\nThanks,\nAiko\n\nP.S. yen: 5000": both,
		"Urgent? : yes":                          "urgent=true",
		"month: https://example.com/a?b=c&yen=5": "month=https://example.com/a?b=c&yen=5",
		"note: a | b":                            "note=a | b",
		"note: a\tb":                             "note=a\tb",
		"Done. yen: 5000":                        "yen=5000",
		"完了しました。金額：5000":                         "yen=5000",
		"month: 4\nmonth: 5":                     "month!",
		"yen: about five":                        "yen!",
		"due: -\nrate: n/a\nurgent: なし":          "urgent=false",
	})
}

func TestRemarkOnALabel(t *testing.T) {
	check(t, map[string]string{
		"Yen incl. tax: 5,000":               "yen=5000",
		"税込金額：5000":                          "yen=5000",
		"対象月（2026-04）":                       "month?",
		"Yen (incl. tax): 5,000":             "yen=5000",
		"金額（税込）：5,000":                       "yen=5000",
		"金額(税込・円): 5000":                     "yen=5000",
		"金額※税抜：5000":                         "yen=5000",
		"金額（例：3000）：5000":                    "yen=5000",
		"【金額】（税込）5000":                       "yen=5000",
		"【金額（円）】5000":                        "yen=5000",
		"Amount [JPY]: 5000":                 "yen=5000",
		"Month (YYYY-MM): 2026-04":           "month=2026-04",
		"Due date (if any): 2026-04-01":      "due=2026-04-01",
		"金額（千円）: 5":                          "yen?",
		"【金額】（万円）5":                          "yen?",
		"Amount (USD): 50":                   "yen?",
		"Amount (in thousands): 5":           "yen?",
		"Month (previous): 2026-03":          "month?",
		"yen: 5000\nAmount (last month): 70": "yen=5000",
		"金額（税抜）：5000\n金額（税込）：5500":           "yen!",
	})
}

func TestValueBelow(t *testing.T) {
	check(t, map[string]string{
		"Month:\n\nQ2\n\nbranch:\n\nOsaka\n\nThanks":             "branch=Osaka month=Q2",
		"対象月 / Month\n2026-04":                                   "month=2026-04",
		"note:\nSent from my phone":                              "",
		"Month:\n2026-04\n\nYen:\n5,000\n\nThanks":               both,
		"■対象月\n2026-04\n■金額\n　5,000円":                            both,
		"【対象月】\n2026-04\n\n【金額（税込）】\n5000":                       both,
		"Month\n\n2026-04\n\nYen\n\n5000":                        both,
		"Month\n-----\n2026-04\nYen:\n(digits only)\n5000":       both,
		"branch:\nOsaka":                                         "branch=Osaka",
		"branch:\n\nOsaka\n\n\n\nyen:\n\n5":                      "branch=Osaka yen=5",
		"note:\nPay by Friday.\nAsk Ken first.\n\nThanks":        "note=Pay by Friday.\nAsk Ken first.",
		"month:\nyen: 5000":                                      "yen=5000",
		"month:\nyen:\n5000":                                     "yen=5000",
		"month:\ncost centre: 12":                                "",
		"note:\nThanks,\nAiko":                                   "",
		"note:\n\nAiko":                                          "",
		"備考：\n\n以上、よろしくお願いいたします。":                                "",
		"due:\nPlease run it when you can.":                      "",
		"month:\nPlease run it when you can.":                    "month?",
		"note:\n\nPlease run it when you can.":                   "note?",
		"yen:\nfive":                                             "yen!",
		"yen:\n5000\n6000":                                       "yen?",
		"month\n\nyen\n\n2026-04\n\n5,000":                       "month? yen?",
		"URGENT\n\nmonth: 4":                                     "month=4 urgent?",
		"month: 4\nyen:\n\nThis is for the 3 invoices of Osaka.": "month=4 yen?",
	})
}

func TestNoColon(t *testing.T) {
	check(t, map[string]string{
		"＜対象月＞2026-04\n《金額》5000":    "month=2026-04 yen=5000",
		"対 象 月　2026-04\n金　　額　5000円": "month=2026-04 yen=5000",
		"金額￥5,000":                           "yen=5000",
		"month\t2026-04\nyen\t5000":          both,
		"対象月　2026-04\n金額　5,000円":             both,
		"month 2026-04\nyen 5000":            both,
		"Month - 2026-04\nAmount → 5000":     both,
		"・対象月 2026-04\n・金額5000円":             both,
		"month    2026-04\n金額（税込） 5000":      both,
		"month April":                        "month=April",
		"支店　大阪":                              "branch=大阪",
		"kind taxi":                          "kind=taxi",
		"yen -5":                             "yen=-5",
		"Branch Osaka":                       "branch?",
		"金額　五千円":                             "yen?",
		"The amount is 5,000.":               "yen=5000",
		"金額は5,000円です。":                       "yen=5000",
		"☑ urgent":                           "urgent=true",
		"[ ] urgent":                         "urgent=false",
		"month: 4\nyen 5000\ndue 2026-04-01": "due=2026-04-01 month=4 yen=5000",
	})
}

func TestSeveralOnALine(t *testing.T) {
	check(t, map[string]string{
		"month: 2026-04 and yen: 5000":           "month=2026-04 yen=5000",
		"Month: 2026-04. Yen: 5000.":             "month=2026-04 yen=5000",
		"month: 2026-04 (yen: 5000)":             "month? yen?",
		"対象月：4月金額：5000":                          "month? yen?",
		"month: 2026-04, yen 5000":               "month? yen?",
		"month: 2026-04, yen: 5000":              both,
		"month: 2026-04 yen: 5,000":              both,
		"month=2026-04;yen=5000":                 both,
		"yen: 5,000 / month: 2026-04":            both,
		"month: 2026-04 | yen: 5000":             both,
		"month: 2026-04\tyen: 5000":              both,
		"month:\t2026-04\tyen:\t5000":            both,
		"対象月：2026-04　金額（税込）：5000円":               both,
		"対象月：2026-04、金額：5000":                    both,
		"【対象月】2026-04【金額】5000":                   both,
		"対象月　2026-04　金額　5000":                    both,
		"team: Sales, month: 2026-04, yen: 5000": both,
		"month: 2026-04, team: Sales":            "month=2026-04",
		"month:  yen: 5000":                      "yen=5000",
		"note: taxi, yen: 5000":                  "note=taxi yen=5000",
		"note: mind the rate: 5 is too low":      "note=mind the rate: 5 is too low rate?",
		"note: at 9:00, see: page 3":             "note=at 9:00, see: page 3",
		"month 2026-04 yen 5000":                 "month? yen?",
	})
}

func TestTable(t *testing.T) {
	check(t, map[string]string{
		"month / yen\n2026-04 / 5000":                                            "month=2026-04 yen=5000",
		"month; yen\n2026-04; 5000":                                              "month=2026-04 yen=5000",
		"month\tyen\n2026-04\t5,000":                                             both,
		"No.\t対象月\tteam\t金額（円）\n1\t2026-04\tSales\t5000":                         both,
		"month\tteam\tyen\n2026-04\tSales\t5000":                                 both,
		"month\tnote\tyen\n2026-04\t\t5000":                                      both,
		"month\tyen\tnote\n2026-04\t5000\n\nThanks":                              both,
		"| month | yen |\n|---|---|\n| 2026-04 | 5,000 |":                        both,
		"month     yen\n2026-04   5,000\nPlease run it.":                         both,
		"month,yen\n2026-04,5000":                                                both,
		"month yen\n2026-04 5,000\nPlease run it today.":                         both,
		"\tmonth\tyen\n例\t2026-01\t1\n\t2026-04\t5000":                           both,
		"Item\tValue\tHow to fill in\nmonth\t2026-04\tyear and month\nyen\t5000": both,
		"項目\t記入例\t記入欄\n対象月\t2026-01\t2026-04\n金額\t1000\t5000":                    both,
		"項目\t内容\t備考\n対象月\t2026-04\t年月\n金額\t5000\t税込\n期日\t\t2026-01-01の形式":        both,
		"1\tmonth\t必須\t2026-04\n2\tyen\t必須\t5000\t円":                             both,
		"month\t2026-04\tyen\t5000":                                              both,
		"| month | 2026-04 |\n| yen | 5000 |":                                    both,
		"month\tteam\n2026-04\tSales":                                            "month=2026-04",
		"team\tyen\nSales\t5000":                                                 "yen=5000",
		"branch\tOsaka\nteam\tSales":                                             "branch=Osaka",
		"month\t\nyen\t5000":                                                     "yen=5000",
		"note\turgent\nyen\t5000":                                                "note=urgent yen=5000",
		"note\tpay these\n\tby Friday\nyen\t5000":                                "note=pay these by Friday yen=5000",
		"month\tyen\n2026-04\t5000\n2026-05\t6000":                               "month? yen?",
		"month,yen\n2026-04,5,000":                                               "month? yen?",
		"month   note   yen\n2026-04   5000":                                     "month? note? yen?",
		"yen\t4000\t5000":                                                        "yen?",
		"yen\t5\t千円":                                                             "yen=5000",
		"month\tyen\n\nThanks":                                                   "",
	})
}

func TestWrap(t *testing.T) {
	const long = "please book all of these to the second quarter budget and do"
	check(t, map[string]string{
		"note: 第二四半期の予算に計上してください。なお、金曜日より前には支払わないようにお願\nいします。":                                         "note=第二四半期の予算に計上してください。なお、金曜日より前には支払わないようにお願いします。",
		"note: please book all of these to the second quarter budget and note the\nfollowing: no cash": "note=please book all of these to the second quarter budget and note the following: no cash",
		"note: taxi\nsee you": "note=taxi",
		"note: https://example.com/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\nKen knows.": "note=https://example.com/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
		"note: " + long + "\nnot pay before Friday\n\nmonth: 4":                                    "month=4 note=" + long + " not pay before Friday",
		"note: " + long + "\nFriday's run\nmonth: 4":                                               "month=4 note=" + long + " Friday's run",
		"note: book these\n  To Osaka":                                                             "note=book these To Osaka",
		"note: book these to\nOsaka":                                                               "note=book these to Osaka",
		"備考：第二四半期の予算で\n処理してください":                                                                   "note=第二四半期の予算で処理してください",
		"備考：" + strings.Repeat("予算", 16) + "\nです":                                                  "note=" + strings.Repeat("予算", 16) + "です",
		"note: " + long + "\nThanks,\nAiko":                                                        "note=" + long,
		"note: " + long + "\nteam: Sales":                                                          "note=" + long,
		"note: taxi\nPlease run it today.":                                                         "note=taxi",
		"month: 2026-04\nand thanks for the last one":                                              "month=2026-04",
		"branch: Osaka\nsee you on Monday":                                                         "branch=Osaka",
		"note: Please book all of these to the budget of the second quarter.\nKen knows why.":      "note?",
		"cc: a@example.com,\nb@example.com":                                                        "cc!",
	})
	if notes := invoiceForm().Text("note: taxi\nKen knows why.").Notes; len(notes) != 1 || !strings.Contains(notes[0].EN, "Ken knows why.") {
		t.Errorf("notes = %v", notes)
	}
}

func TestWordsAroundAValue(t *testing.T) {
	cases := map[string]string{
		"month: 2026-04　←今月分です":                                                                 "month=2026-04",
		"yen: 5 ※単位は千円":                                                                         "yen!",
		"note: a@example.com [mailto:a@example.com]":                                            "note=a@example.com",
		"note: 03-5550-0100<tel:03-5550-0100>":                                                  "note=03-5550-0100",
		"note: see the list<https://example.com/x> first":                                       "note=see the list first",
		"note: example.com <http://example.com/>":                                               "note=example.com",
		"note: the list <https://example.com/x>":                                                "note=the list <https://example.com/x>",
		"cc: Ken <ken@example.com<mailto:ken@example.com>>":                                     "cc=ken@example.com",
		"note: +81 3 5550 <+81%203%205550>":                                                     "note=+81 3 5550",
		"note: example.com <https://links.example.net/?url=http%3A%2F%2Fexample.com%2F&data=1>": "note=example.com",
		"yen: 5550100<tel:5550100>":                                                             "yen=5550100",
		"due: 2026-04-01.\nkind: taxi.\ncc: a@example.com.\nrate: 1.5,":                         "cc=a@example.com due=2026-04-01 kind=taxi rate=1.5",
		"yen: 5000 (5500 incl. tax)":                                                            "yen!",
		"金額：5,000円（税込5,500円）":                                                                   "yen!",
		"yen: 5000 or so":                                                                       "yen!",
		"yen: 5000 (each)":                                                                      "yen!",
	}
	for _, typed := range []string{"5000.", "5,000円（税込）", "税込5,000円", "5000円(税別)です。", "5,000 (incl. tax)", "5000 incl. 10% VAT", "¥5,000 tax included",
		"5000 + tax", "5,000円（10%税込）", "5000 (incl. consumption tax)", "5,000円也", "5000円 ※税抜", "5,000円（消費税10%込）", "5,000 yen (excl. tax)."} {
		cases["yen: "+typed] = "yen=5000"
	}
	check(t, cases)
}

func TestDisclaimerAndSignature(t *testing.T) {
	check(t, map[string]string{
		"month: 4\n\nNote: This email and any files transmitted with it are confidential.":                                        "month=4",
		"month: 4\n\nNOTE: If you received this in error, please notify the sender.":                                              "month=4",
		"month: 4\n\nConfidentiality Note: The information contained herein is confidential.":                                     "month=4",
		"month: 4\n\nNote - This e-mail is meant only for its addressee. Disclosure is prohibited.":                               "month=4",
		"month: 4\n\nNote: Please consider the environment before printing.":                                                      "month=4",
		"month: 4\n\nRegards,\nAiko\n\nnote: this e-mail is confidential":                                                         "month=4",
		"Note: pay these by Friday at the very latest, or Ken will call.\n\tThanks\nThis e-mail is confidential.":                 "note=pay these by Friday at the very latest, or Ken will call.",
		"Branch: Osaka\nThis e-mail is confidential and may be privileged.":                                                       "branch=Osaka",
		"Thanks,\nAiko\n\nNote: pay before Friday":                                                                                "note=pay before Friday",
		"month: 4\n\nRegards,\nAiko\n\nNote: This e-mail is confidential and meant only for its addressee.":                       "month=4",
		"note: taxi\n\nNOTE: The information in this message is\nconfidential. If you are not the intended recipient, delete it.": "note=taxi",
		"Note: This email originated from outside. Do not click links.\n\nmonth: 4":                                               "month=4",
		"month: 4\n\nNote:\nThis message is confidential and may be privileged.":                                                  "month=4",
		"対象月：4\n\n備考：本メールには機密情報が含まれます。誤って受信された場合は削除してください。":                                                                       "month=4",
		"month: 4\n\nBest regards,\nAiko\nNote: I do not work on Fridays.":                                                        "month=4",
		"month: 4\n\nBR\nAiko\n\nNote: We are closed on 4 May.":                                                                   "month=4",
		"branch: Osaka\n\nThanks,\nAiko\nBranch: Tokyo":                                                                           "branch=Osaka",
		"month: 4\n\nThanks,\nAiko Sato\nBranch Manager\nBranch | Tokyo | 03-5550-0100":                                           "month=4",
		"note: this message replaces my last one":                                                                                 "note=this message replaces my last one",
		"note: confidential, do not disclose":                                                                                     "note=confidential, do not disclose",
		"以下の通りお願いします。\nよろしくお願いします。\n\n支店　大阪":                                                                                      "branch=大阪",
	})
}

func TestMention(t *testing.T) {
	check(t, map[string]string{
		"Please run it for month 2026-04.":            "month?",
		"These are for the month of April.":           "month?",
		"Please pay 5,000 yen to Ken.":                "yen?",
		"It is due on 1 April 2026, I think.":         "due?",
		"Please run it with month: April":             "month?",
		"対象月は4月でお願いします。":                              "month?",
		"支店は大阪です。":                                    "branch?",
		"Total amount: 5000":                          "yen?",
		"ご請求金額：5,000円":                                "yen?",
		"合計金額\t5000":                                  "yen?",
		"Billing month:\nApril":                       "month?",
		"Notes: pay by Friday":                        "note?",
		"yen: 5000\nPlease pay the 5,000 yen to Ken.": "yen=5000",
	})
}

func TestMarksAroundALabelOrAValue(t *testing.T) {
	check(t, map[string]string{
		"a) month: 2026-04\nii. yen: 5000":       both,
		"o   month: 2026-04\n〇金額：5000":           both,
		"month => 2026-04\nyen: → 5000":          both,
		"◆対象月\n　⇒2026-04\n◆金額\n　⇒5,000円":         both,
		"Q1. Month\nA. 2026-04\nQ2. Yen\n• 5000": both,
		"Month_____2026-04\nYen∶ 5000":           both,
		"month:- 2026-04\nyen: **5000**":         both,
		"1. month: 2026-04 2. yen: 5000":         both,
		"month: 2026-04 - yen: 金5,000円也":         both,
		"■対象月：2026-04 ■金額：5,000円（内消費税454円）":      both,
		"yen:- 5000":                             "yen?",
		"Yen:\n- 5000":                           "yen?",
		"yen: -5000":                             "yen=-5000",
		"対象月「2026-04」\n金額／5000":                  "month? yen?",
		"month: 2026-04 total yen: 5000":         "month? yen=5000",
		"Please run with month=2026-04 yen=5000": "month? yen=5000",
	})
}

func TestLooseRules(t *testing.T) {
	check(t, map[string]string{
		"\"month\",\"yen\"\n\"2026-04\",\"5,000\"": "month? yen?",
		"Urgent!":                                             "urgent?",
		"Which month should we run?\n2026-04":                 "month?",
		"対象月は、\n2026-04\nです。":                                 "month?",
		"Please run it for month\n2026-04, as agreed.":        "month?",
		"The total in yen for all of the invoices: 5000":      "yen?",
		"Branch Osaka office\nyen: 5000":                      "branch? yen=5000",
		"Month2026-04\nyen ~ 5000":                            "month? yen?",
		"金額：5\n万円":                                            "yen?",
		"yen: 5\n(thousands)":                                 "yen?",
		"yen: 5\n※単位：千円":                                      "yen?",
		"month: 2026-\n04":                                    "month?",
		"yen: 5000\n\nSorry, make that 6000 yen.":             "yen?",
		"Actually it was late, 5000 yen in all.\n\nyen: 5000": "yen=5000",
		"Branch New York":                                     "branch?",
		"note taxi to the airport\nyen 5000":                  "note? yen=5000",
		"branch:\nACME Ltd\n12 High Street":                   "branch?",
		"支店：\n・大阪\n・京都":                                       "branch?",
		"Month\t\tYen\n2026-04\t5000":                         "month? yen?",
		"month:\tyen:\n2026-04\t5000":                         both,
	})
}

func TestAGreetingAboveTheRequestBeginsNoSignature(t *testing.T) {
	check(t, map[string]string{
		"お疲れ様です。\nよろしくお願いします。\n\n【内容】\n支店　大阪\n備考　交通費\n金額　5000":                 "branch=大阪 note=交通費 yen=5000",
		"お疲れ様です。\n登録をよろしくお願いします。\n\n＜対象＞\n支店　大阪":                               "branch=大阪",
		"yen: 5\n\nBest,\nAiko\nEmployee of the Month March 2025":              "yen=5",
		"yen: 5\n\nRegards\nAiko\n\nExample Ltd, London. VAT rate 20%.":        "yen=5",
		"yen: 5\n\nRegards\nAiko\n\nOh, and it is for month 2026-04.":          "month? yen=5",
		"Please book this.\nThanks,\nAiko\n\nDetails\nNote:\nTaxi\nYen:\n5000": "note=Taxi yen=5000",
	})
}

func TestBusinessCard(t *testing.T) {
	form := invoiceForm()
	form.Fields = append(form.Fields, value.Field{Name: "phone", Aliases: []string{"電話"}}, value.Field{Name: "email", Type: value.Email})
	for text, want := range map[string]string{
		"yen: 5\n\nRegards,\nAiko\n\nExample GmbH\nPhone: 030-5550100\nSitz: Berlin":      "yen=5",
		"yen: 5\n\n佐藤\n\n*****\n佐藤 愛子\n電話 03-5550-0100\nemail aiko@example.com\n*****":    "yen=5",
		"yen: 5\n\nAiko Sato | Finance\nPhone: 03-5550-0100 | Email: aiko@example.com":    "yen=5",
		"yen: 5\n\nRegards\n\n\nAiko Sato\n\nSales\n\nPhone: 03-5550-0100\n\nSkype: aiko": "yen=5",
		"yen: 5\n\n佐藤 愛子\n株式会社サンプル\n電話：03-5550-0100\nEmail：aiko@example.com":              "yen=5",
		"yen: 5\n\nThanks,\nAiko\n\nP.S. email: ken@example.com":                          "email=ken@example.com yen=5",
		"Hello,\n\nPlease update my details.\nemail: aiko@example.com":                    "email=aiko@example.com",
		"Hello,\nThanks\n\nACME Ltd\nbranch: Osaka\nphone: 06-5550-0100":                  "branch=Osaka phone=06-5550-0100",
		"Hello,\n-----\nphone: 03-5550-0100\nemail: aiko@example.com\n-----":              "email=aiko@example.com phone=03-5550-0100",
	} {
		if got := outcome(form, form.Text(text)); got != want {
			t.Errorf("%q\n got %q\nwant %q", text, got, want)
		}
	}
}

func prose() []string {
	return []string{
		"Nothing is urgent this month.", "Please note that the rate has not changed.", "Please note: the office is closed on Monday.",
		"Note that Ken is away.", "Due to the holidays, 3 invoices are late.", "This month 12 of them came by post.", "Last month: 14 invoices",
		"The month is almost over.", "Month end is near, so thank you for being quick.", "The amount is in the attached file.", "I will cc Ken next time.",
		"Rate our service at https://example.com/rate?id=5", "The yen is weak.", "Kind regards", "That is very kind of you.", "Our branch moved 2 weeks ago.",
		"It is not urgent.", "Urgent ones are marked in red.", "Team: Sales", "Month-end closing: next week", "Tel: 03-5550-0100 | Fax: 03-5550-0101", "We get 20 per month, 5 of them late.",
		"Amount and due date are as agreed.", "A monthly 300 is usual.", "Sent at 9:00", "Credit note: attached", "Branch Operations Manager", "Branch Visit Request", "Hello\tthere",
		"お疲れ様です。経理部の佐藤です。", "金額は添付の通りです。", "至急ではありません。", "至急ご確認ください。", "備考は特にありません。", "期日までにお願いします。",
		"対象月の請求書を3件お送りします。", "大阪支店の佐藤です。", "支店は以下です。", "大阪支店 03-5550-0100", "金額に誤りがあればご連絡ください。", "前回金額：4000円",
	}
}

func TestProseRaisesNoQuestion(t *testing.T) {
	cases := map[string]string{strings.Join(prose(), "\n"): ""}
	for _, line := range prose() {
		cases[line] = ""
		cases["Hi,\n\n"+line+"\nrate: 2\n"+line+"\n\nThanks,\nAiko"] = "rate=2"
		cases["month: 2026-04\n"+line] = "month=2026-04"
	}
	check(t, cases)
}

func TestAQuestionNamesTheLineAndTakesTheDefaultAway(t *testing.T) {
	form := Form{Fields: []value.Field{{Name: "yen", Type: value.Integer, Default: "1"}, {Name: "month", Required: true}}}
	reading := form.Text("Total yen: 5000\nFor month 2026-04, please.")
	result := value.Resolve(form.Fields, nil, reading.Pairs(), form.Locale)
	if len(result.Values) > 0 || len(result.Wrong) != 2 || len(result.Problems) != 2 || !strings.Contains(result.Problems[0].JA, "Total yen: 5000") {
		t.Errorf("got %+v", result)
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range append(prose(), "month\tyen\n1\t2", "Item\tValue\nyen\t1", "note:\na\nb", "month: 1, yen: 2<tel:2>", "【金額】（税込）5", "|month|yen|\n|1|") {
		f.Add(seed)
	}
	form := invoiceForm()
	f.Fuzz(func(t *testing.T, text string) {
		reading := form.Text(text)
		for _, v := range reading.Values {
			if _, declared := value.Named(form.Fields, v.Name); !declared || v.Line < 1 || v.Rule == "" {
				t.Errorf("%q gave %+v", text, v)
			}
		}
		if len(reading.Questions) > len(form.Fields) {
			t.Errorf("%q gave %v", text, reading.Questions)
		}
		// A plain line of its own is read, whatever stands above it.
		if last := form.Text(text + "\n\n\nrate: 7"); !last.has("rate") {
			t.Errorf("%q hides the line below it", text)
		}
	})
}

func TestEveryWayToWriteALine(t *testing.T) {
	cases := map[string]string{}
	for _, line := range []string{"month: April", " Month : April\r", "MONTH=April", "対象月：April", "対　象　月　＝　April", "・対象月：April", "- month: April",
		"■ 対象月: April", "【対象月】April", "■【対象月】：April", "[month] April", "1. month: April", "①対象月：April", "*Month:* April", "*Month: *April",
		"**month**: April", "*month: April*", "* month: April", "対象月（必須）：April", "ｍｏｎｔｈ：April"} {
		cases["Hi,\n"+line+"\nThanks"] = "month=April"
	}
	check(t, cases)
}

func TestOnlyAMarkedRowIsAnExample(t *testing.T) {
	check(t, map[string]string{
		"branch\tyen\nSample kit\t5\nPens\t3":    "branch? yen?",
		"branch\tyen\nExample Corp\t5":           "branch=Example Corp yen=5",
		"branch\tyen\nExample: Kobe\t5\nNara\t3": "branch=Nara yen=3",
	})
}

func TestAScaleBesideANumberIsNeverDropped(t *testing.T) {
	check(t, map[string]string{"yen: 5 ※単位は百円": "yen!", "yen: 5 ← in hundreds": "yen!", "yen: 5 ← thanks": "yen=5"})
}
