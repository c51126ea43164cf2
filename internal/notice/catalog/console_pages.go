package catalog

// consolePages has the words of the console's frame, its sign-in and its lists.
var consolePages = []Text{
	// Around every page.
	{"Skip to the content", "本文へ移動"},
	{"Mail the robot", "ロボットにメール"},
	{"Search", "検索"},
	{"Subject, name, value or id", "件名・名前・値・ID"},
	{"Sign out", "サインアウト"},
	{"Signed in as %s", "%s としてサインイン中"},
	{"Times are in %s", "時刻は %s"},
	{"This is the demo, which keeps nothing", "デモのため、データは保存されません"},
	{"%d s", "%d 秒"},
	{"%d min", "%d 分"},
	{"%d h", "%d 時間"},
	{"%d days", "%d 日"},

	// Signing in.
	{"Sign in", "サインイン"},
	{"Use your work account", "職場のアカウントを使う"},
	{"Token", "トークン"},
	{"One that an administrator gave you, or that the demo printed.", "管理者から受け取ったもの、またはデモが表示したものです。"},
	{"Your name", "お名前"},
	{"Optional. It goes into the history of the jobs that you change.", "任意です。操作したジョブの履歴に残ります。"},

	// Lists and their filters.
	{"Jobs", "ジョブ"},
	{"State", "状態"},
	{"Process", "プロセス"},
	{"Words", "キーワード"},
	{"From", "差出人"},
	{"First day", "開始日"},
	{"Last day", "終了日"},
	{"Decided by", "承認・却下した人"},
	{"Waiting for", "回答待ちの相手"},
	{"Any", "すべて"},
	{"Filter", "絞り込む"},
	{"Export as CSV", "CSV で書き出す"},
	{"First page", "最初のページ"},
	{"Next page", "次のページ"},
	{"Show all", "すべて表示"},
	{"Results for “%s”", "「%s」の検索結果"},
	{"No job matches.", "該当するジョブはありません。"},
	{"No job has come yet.", "ジョブはまだありません。"},
	{"No subject", "件名なし"},

	// Mail.
	{"Received mail", "受信メール"},
	{"Mail", "メール"},
	{"What became of it", "処理結果"},
	{"When", "日時"},
	{"Why", "理由"},
	{"started a job", "ジョブを開始"},
	{"a reply", "返信"},
	{"refused", "受付不可"},
	{"ignored", "無視"},
	{"No readable sender", "差出人不明"},
	{"No mail matches.", "該当するメールはありません。"},
	{"No mail has come yet.", "メールはまだ届いていません。"},
	{"Ignored mail", "無視したメール"},
	{
		"The last 1,000 mails that got no answer, newest first. mailrun deletes none of them from the mailbox.",
		"返信しなかった直近 1,000 通を、新しい順に表示しています。メールボックスからは削除していません。",
	},
	{"No ignored mail.", "無視したメールはありません。"},

	// The outbox.
	{"Outbox", "送信トレイ"},
	{
		"Notices that were blocked or could not be delivered. They stay until someone retries or drops them.",
		"送信を止められたか、届かなかった通知です。再送または破棄するまで残ります。",
	},
	{"Notices that have yet to be sent, oldest first.", "これから送信する通知を、古い順に表示しています。"},
	{"%s unsent", "未送信 %s 件"},
	{"%s dead", "不達 %s 件"},
	{"Notice", "通知"},
	{"Last error", "最後のエラー"},
	{"Attempts: %d", "試行回数: %d"},
	{"Send again", "再送"},
	{"No dead notice.", "不達の通知はありません。"},
	{"No unsent notice.", "未送信の通知はありません。"},
}
