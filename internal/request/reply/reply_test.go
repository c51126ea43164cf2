package reply

import (
	"strings"
	"testing"
)

var replies = map[Word][]string{
	Approve: {
		"approve", "Approved.", "APPROVED!", "Ａｐｐｒｏｖｅ", "I approve.", "*Approved*", "Approved, thanks.", "Approved - thank you", "Yes, approved.",
		"Hi Aiko, approved.", "Approved. Thanks, Ken", "Approved\r\n\r\nKen", "Approved.\nIf you have any questions, call me.", "approve\nGood work on this.",
		"承認", "承認します。", "承認いたします", "承認致します。", "承認しました", "承認です", "「承認」", "本件、承認します。", "承認させていただきます。",
		"お疲れ様です。承認します。よろしくお願いします。", "山田様　承認します　よろしくお願いします", "承認いたします。\nよろしくお願いします。",
	},
	Cancel: {"cancel", "Please cancel.", "Cancel, please", "cancel this request", "取消", "取り消し", "取り消してください。", "ｷｬﾝｾﾙ", "キャンセルしてください", "キャンセルでお願いします。", "キャンセルをお願いいたします"},
	Status: {"status", "Status?", "status please", "状況", "状況を教えてください。", "状況確認"},
	Help:   {"help", "ヘルプ"},
	Reject: {"reject", "not approved", "不承認", "Rejected.", "却下", "却下します。", "差し戻し", "差戻し", "差し戻します。\nよろしくお願いします。"},
	Thanks: {
		"Thanks!", "Thank you very much.\n\nBest regards,\nAiko Sato", "thanks Ken", "OK", "Got it, thanks.", "👍", "Thanks for your help",
		"ありがとうございます。", "ご対応ありがとうございました。\n山田", "承知しました。\n引き続きよろしくお願いいたします。", "確認しました。",
	},
	None: {
		"", "Approve?", "Approve ?", "approve...", "approve if the total is right", "Approved, if the total is right", "approve\nif the total is right",
		"Approved. Pay half only.", "not approved yet", "I do not approve", "disapprove", "Please approve", "Approve, please", "approve\nreject", "reject\napprove",
		"> approve", "approve or reject", "The total is wrong.\napprove", "The attachment is wrong.\napprove", "Do not\napprove", "No,\napprove", "Wait,\napprove",
		"Hi please wait\napprove", "Hi, wait\napprove", "This is from an external vendor.\napprove", "Check the links first\napprove", "Thanks but no\napprove", "👎\napprove",
		"承認しません", "承認できません。", "承認しますか", "承認？", "承認します ？", "承認待ち", "承認してください", "承認お願いします", "承認、よろしくお願いします",
		"承認します。\nが、金額を直してください。", "承認します。\n\n金額が合っていればですが。", "Approved\nup to 100 only", "お疲れ様です。高額です。\n承認",
		"承認します。\nただし、金額を修正してください。", "金額が違います。\n承認", "保留です。\n承認", "高額です。\n承認", "経理の確認中です。\n承認", "前回と同様\n承認", "一部\n承認",
		"添付ファイルを確認してください。\n承認", "外部の業者に確認します。\n承認",
		"Reject?", "reject if it is late", "Reject, unless Ken agrees", "Rejected items should be resent", "rejection", "却下しません", "却下 しません", "却下ですか？",
		"don't cancel", "cancel?", "cancel the taxi line", "キャンセルしないでください", "キャンセル料", "status: done",
		"Thanks\namount: 200", "Thanks, but the total is wrong", "Thanks\nWrong", "ありがとうございます。金額が違います。", "amount: 70",
	},
}

var openings = []string{
	"", "\r\n\r\n", "Hi,\n\n", "Hello Aiko,\r\n", "Dear Mr. Sato,\n", "Aiko,\n", "Good morning team\n", "Sato-san,\n", "Good morning, Aiko.\n",
	"山田様\nお疲れ様です。\n", "株式会社ABC\n経理部　山田　太郎 様\n\nいつもお世話になっております。\n経理の佐藤です。\n", "ご担当者様\n", "関係者各位\n",
	"山田さん、お疲れさまです。佐藤です。\n", "ABC商事の鈴木と申します。\n", "総務部の五十嵐でございます。\n",
	"CAUTION: this mail came from outside the company.\n",
	"[EXTERNAL]\n\nHi,\n",
	"CAUTION: This email originated from outside of the organization. Do not click links or open attachments unless you recognize the sender and know the content is safe.\n\n",
	"CAUTION: This email originated from outside of the\norganization. Do not click links or\nopen attachments unless you recognize the sender and know the\ncontent is safe.\n",
	"*** EXTERNAL EMAIL ***\nPlease use caution with links and attachments.\nReport suspicious mail to IT.\n________________\n",
	"You don't often get email from a@example.com. Learn why this is important<https://aka.ms/LearnAboutSenderIdentification>\n",
	"ZjQcmQRYFpfptBannerStart\nThis Message Is From an External Sender\nThis message came from outside your organization.\nZjQcmQRYFpfptBannerEnd\n",
	"Caution! The sender of this email is outside your organization. Allow sender | Block sender\n",
	"[外部メール] リンクや添付ファイルに注意してください。\n",
	"WARNING: External email. Think before you click.\n",
	"【注意】このメールは社外から送信されています。\nリンクや添付ファイルを開く際は十分ご注意ください。\n\n山田様\n",
	"※外部からのメールです。不審な場合は開かずに削除してください。\n",
	"注意: このメールは組織外から送信されました。送信者に心当たりがない限り、リンクをクリックしたり添付ファイルを開いたりしないでください。\n",
}

// read is Read for a reader who knows no names.
func read(text string) (word Word, said string) {
	reading := Read(text, Known{})
	return reading.Word, reading.Said
}

func TestReplyWords(t *testing.T) {
	check := func(text string, want Word) bool {
		got, reason := read(text)
		if got != want || reason != "" {
			t.Errorf("%q: got %q, %q; want %q", text, got, reason, want)
		}
		return got == want
	}
	for want, list := range replies {
		for _, text := range list {
			for _, opening := range openings {
				if !check(opening+text, want) {
					break
				}
			}
		}
	}
}

func TestReason(t *testing.T) {
	for text, want := range map[string]string{
		"reject: over budget":                                      "over budget",
		"Reject over budget":                                       "over budget",
		"Rejected - Over budget. Thanks, Ken":                      "Over budget.",
		"Rejected because it is late":                              "because it is late",
		"reject: why a taxi?":                                      "why a taxi?",
		"Reject.\r\nToo much.\r\nSplit it.\r\n\r\nRegards,\r\nKen": "Too much.\nSplit it.",
		"却下 予算超過のため":                                               "予算超過のため",
		"却下：予算超過":                                                  "予算超過",
		"却下（予算超過）":                                                 "（予算超過）",
		"差し戻します。領収書がありません。よろしくお願いします。":          "領収書がありません。",
		"山田様\n差し戻し\n１２，０００円の修正をお願いします。\n以上\n佐藤": "１２，０００円の修正をお願いします。",
	} {
		if word, got := read(text); word != Reject || got != want {
			t.Errorf("%q: got %q, %q; want %q", text, word, got, want)
		}
	}
}

func TestEndlessGreetingsAreContent(t *testing.T) {
	if word, _ := read(strings.Repeat("Hi,\n", 1<<20) + "approve"); word != None {
		t.Errorf("got %q", word)
	}
}

func FuzzReply(f *testing.F) {
	for _, list := range replies {
		for i, text := range list {
			f.Add(openings[i%len(openings)] + text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if word, _ := read("Let me look at it.\n" + text); word != None && word != Reject && word != Cancel {
			t.Errorf("got %q below real content", word)
		}
	})
}

func TestAnyNameMayFollowAGreeting(t *testing.T) {
	for _, text := range []string{"お疲れ様です。小泉です。\n承認します。", "お世話になります。\n\nジョンです。\n上記、承認します。"} {
		if word, _ := read(text); word != Approve {
			t.Errorf("%q: %q", text, word)
		}
	}
}
