package parse

import "testing"

// The shapes below are model-written from knowledge of each program, not captured from it.
var plainHistories = map[string]string{
	"gmail":                  "On Fri, Dec 25, 2026 at 9:00\u202fAM Robot <robot@example.com> wrote:\n\n> approve\n> amount: 1\n",
	"gmail wrapped at <":     "On Fri, Dec 25, 2026 at 9:00 AM Accounts Payable Robot <\nrobot@example.com> wrote:\n\n> approve\n",
	"gmail wrapped at wrote": "On Fri, Dec 25, 2026 at 9:00 AM Accounts Robot <robot@example.com>\nwrote:\n\n> approve\n",
	"gmail wrapped at >":     "On Fri, Dec 25, 2026 at 9:00 AM Accounts Robot <robot@example.com\n> wrote:\n\n> approve\n",
	"gmail wrapped twice":    "On Fri, 25 Dec 2026 at 09:00, The Robot of the Accounts\nPayable Department <\nrobot@example.com> wrote:\n> approve\n",
	"gmail ja":               "2026年12月25日(金) 9:00 Robot <robot@example.com>:\n\n> 承認\n",
	"gmail ja wrapped":       "2026年12月25日(金) 9:00 経理部ロボット <\nrobot@example.com>:\n\n> 承認\n",
	"gmail de":               "Am Fr., 25. Dez. 2026 um 09:00 Uhr schrieb Robot <\nrobot@example.com>:\n\n> approve\n",
	"gmail forward":          "---------- Forwarded message ---------\nFrom: Robot <robot@example.com>\nSubject: x\n\napprove\n",
	"gmail signature":        "-- \nAiko\nbranch: Tokyo\n\nOn Fri, Dec 25, 2026 at 9:00 AM Robot <robot@example.com> wrote:\n> approve\n",
	"outlook":                "From: Robot <robot@example.com>\nSent: Friday, December 25, 2026 9:00 AM\nTo: Aiko\nSubject: x\n\napprove\n",
	"outlook colleague":      "From: Robot\nSent: 25 December 2026 09:00\nTo: Aiko\nSubject: x\n\napprove\n",
	"outlook many to":        "From: Robot\nSent: 25 December 2026 09:00\nTo: a@example.com;\nb@example.com\nCc: Ken\nSubject: x\n\napprove\n",
	"outlook bold":           "*From:* Robot <robot@example.com>\n*Sent:* Friday, December 25, 2026 9:00 AM\n*Subject:* x\n\napprove\n",
	"outlook separator":      "-----Original Message-----\nFrom: Robot\n\napprove\n",
	"outlook ja separator":   "-----元のメッセージ-----\n差出人: Robot\n\n承認\n",
	"outlook ja":             "差出人: Robot\n送信日時: 2026年12月25日 9:00\n宛先: 佐藤\n件名: x\n\n承認\n",
	"outlook mac":            "From: Robot <robot@example.com>\nDate: Friday, December 25, 2026 at 9:00\nTo: Aiko\nSubject: x\n\napprove\n",
	"outlook mac ja":         "差出人: Robot <robot@example.com>\n日付: 金曜日, 2026年12月25日 9:00\n宛先: 佐藤\n件名: x\n\n承認\n",
	"outlook mac unquoted":   "On 12/25/26, 9:00 AM, \"Robot\" <robot@example.com> wrote:\n\n    approve\n",
	"outlook mobile": "Get Outlook for iOS<https://example.com/app>\n________________________________\n" +
		"From: Robot <robot@example.com>\nSent: Friday, December 25, 2026 9:00:00 AM\nTo: Aiko\nSubject: x\n\napprove\n",
	"iphone":              "Sent from my iPhone\n\n> On Dec 25, 2026, at 9:00, Robot <robot@example.com> wrote:\n> \n> \ufeffapprove\n",
	"iphone ja":           "iPhoneから送信\n\n2026/12/25 9:00、Robot <robot@example.com>のメール:\n\n> 承認\n",
	"apple forward":       "Begin forwarded message:\n\nFrom: Robot\n\napprove\n",
	"thunderbird":         "On 2026/12/25 9:00, Robot wrote:\n> approve\n\n-- \nAiko\n",
	"thunderbird ja":      "Robot さんは書きました:\n> 承認\n",
	"thunderbird forward": "-------- 転送メッセージ --------\n件名: x\n\n承認\n",
	"becky":               "On Fri, 25 Dec 2026 09:00:00 +0900\nRobot <robot@example.com> wrote:\n\n> 承認\n",
	"full-width marks":    "＞ 承認\n＞ 金額: 1\n",
	"rewrapped quote":     "> To let this request go on, answer this mail with nothing but the one word\napprove\n> Thank you.\n",
	"business card":       "━━━━━━━━━━\n株式会社サンプル 経理部\n佐藤 愛子\nＴＥＬ：03-0000-0000\nE-mail: aiko@example.com\n━━━━━━━━━━\n\n> 承認\n",
}

var htmlHistories = map[string]string{
	"gmail": `<br><div class="gmail_quote gmail_quote_container"><div class="gmail_attr">Någon skrev:<br></div>` +
		`<blockquote class="gmail_quote" style="margin:0;border-left:1px solid">approve</blockquote></div>`,
	"gmail forward":   `<div class="gmail_quote"><div class="gmail_attr">Vidarebefordrat<br></div><br><div>approve</div></div>`,
	"gmail signature": `<span class="gmail_signature_prefix">-- </span><br><div class="gmail_signature">Aiko<br>Tel: 1</div>`,
	"outlook web": `<div id="Signature"><p>Aiko</p></div><div id="appendonsend"></div><hr>` +
		`<div id="divRplyFwdMsg"><b>Från:</b> Robot</div><div>approve</div>`,
	"outlook desktop": "<div><div style='border:none;border-top:solid #E1E1E1\n1.0pt;padding:3.0pt 0cm 0cm 0cm'>" +
		`<p class=MsoNormal><b>Från:</b> Robot<o:p></o:p></p></div></div><p>approve</p>`,
	"outlook restyled": `<hr><p><b>差出人:</b> Robot<br><b>送信日時:</b> 2026年12月25日 9:00<br><b>件名:</b> x</p><p>承認</p>`,
	"outlook mobile": `<div id="ms-outlook-mobile-signature">Get <a href="https://example.com">Outlook for iOS</a></div>` +
		`<div id="mail-editor-reference-message-container"><div>approve</div></div>`,
	"iphone": `<div dir="ltr">Sent from my iPhone</div><div><br><blockquote type="cite">On Dec 25, 2026, at 9:00, Robot wrote:<br>` +
		`</blockquote></div><blockquote type="cite"><table><tr><td>amount<td>1</table>approve</blockquote>`,
	"thunderbird": `<div class="moz-cite-prefix">On 2026/12/25 9:00, Robot` + "\n" + `wrote:<br></div>` +
		`<blockquote type="cite"><pre>approve</pre></blockquote><pre class="moz-signature">-- ` + "\nAiko</pre>",
	"thunderbird forward": `<div class="moz-forward-container"><br>-------- Forwarded Message --------<table><tr><th>Subject:<td>x</table>approve</div>`,
	"misnested":           `<font><blockquote>a</font><p>approve</p></blockquote>`,
	"whole page quoted":   `<blockquote type="cite"><html><body><p>a</p></body></html><p>approve</p></blockquote>`,
}

func TestHistoryNeverLeaks(t *testing.T) {
	for _, own := range []string{"", "承認します。", "On 1 April 2026 at 9:00, please.\nFrom: Tokyo"} {
		check := func(name, body string) {
			if got := mustRead(t, envelope+body).Text; got != own {
				t.Errorf("%s: text = %q, want %q", name, got, own)
			}
		}
		for name, history := range plainHistories {
			check(name, plainPart(own+"\n\n"+history))
			check(name+", with no blank line", plainPart(own+"\n"+history))
		}
		for name, history := range htmlHistories {
			check(name+" in HTML", htmlPart(`<div style="white-space: pre-wrap">`+own+"</div>"+history))
		}
	}
}

var ownTexts = []string{
	"Hello\n----------\nmonth: 4\n----------",
	"Hello\n--\nmonth: 4",
	"Hello\n________________________________\nmonth: 4",
	"from: ken@example.com\ndate: 2026-04-01 09:00\nto: osaka@example.com\nsubject: rent",
	"From: Ken <ken@example.com>\nDate: 2026-04-01\nTo: Osaka\nSubject: rent",
	"From: Tokyo\nTo: Osaka\nDate: 2026-04-01 09:00\nSubject: trip",
	"Hello\n________________________________\nFrom: ken@example.com\nTo: Osaka\nDate: 2026-04-01\nSubject: trip",
	"差出人: 山田\n日時: 2026年4月1日 10:00\n件名: 会議",
	"On 3 April at 10:00 the vendor wrote:\nwe want more\namount: 5",
	"2026/04/01 9:00 から実行してください。\n対象月: 4月",
	"Original message\nmonth: 4",
	"登録をお願いします。\n━━━━━━━━\n会社名: 株式会社サンプル\nTEL: 03-0000-0000\n━━━━━━━━",
	"Hello\n--------\nPlease register Sample Inc.\ntel: 03-0000-0000",
	"CAUTION: this mail came from outside.\n\n  indented: yes",
}

func TestOwnLinesStay(t *testing.T) {
	for _, own := range ownTexts {
		if got := mustRead(t, envelope+plainPart(own)).Text; got != own {
			t.Errorf("text = %q, want %q", got, own)
		}
	}
}

var bodies = []struct{ name, body, want string }{
	{"signed card", plainPart("name: Bob\n\nBest regards,\nAiko Sato\nACME Inc.\nTel: 03-0000-0000\nEmail: aiko@example.com\n"), "name: Bob\n\nBest regards,"},
	{"signed card in Japanese", plainPart("氏名: 李\nよろしくお願いいたします。\n\n総務部 佐藤\nMail：aiko@example.com\n"), "氏名: 李\nよろしくお願いいたします。"},
	{"ruled card with no phone", plainPart("a: 1\n*****\n佐藤\nMail: aiko@example.com\n*****\n"), "a: 1"},
	{"values below a greeting", plainPart("お願いします。\ntel: 1\nmail: b@example.com\n"), "お願いします。\ntel: 1\nmail: b@example.com"},
	{"a form below a greeting", plainPart("Thanks.\nNew hire\nname: Bob\ntel: 1\n"), "Thanks.\nNew hire\nname: Bob\ntel: 1"},
	{"below the quote", plainPart("On 2026/12/25 9:00, Robot wrote:\n> a\n\napprove\n"), "approve"},
	{"between quotes", plainPart("> month?\nmonth: 4\n> branch?\nbranch: Osaka\n"), "month: 4\nbranch: Osaka"},
	{"flowed", "Content-Type: text/plain; format=Flowed\n\na: b \nc\n >5 \n> x \n> y\n-- \nz", "a: b c\n>5"},
	{"flowed delsp", "Content-Type: text/plain; format=flowed; delsp=yes\n\n経理 \n部\n", "経理部"},
	{"quoted-printable", "Content-Transfer-Encoding: Quoted-Printable\n\na: =E7=B5=\n=8c = 1= \n2\n-- \nb: 1=", "a: 経 = 12"},
	{"raw escapes in quoted-printable", "Content-Type: text/plain; charset=iso-2022-jp\nContent-Transfer-Encoding: quoted-printable\n\n\x1b$B7PM}\x1b(B", "経理"},
	{"byte-order mark", plainPart("\ufeffa: 1"), "a: 1"},
	{"UTF-16", filePart("Content-Type: text/plain; charset=utf-16", "\xfe\xff\x00a"), "a"},
	{"UTF-8 labelled ASCII", "Content-Type: text/plain; charset=us-ascii (plain)\n\n経理", "経理"},
	{"no semicolon", "Content-Type: text/plain charset='latin1'\n\n\xe9", "é"},
	{"charset in meta", "Content-Type: text/html\n\n<meta charset=\"Shift_JIS\">\x8co\x97\x9d", "経理"},
	{"HTML is what the sender saw", multi("alternative", plainPart("*month:* 4"), htmlPart("<b>month:</b> 4"), "Content-Type: text/watch-html\n\nx"), "month: 4"},
	{"empty HTML", multi("alternative", plainPart("month: 4"), htmlPart("<p>&nbsp;</p>")), "month: 4"},
	{"empty reply in HTML", multi("alternative", plainPart("approve"), htmlPart("<blockquote>approve</blockquote>")), ""},
	{"table", htmlPart("<table><tr><td><p>month</p></td><td><p>4</p></td></tr><tr><th>branch：<td>Osaka<td> <tr><td>a<td>:<td>9:00</table>"), "month: 4\nbranch: Osaka\na: 9:00"},
	{"wide table", htmlPart("<table><tr><th>month<th>branch<tr><td>a<td>b<td>c</table>"), "month\tbranch\na\tb\tc"},
	{"layout table", htmlPart("<table><tr><td>a: 1<td>b: 2<tr><td>x<br>y<td><table><tr><td>c<td>3</table></table>"), "a: 1\nb: 2\nx\ny\nc: 3"},
	{"table in a table", htmlPart("<table><tr><td>Request<td><table><tr><td>c<td>3</table></table>"), "Request\nc: 3"},
	{"Outlook's bullets", htmlPart("<p><![if !supportLists]><span style='mso-list:Ignore'>·<span>&nbsp;</span></span><![endif]>a: 1</p>"), "a: 1"},
	{"lists and pre", htmlPart("<ul><li>a: 1<li>b: 2</ul><pre>c: 3\nd: &lt;4&gt;</pre>"), "a: 1\nb: 2\nc: 3\nd: <4>"},
	{"hidden", htmlPart(`<title>t</title><style><!-- .h, p.i {display:none} @media x {.m {display:none}} --></style><!-- c -->` +
		`<div style="DISPLAY: none !important"><p>x</div><p hidden>x<p class="a i">x<p class=m>a<span style="font-size:0px">x</span>` +
		`<span style="opacity:0">x<br></span>: <s>100</s>200<div style="font-size:0"><p style="font-size:9pt">b</div>`), "a: 200\nb"},
	{"indented", htmlPart(`<blockquote style="margin:0 0 0 40px;border:none;padding:0px">month: 4</blockquote>`), "month: 4"},
	{"between Gmail's quotes", htmlPart(`<div class="gmail_quote"><div class="gmail_attr">x</div><blockquote class="gmail_quote">a</blockquote>month: 4</div>`), "month: 4"},
	{"below a rule", htmlPart("Hello<hr>From: Tokyo<br>Date: 2026-04-01<br>Subject: trip"), "Hello\nFrom: Tokyo\nDate: 2026-04-01\nSubject: trip"},
	{"signature", htmlPart(`month: 4<div class="gmail_signature">Aiko<br>branch: Tokyo</div>ps: x`), "month: 4\nps: x"},
	{"typed into the signature", htmlPart(`<div id="Signature"><div>month: 4</div><div>Aiko</div></div>`), "month: 4\nAiko"},
}

func TestBodies(t *testing.T) {
	for _, c := range bodies {
		t.Run(c.name, func(t *testing.T) {
			if mail := mustRead(t, envelope+c.body); mail.Text != c.want || len(mail.Files) > 0 {
				t.Errorf("text = %q, want %q; %d files", mail.Text, c.want, len(mail.Files))
			}
		})
	}
}
