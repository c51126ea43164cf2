package catalog

// consoleOverview has the words of the overview and the report.
var consoleOverview = []Text{
	// What needs a person.
	{"Overview", "概要"},
	{"Needs a person", "対応が必要です"},
	{"Nothing is wrong. Some jobs wait for an answer", "問題はありません。回答待ちのジョブがあります"},
	{"Nothing needs a person", "対応が必要なものはありません"},
	{"Show", "表示"},
	{"The queue of %s is paused, and work is held in it.", "%s のキューが一時停止中で、実行を待っているジョブがあります。"},
	{"The %s stage has never run.", "%s は一度も実行されていません。"},
	{"The %s stage failed on its last run.", "%s は前回の実行で失敗しました。"},

	// Queues and people.
	{"slots in use", "使用中の実行枠"},
	{"dead notices", "不達の通知"},
	{"unsent notices", "未送信の通知"},
	{"Queues", "キュー"},
	{"Slots", "実行枠"},
	{"Paused by %s", "%s が一時停止"},
	{"Paused after failures in a row", "失敗が続いたため一時停止"},
	{"The next job has waited %s", "次のジョブの待ち時間: %s"},
	{"Who has yet to answer", "回答待ちの相手"},
	{"These are the longest waits. Show all", "待ち時間の長い順です。すべて表示"},
	{"Person", "相手"},
	{"Longest wait", "最長の待ち時間"},
	{"The last 24 hours", "過去 24 時間"},
	{"Outcomes by the hour: %d in all", "1 時間ごとの結果: 合計 %d 件"},
	{"From %s: %s", "%s から: %s"},
	{"Running now", "実行中のジョブ"},
	{"at %s", "ステップ: %s"},
	{"Nothing is running.", "実行中のジョブはありません。"},

	// Machines, mailboxes and schedules.
	{"Stages", "ステージ"},
	{"has never run", "未実行"},
	{"ran %s ago", "%s前に実行"},
	{"Workers", "ワーカー"},
	{"Tags: %s", "タグ: %s"},
	{"Tag %s", "タグ %s"},
	{"%s queued", "実行待ち %s 件"},
	{"No worker has had this tag yet.", "このタグのワーカーは、まだ実行されていません。"},
	{"Licences", "ライセンス"},
	{"%d of %d in use", "%d / %d 使用中"},
	{"Mailboxes", "メールボックス"},
	{"has not been read yet", "まだ読み込まれていません"},
	{"read up to %s", "%s まで読み込み済み"},
	{"failing since %s", "%s から失敗しています"},
	{"Next scheduled runs", "次回の定期実行"},

	// The report.
	{"Report", "レポート"},
	{"Report for %s", "%s のレポート"},
	{"Month", "月"},
	{"The month before", "前の月"},
	{"The month after", "次の月"},
	{
		"There are no records, and Redis may have purged some of this month's jobs.",
		"記録が設定されていないため、この月のジョブの一部は Redis から削除済みの可能性があります。",
	},
	{"Requests", "依頼件数"},
	{"Hours saved", "削減時間（時間）"},
	{"Time to finish", "完了までの時間"},
	{"Wait for approval", "承認待ちの時間"},
	{"rows done: %s", "完了した行: %s"},
	{"rows failed: %s", "失敗した行: %s"},
	{"longest %s", "最長 %s"},
	{
		"The requests that came in this month, by the state that they are in now. Times are medians. Hours saved come from each process's minutes_saved.",
		"この月に受け付けた依頼を、現在の状態別に集計しています。時間は中央値です。削減時間は、各プロセスの minutes_saved から求めています。",
	},
}
