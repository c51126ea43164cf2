package parse

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// openings are the ways in which an earlier mail by ken@example.com begins, under the habit that knows each.
var openings = map[string][]string{
	"titledSeparator": {
		"-------- Messaggio Inoltrato --------\nOggetto: \tmarzo\nData: \tMon, 2 Mar 2026 09:00:00 +0100\nMittente: \tKen <ken@example.com>\nA: \taiko@example.com\n\n",
		"--- Treść przekazanej wiadomości ---\nTemat: \tx\nData: \tMon, 2 Mar 2026 09:00:00 +0100\nNadawca: \tKen <ken@example.com>\nAdresat: \taiko@example.com\n\n",
		"---------- Wiadomość przesłana dalej ----------\nOd: Ken <ken@example.com>\nData: 2 marca 2026\nTemat: x\nDo: aiko@example.com\n\n",
		"Vidarebefordrat mejl:\n\nFrån: Ken <ken@example.com>\nÄmne: x\nDatum: 2 mars 2026 09:00:00 CET\nTill: aiko@example.com\nSvara till: ken@example.com\n\n",
		"------------------ 原始邮件 ------------------\n发件人: Ken <ken@example.com>\n发送时间: 2026年3月2日 9:00\n收件人: Aiko\n主题: x\n\n",
		"----------------------- Original Message -----------------------\n From:    Ken <ken@example.com>\n To:      aiko@example.com\n Date:    Mon, 2 Mar 2026 09:00:00 +0900\n Subject: x\n----\n\n",
	},
	"attributionInAnyLanguage": {
		"Den 2026-03-02 09:00 skrev \"Ken\" <ken@example.com> följande:\n\n",
		"Ken <ken@example.com> kirjoitti 02/03/2026 9.00:\n\n",
		"Op 02-03-2026 09:00 heeft Ken <ken@example.com> geschreven:\n\n",
		"02.03.2026, 09:00 пользователь \"Ken\" <ken@example.com> написал:\n\n",
		"2026. 03. 02. 9:00 időpontban Ken (ken@example.com) ezt írta:\n\n",
		"在 2026年3月2日 09:00，Ken <ken@example.com> 写道：\n\n",
		"пн, 2 мар. 2026 г. в 09:00, Ken <ken@example.com>:\n\n",
		"ken@example.com wrote on 03/02/2026 09:00:00 AM:\n\n",
	},
	"respellAttributions": {
		"---- On Mon, 02 Mar 2026 09:00:00 +0900 Ken <ken@example.com> wrote ----\n\n",
		">>> Ken <ken@example.com> 3/2/2026 9:00 AM >>>\n",
	},
	"oldNotesHeader": {
		"ken@example.com\n03/02/2026 09:00 AM\n\nTo\nAiko Sato/Example\ncc\n\nSubject\nx\n\n",
	},
	"headerInAnyLanguage": {
		"Från: Ken <ken@example.com>\nSkickat: den 2 mars 2026 09:00\nTill: Aiko\nÄmne: x\n\n",
		"De : Ken <ken@example.com>\nDate : lundi, 2 mars 2026 à 09:00\nÀ : aiko@example.com\nObjet : x\n",
		"От: Ken <ken@example.com>\nОтправлено: 2 марта 2026 г. 9:00\nКому: Aiko\nТема: x\n\n",
		"מאת: Ken <ken@example.com>\nנשלח: 02 מרץ 2026 09:00\nאל: Aiko\nנושא: x\n\n",
		"Gesendet: Montag, 02. März 2026 um 09:00 Uhr\nVon: Ken <ken@example.com>\nAn: aiko@example.com\nBetreff: x\n",
		"Date: Mon, 2 Mar 2026 09:00:00 +0900\nSubject: x\nFrom: ken@example.com\nTo: aiko@example.com\n\n",
		"보낸 사람: Ken <ken@example.com>\n보낸 날짜: 2026년 3월 2일 월요일 오전 9:00\n받는 사람: Aiko\n제목: x\n\n",
	},
	"notesHeader": {
		"From:\tken@example.com\nTo:\tAiko Sato/Sales/Example\nDate:\t03/02/2026 08:00 AM\nSubject:\tx\n\n",
		"送信元:\tken@example.com\n宛先:\tAiko Sato/Example\n日付:\t2026/03/02 08:00\n件名:\tx\n\n",
	},
	"splitGlued": {
		"   ----- Weitergeleitete Nachricht ----- Von: Ken <ken@example.com>An: \"aiko@example.com\" <aiko@example.com>Gesendet: Montag, 2. März 2026, 09:00:00 MEZBetreff: x\n ",
		"    On Monday, March 2, 2026, 09:00:00 AM GMT+9, Ken <ken@example.com> wrote:  ",
	},
}

func TestHistoryIsNeverTheSendersWords(t *testing.T) {
	for habit, list := range openings {
		for _, opening := range list {
			mail := mustRead(t, "From: aiko@example.com\nSubject: Fwd: x\n"+plainPart("month: 4\n\n"+opening+"yen: 70\n"))
			if mail.Text != "month: 4" || mail.ForwardedFrom != "ken@example.com" || len(mail.Earlier) != 1 || strings.TrimSpace(strings.TrimLeft(mail.Earlier[0].Text, "-")) != "yen: 70" {
				t.Errorf("%s: %q\ngave %q and %+v", habit, opening, mail.Text, mail.Earlier)
			}
		}
	}
}

func TestAGluedHeaderEndsWithItsLine(t *testing.T) {
	mail := mustRead(t, envelope+plainPart(openings["splitGlued"][0]+"manager: mori@example.com"))
	if got := mail.Earlier[0]; got.Subject != "x" || got.Text != " manager: mori@example.com" {
		t.Errorf("got %+v", got)
	}
}

func TestAHeaderInAnUnknownLanguageIsKnownByOutlooksRule(t *testing.T) {
	header := strings.Repeat("_", 32) + "\nNuo: Ken <ken@example.com>\nIšsiųsta: 2026 m. kovo 2 d. 09:00\nKam: aiko@example.com\nTema: x\n\n"
	if mail := mustRead(t, envelope+plainPart("month: 4\n"+header+"yen: 70")); mail.Text != "month: 4" {
		t.Errorf("text = %q", mail.Text)
	}
}

func TestTheSendersOwnTitlesAreNoHistory(t *testing.T) {
	for _, text := range []string{
		"--- Original order ---\nyen: 70",
		"Please forward these:\nTo: Osaka\nyen: 70",
		"Ken (ken@example.com) asked for this in 2026:\nyen: 70",
		"Od: Praha\nDo: Brno\nDatum: 2026-04-01",
	} {
		if mail := mustRead(t, envelope+plainPart(text)); mail.Text != text {
			t.Errorf("%q gave %q", text, mail.Text)
		}
	}
}

func fileNames(mail *Mail) (names []string) {
	for _, file := range mail.Files {
		names = append(names, file.Name)
	}
	return names
}

func TestASavedMailIsOpenedAndKept(t *testing.T) {
	saved := func(name, data string) string {
		return filePart("Content-Type: application/octet-stream\nContent-Disposition: attachment; filename="+name, data)
	}
	inner := "From: ken@example.com\nSubject: list\n" + multi("mixed", plainPart("yen: 70"), pdf("a.pdf"))
	mail := mustRead(t, envelope+multi("mixed", plainPart("FYI"), saved("list.eml", inner), saved("broken.msg", "no container")))
	want := []any{[]string{"list.eml", "a.pdf", "broken.msg"}, []string{"broken.msg"}, Earlier{From: "ken@example.com", Subject: "list", Text: "yen: 70", Forwarded: true}}
	if diff := cmp.Diff(want, []any{fileNames(mail), mail.Unopened, mail.Earlier[0]}); diff != "" {
		t.Error(diff)
	}
}

func TestAScreenshotIsToldFromALogo(t *testing.T) {
	for name, c := range map[string]struct {
		page           string
		width, height  int
		kept, doubtful bool
	}{
		"among the words":     {`<p>Here it is:</p><img src="cid:p"><p>Thanks</p>`, 300, 60, true, false},
		"large, at the end":   {`<p>month: 4</p><img src="cid:p">`, 640, 360, true, false},
		"a logo":              {`<p>Thanks,<br>Aiko</p><img src="cid:p">`, 300, 60, false, false},
		"a logo, shown small": {`<p>Thanks,<br>Aiko</p><img width="120" src="cid:p">`, 600, 600, false, false},
		"in a signature":      {`<p>month: 4</p><div class="gmail_signature"><img src="cid:p"></div>`, 640, 360, false, false},
		"tiny, but announced": {`<p>Here it is:</p><img src="cid:p">`, 60, 60, false, true},
	} {
		var picture bytes.Buffer
		if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, c.width, c.height))); err != nil {
			t.Fatal(err)
		}
		mail := mustRead(t, envelope+multi("related", htmlPart(c.page), filePart("Content-Type: image/png\nContent-ID: <p>", picture.String())))
		if (len(mail.Files) == 1) != c.kept || (len(mail.Logos) == 1) == c.kept || (len(mail.Doubtful) == 1) != c.doubtful {
			t.Errorf("%s: files %v, logos %v, doubtful %v", name, fileNames(mail), mail.Logos, mail.Doubtful)
		}
	}
}
