package catalog

// consoleRefusals say why the console or the API did not do what was asked.
var consoleRefusals = []Text{
	// Access.
	{
		"Send a token, in the header Authorization: Bearer TOKEN.",
		"ヘッダー Authorization: Bearer TOKEN でトークンを送信してください。",
	},
	{"You are not signed in, so nothing was done.", "サインインしていないため、操作は行われませんでした。"},
	{"That is not this console's token.", "トークンが正しくありません。"},
	{
		"%s has no role here. An administrator can give one in the settings, under [[access]].",
		"%s には権限がありません。管理者が設定の [[access]] で付与できます。",
	},
	{"Your role does not allow this.", "この操作を行う権限がありません。"},
	{"An administrator can see the cause.", "原因は管理者が確認できます。"},

	// What does not exist.
	{"There is no such page.", "ページが見つかりません。"},
	{"Back to the first page", "トップページに戻る"},
	{"There is no such operation. %s lists them.", "そのような操作はありません。一覧は %s にあります。"},
	{"There is no such action.", "そのような操作はありません。"},
	{"There is no process %q.", "プロセス %q はありません。"},
	{"There is no job %q. It may be past its retention.", "ジョブ %q は見つかりません。保存期間を過ぎた可能性があります。"},
	{"More than one job's id starts with %q. Give more of it.", "%q で始まる ID のジョブが複数あります。続きも入力してください。"},
	{
		"Job %s has no such file. A later step or a correction may have replaced it.",
		"ジョブ %s にそのファイルはありません。後のステップや訂正で差し替えられた可能性があります。",
	},
	{"The stored copy of %s is gone, or damaged.", "保存されていた %s は、失われたか破損しています。"},
	{
		"Job %s has no sheet with results. A batch has one once none of its rows is left to run.",
		"ジョブ %s に結果付きのシートはありません。シートは、すべての行の実行が終わると作成されます。",
	},

	// Changes.
	{"Nothing was done: %s", "操作は行われませんでした: %s"},
	{
		"Nothing was done: the form must carry the version of the job that you saw.",
		"フォームにジョブのバージョンが含まれていないため、操作は行われませんでした。",
	},
	{"Nothing was done: the form is too large, or cannot be read.", "フォームが大きすぎるか読み取れないため、操作は行われませんでした。"},
	{"Nothing was done, because the job has changed since you saw it.", "表示した後にジョブが変更されたため、操作は行われませんでした。"},
	{
		"Nothing was done: that notice has been sent, retried or dropped since you saw it.",
		"この通知はすでに送信、再送、または破棄されているため、操作は行われませんでした。",
	},
	{
		"The job has moved on, so this notice would mislead its reader. Drop it instead.",
		"ジョブの状態が変わったため、この通知を送ると誤解を招きます。破棄してください。",
	},
	{"Only the records still have this job, so it cannot be changed.", "このジョブは記録にのみ残っているため、変更できません。"},
	{"Choose a step.", "ステップを選んでください。"},
	{"Name at least one person, by their address.", "メールアドレスを 1 件以上入力してください。"},
	{"Another job holds the same business key.", "同じ業務キーを他のジョブが使用しています。"},
	{
		"The same request has failed. Retry or cancel that job instead.",
		"同じ内容の依頼が失敗したままです。そのジョブを再実行するか、取り消してください。",
	},

	// Filters.
	{"There is no %s %q. Choose from: %s.", "%s に %q は指定できません。次から選んでください: %s"},
	{
		"Write dates as 2026-12-31, 2026-12 or 2026-12-31T09:00, with the earlier one first.",
		"日付は 2026-12-31、2026-12、2026-12-31T09:00 のいずれかの形式で、開始が終了より前になるように指定してください。",
	},
	{"Write the month as 2026-12.", "月は 2026-12 の形式で指定してください。"},
	{
		"The cursor in this address is not a number. Start again from the first page.",
		"URL の cursor が数値ではありません。最初のページから開き直してください。",
	},
	{"limit must be a whole number from 1 to %d.", "limit には 1 から %d までの整数を指定してください。"},
	{"state must be unsent or dead.", "state には unsent または dead を指定してください。"},
	{"This operation has no parameter %q.", "この操作にパラメーター %q はありません。"},

	// A program's request.
	{"The body must be in UTF-8.", "本文は UTF-8 で送信してください。"},
	{"The body must be one JSON object.", "本文は 1 つの JSON オブジェクトにしてください。"},
	{"%s is too long: the limit is %d bytes.", "%s が長すぎます。上限は %d バイトです。"},
	{"%s cannot be a JSON %s.", "%s に JSON の %s は指定できません。"},
	{"%s cannot be read: %s", "%s を読み取れません: %s"},
	{"%s is given more than once.", "%s が複数回指定されています。"},
	{
		"%s: give text, true or false, or a plain number of the right kind.",
		"%s: 文字列、true か false、または型に合った数値（指数表記は不可）を指定してください。",
	},
	{"The Idempotency-Key is empty.", "Idempotency-Key が空です。"},
	{"That Idempotency-Key was used for another request.", "この Idempotency-Key は別の依頼で使用済みです。"},
	{
		"files[%d] needs a name, and its bytes in standard base64.",
		"files[%d] には、名前と標準の base64 で表した内容が必要です。",
	},
	{"A request can have %d files, of %d MB together.", "1 件の依頼に添付できるのは %d ファイル、合計 %d MB までです。"},
	{
		"from: someone who has signed in can only ask in their own name, %s.",
		"from: サインインしている場合は、ご自身のアドレス（%s）でのみ依頼できます。",
	},
	{"from: %q is not a bare mail address.", "from: %q ではなく、メールアドレスだけを指定してください。"},
	{"from: %s is not an allowed sender of %s.", "from: %s は %s の依頼者として許可されていません。"},

	// The console's own trouble.
	{
		"The answer took too long. If this was a search, narrow it by process or date.",
		"時間内に処理が終わりませんでした。検索の場合は、プロセスや日付で絞り込んでください。",
	},
	{"Redis is not available", "Redis に接続できません"},
	{"Redis is too full to take these files just now.", "Redis の空き容量が足りないため、現在これらのファイルを受け付けられません。"},
	{"This cannot be done just now", "現在この操作は行えません"},
	{"The console could not read or store the data", "データの読み書きに失敗しました"},
	{
		"No mail is lost meanwhile: it waits in the inbox. The command mailrun check says more.",
		"この間に届いたメールは受信トレイに残り、失われません。詳細はコマンド mailrun check で確認できます。",
	},
	{
		"If you had just pressed a button, look at the job afterwards, to see whether it took effect.",
		"ボタンを押した直後の場合は、復旧後にジョブを開き、反映されたかどうかをご確認ください。",
	},
	{"The console does not answer, so this page may be out of date.", "コンソールから応答がないため、表示が古い可能性があります。"},
	{"The records cannot be read, so this is only what Redis has.", "記録を読み取れないため、Redis にある分だけを表示しています。"},
}
