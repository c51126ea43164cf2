package route

import "testing"

func TestAReportStartsNothing(t *testing.T) {
	for want, list := range map[bool][]string{
		false: {
			"run invoices failed again", "run invoices - error", "run invoices is broken", "run invoices didn't work", "run invoices did not run last night",
			"run invoices has failed", "run invoices completed", "[Done] run invoices", "run invoices: finished successfully", "run invoices results",
			"run invoices failed for Osaka", "run invoices April failed", "run invoices error 500", "run invoices problem", "[FAILED] run invoices",
			"run invoices still stuck", "run invoices keeps crashing", "expense report rejected", "run invoices timed out", "run invoices ran twice",
			"run invoices stopped working", "run invoices: no response", "run invoices threw an exception", "経費精算 うまくいきません", "経費精算 二重に実行されました",
			"経費精算 失敗", "【完了】経費精算", "経費精算 完了しました", "経費精算 完了のご報告", "経費精算（エラー発生）", "【障害】経費精算", "経費精算 4月分 失敗しました",
			"経費精算 動きません", "経費精算 処理結果", "【経費精算】エラーが出ました", "【経費精算】差し戻し", "経費精算 4月分 完了", "【経費精算】処理が止まっています",
		},
		true: {
			"run invoices again", "run invoices today", "expense report - failed delivery fee", "expense report - broken laptop",
			"expense report - issue 12 of Nature", "expense report (approved)", "expense report - completed works in Osaka", "expense report - customer success team",
			"expense report 12", "expense report - delayed flight", "expense report - working lunch", "経費精算 工事完了分", "経費精算 障害者研修", "経費精算（承認済み）", "経費精算 4月分", "経費精算 受付システム購入", "【経費精算】お願いします",
		},
	} {
		for _, subject := range list {
			if _, got := router(t).Match(subject, ""); got != want {
				t.Errorf("%q starts a process: %v", subject, got)
			}
		}
	}
}

func TestIsPasswordMail(t *testing.T) {
	for _, c := range []struct {
		subject, text   string
		hasValues, want bool
	}{
		{"[Password] run invoices", "The password for the file sent in the previous mail is: Xk29mPq7", false, true},
		{"run invoices", "The password for the file sent in the previous mail is: Xk29mPq7", false, true},
		{"run invoices (password)", "Xk29mPq7", false, true},
		{"run invoices - PW", "Here it is: \n\nXk29mPq7\n\nAiko", false, true},
		{"run invoices", "Password for the attachment: sesame", false, true},
		{"【パスワード通知】経費精算", "先ほど送信したメールの添付ファイルのパスワードをお知らせします。\n\n[パスワード] aB3$kk9\n件名: 経費精算", true, true},
		{"経費精算", "先ほどお送りしたファイルのパスワードは以下の通りです。\n\nａｂ１２ｃｄ\n", false, true},
		{"経費精算 パスワードのご連絡", "解凍パスワード：sakura", false, true},
		{"run invoices", "pw is Tr0ub4dor", false, true},
		{"経費精算 (2/2)", "先程のメールのパスワードです。\n\n8sKd02Lq", false, true},
		{"run invoices", "The attachment of the mail below was encrypted by the gateway of Example Ltd, as its policy requires.\nPassword: 8sKd02Lq\nFile: a.zip", false, true},
		{"run invoices", "My password is wrong", false, false},
		{"reset password", "I forgot my password.\nu12345", false, false},
		{"[Password] new account", "user: ken\npassword: Xk29mPq7", true, false},
		{"パスワード再発行", "先ほどパスワードを忘れてしまいました。\nA12345", false, false},
		{"run invoices", "The password for the attachment will follow in a separate mail.", false, false},
		{"run invoices", "Please pass these on.\nINV2026", false, false},
	} {
		if got := IsPasswordMail(c.subject, c.text, c.hasValues); got != c.want {
			t.Errorf("%q, %q: got %v", c.subject, c.text, got)
		}
	}
}
