package catalog

// Trouble with the records.
var (
	RecordsDelayed = Text{"The records are delayed", "記録の保存が遅れています"}
	RecordsDown    = Text{
		"The records cannot be written. Work and notices go on, and Redis keeps every job and file until the records have caught up. The error: %s",
		"記録を書き込めません。処理と通知は続いており、記録が追いつくまで、ジョブとファイルはすべて Redis に保持されます。エラー: %s"}
	RedisBehind   = Text{"Redis has lost data that the records have", "記録にあるデータが Redis から失われています"}
	RedisWentBack = Text{
		"Redis was restored from a backup or emptied, so work that was done may run again. Stop dispatch and work, then reconcile.",
		"Redis がバックアップから復元されたか、空になりました。実行済みの処理が再度実行されるおそれがあります。dispatch と work を停止してから reconcile を実行してください。"}
)

// Redis's memory.
var (
	RedisNearlyFull = Text{
		"Redis uses %d%% of its maxmemory of %d MB. From 80%%, new requests wait in the inbox. Raise maxmemory or shorten retention.",
		"Redis の使用量が maxmemory（%[2]d MB）の %[1]d%% に達しています。80%% を超えると、新しい依頼は受信トレイで待機します。maxmemory を増やすか、retention を短くしてください。"}
	RecordsFreeRedis = Text{"With [records], the files of ended jobs leave Redis.", "[records] を設定すると、終了したジョブのファイルは Redis の外に保存されます。"}
	NoRoomForRows    = Text{
		"the sheet's %d rows need about %d MB in Redis, which has room for %d MB below 80%% of its maxmemory. No row has run. Raise maxmemory and retry, or cancel and have it sent in parts",
		"シートの %d 行には Redis に約 %d MB が必要ですが、maxmemory の 80%% までの空きは %d MB です。どの行も実行していません。maxmemory を増やして再実行するか、取り消して分割送信を依頼してください"}
)

// What became of a mail that did not do what it asked for.
var (
	MailReadBefore = Text{"this mail was read before, and did nothing more", "このメールは読み取り済みのため、再度は処理していません"}
	MailRepeats    = Text{"it repeats another request, or its key is held", "ほかの依頼と重複しているか、キーが使用済みです"}
)

// What `reconcile` writes on a job.
var (
	WentFurther = Text{
		"Redis was restored or lost, and this job had gone further than it remembers. Find out what was done before you retry, skip or cancel it.",
		"Redis の復元または消失により、このジョブの進行状況の一部が失われました。再実行・スキップ・取消の前に、どこまで処理されたかをご確認ください。"}
	KeyWasHeld = Text{
		"It took its key while Redis had forgotten that job %s holds it, so it may repeat that job's work.",
		"ジョブ %s が保持しているキーを、Redis の消失中に取得しました。処理が重複するおそれがあります。"}
)

// RecordWords has the headings and labels of record.html, under the names that its template uses.
func RecordWords() map[string]Text {
	return map[string]Text{
		"title":       {"Record of a request", "依頼の記録"},
		"job":         {"Job", "ジョブ"},
		"state":       {"State", "状態"},
		"reason":      {"Reason", "理由"},
		"requester":   {"Requester", "依頼者"},
		"caller":      {"Submitted through", "登録元"},
		"mailbox":     {"Mailbox", "メールボックス"},
		"received":    {"Received", "受付日時"},
		"ended":       {"Ended", "終了日時"},
		"key":         {"Business key", "業務キー"},
		"owner":       {"Started by job", "親ジョブ"},
		"text":        {"The request", "依頼の本文"},
		"corrections": {"Corrections", "訂正"},
		"values":      {"Values", "項目"},
		"decisions":   {"Approvals", "承認"},
		"noDecisions": {"Nobody approved or refused this request.", "この依頼に対する承認・却下はありません。"},
		"void":        {"no longer counts", "現在は無効"},
		"for":         {"on behalf of", "代理元"},
		"asked":       {"Asked", "依頼日時"},
		"comment":     {"Comment", "コメント"},
		"words":       {"In their words", "返信の本文"},
		"questions":   {"Questions and answers", "質問と回答"},
		"steps":       {"Steps", "ステップ"},
		"result":      {"Result", "結果"},
		"rows":        {"Rows", "行"},
		"row":         {"Row", "行"},
		"files":       {"Files", "ファイル"},
		"file":        {"File", "ファイル"},
		"bytes":       {"Bytes", "バイト"},
		"missing":     {"missing or damaged", "欠落または破損"},
		"mails":       {"Mails received", "受信したメール"},
		"history":     {"History", "履歴"},
		"when":        {"When", "日時"},
		"who":         {"Who", "担当"},
		"what":        {"What", "内容"},
		"written":     {"Written by mailrun", "mailrun による出力"},
		"check": {
			"SHA256SUMS lists the checksum of every file in this folder. `sha256sum -c SHA256SUMS` checks them.",
			"このフォルダーの各ファイルのチェックサムは SHA256SUMS にあります。`sha256sum -c SHA256SUMS` で検証できます。"},
		"rejected": {"Rejected", "却下"},
		"approved": {"Approved", "承認"},
		"ran":      {"Ran", "実行"},
		"child":    {"Ran another process", "別の業務を実行"},
		"done":     {"Done by a person", "担当者が完了"},
		"waited":   {"Waited", "待機"},
		"passed":   {"Not needed", "対象外"},
		"bypassed": {"Added later", "後から追加"},
		"skipped":  {"Skipped", "スキップ"},
	}
}

// RecordSent is a line of a record's history.
var RecordSent = Text{"sent the notice %q to %s", "%[2]s 宛てに通知（%[1]s）を送信"}
