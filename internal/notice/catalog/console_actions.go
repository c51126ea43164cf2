package catalog

// consoleActions are the words of the console's buttons and forms, and of what it says afterwards.
var consoleActions = []Text{
	// The forms for one job.
	{"Retry", "再実行"},
	{"The job goes on from the step at which it stopped.", "停止したステップからジョブを再開します。"},
	{"I have checked: run it again", "確認したので再実行する"},
	{"Retry the failed rows (%d)", "失敗した行を再実行（%d 行）"},
	{"Retry step %s", "ステップ「%s」を再実行"},
	{"Go back to a step", "前のステップに戻す"},
	{
		"That step and all after it run again, and their approvals are asked for again.",
		"選んだステップ以降をすべてやり直します。その間の承認も改めて依頼します。",
	},
	{"Finished steps that run again: %d.", "やり直しになる完了済みステップ: %d 件。"},
	{"Of those, not safe to repeat: %d.", "うち、二重に実行すると問題があるもの: %d 件。"},
	{"Run again from that step", "このステップから再実行"},
	{"Skip", "スキップ"},
	{"Skip step %s", "ステップ「%s」をスキップ"},
	{
		"The job goes on as if the step had been done. Do this when its work is done, or not needed.",
		"このステップは済んだものとして先へ進みます。作業が済んでいる場合や、不要な場合にお使いください。",
	},
	{"Edit values", "値を編集"},
	{
		"Approvals are asked for again. A failed or rejected job stays so until you retry it.",
		"承認は改めて依頼します。失敗または差し戻しのジョブは、再実行するまでそのままです。",
	},
	{"Save the values", "値を保存"},
	{"Ask someone else", "依頼先を変更"},
	{
		"These people are asked instead. The request that is out no longer counts.",
		"指定した方に改めて依頼します。送信済みの依頼は無効になります。",
	},
	{"Their addresses", "新しい依頼先のメールアドレス"},
	{"Asked now:", "現在の依頼先:"},
	{"Send the request", "依頼を送信"},
	{"Cancel", "取り消す"},
	{"Cancel the job", "ジョブを取り消す"},
	{
		"The job stops for good, and those who hear of it are told. Nothing is rolled back.",
		"ジョブを終了し、関係者に通知します。再開はできず、実行済みの処理も元には戻りません。",
	},
	{"Back", "戻る"},

	// What an action may repeat or give up.
	{
		"Check first that %s did not do its work, or it will be done twice. If it did, skip the step instead.",
		"「%s」の処理が済んでいないことを先にご確認ください。済んでいると二重に実行されます。その場合はスキップしてください。",
	},
	{
		"Failed rows that will run again: %d. The outcome of %d of them is unknown, so their work may be done twice.",
		"失敗した %d 行を再実行します。うち %d 行は結果が不明のため、二重に処理されるおそれがあります。",
	},
	{
		"It was held back for equalling an earlier request, whose work it may repeat.",
		"以前の依頼と同じ内容のため保留されたジョブです。同じ処理を繰り返すおそれがあります。",
	},
	{
		"It was rejected, and its requester may have sent it again since. A retry takes it up again.",
		"差し戻されたジョブです。依頼者がすでに再送しているかもしれません。再実行すると、この依頼の処理を再開します。",
	},
	{
		"Failed rows that will be given up for good: %d. To settle only some, open those rows instead.",
		"失敗した %d 行は、今後処理されません。一部の行だけを扱う場合は、その行を開いてください。",
	},
	{"Rows that will never be done: %d.", "処理されずに終わる行: %d 行。"},
	{"Step %s is running, and will be stopped midway.", "ステップ「%s」は実行中のため、途中で停止します。"},

	// Many jobs at once.
	{"Select %s", "「%s」を選択"},
	{"Retry all…", "すべて再実行…"},
	{"Cancel all…", "すべて取り消す…"},
	{"Retry selected…", "選択分を再実行…"},
	{"Cancel selected…", "選択分を取り消す…"},
	{"Retry jobs", "まとめて再実行"},
	{"Cancel jobs", "まとめて取り消す"},
	{"No job is selected to which this can be done.", "この操作を行えるジョブが選択されていません。"},
	{"Jobs that will go on from the step at which they stopped: %d.", "%d 件のジョブを、停止したステップから再開します。"},
	{
		"Jobs that will stop for good: %d. Those who hear of them are told, and nothing is rolled back.",
		"%d 件のジョブを終了し、関係者に通知します。再開はできず、実行済みの処理も元には戻りません。",
	},
	{"Running, and to be stopped midway: %d.", "実行中のため途中で停止するもの: %d 件。"},
	{"With an unknown outcome, so that their work may have been done: %d.", "結果が不明で、処理が済んでいる可能性があるもの: %d 件。"},
	{"Left out, because a retry may do their work twice: %d.", "二重に処理されるおそれがあるため、%d 件を対象から外しています。"},
	{"I have checked them: retry these too", "確認したので、これらも再実行する"},
	{"These are the first 1,000. Do it again for the rest.", "先頭の 1,000 件が対象です。残りは、もう一度同じ操作を行ってください。"},
	{"To check first", "先に確認が必要なジョブ"},
	{"This cannot be done to these", "この操作を行えないジョブ"},

	// What was done.
	{"Nothing was changed.", "変更はありませんでした。"},
	{"The job was retried.", "ジョブを再実行しました。"},
	{"The step was skipped.", "ステップをスキップしました。"},
	{"The values were saved.", "値を保存しました。"},
	{"The job was reassigned.", "依頼先を変更しました。"},
	{"The job was cancelled.", "ジョブを取り消しました。"},
	{"Retried: %d.", "%d 件を再実行しました。"},
	{"Cancelled: %d.", "%d 件を取り消しました。"},
	{"Left as they were: %d.", "%d 件は変更できませんでした。"},
	{"The first change was by %s: %s.", "最初の変更は %s によるものです（%s）。"},
	{"This is the job as it is now.", "現在の状態は次のとおりです。"},

	// Queues and notices.
	{"Pause", "一時停止"},
	{"Resume", "再開"},
	{"The queue of %s is paused. Requests are still taken, and wait.", "%s のキューを一時停止しました。依頼の受付は続き、実行待ちになります。"},
	{"The queue of %s runs again.", "%s のキューを再開しました。"},
	{"Drop", "破棄"},
	{"Never send it", "送らずに破棄する"},
	{
		"The notice to %s will be tried at the next send. If it fails again, it will be listed here.",
		"%s 宛ての通知を次回の送信時に再送します。再び失敗した場合は、ここに表示されます。",
	},
	{"The notice to %s was dropped.", "%s 宛ての通知を破棄しました。"},
}
