package catalog

// Mail that stays in an inbox.
var (
	InboxNoRoom = Text{
		"Redis is nearly full, so new requests wait in the inbox (%d). Approvals and cancellations are still heard. Raise maxmemory or shorten retention.",
		"Redis の空き容量が少ないため、新しい依頼 %d 件が受信トレイで待機しています。承認と取消は引き続き受け付けます。maxmemory を増やすか、retention を短くしてください。"}
	InboxStuck = Text{
		"Mail cannot be verified, fetched or moved, and waits in the inbox (%d). The log of dispatch has the cause.",
		"検証・取得・移動のいずれかができないメールが %d 件、受信トレイに残っています。原因は dispatch のログをご確認ください。"}
	InboxOld = Text{
		"Mail older than max_age is left alone in the inbox (%d). Move it away, set since, or raise max_age to run it.",
		"max_age より古いメール %d 件は、処理せず受信トレイに残しています。別のフォルダーへ移すか、since を設定してください。処理する場合は max_age を延ばしてください。"}
	InMailbox = Text{"Mailbox %s: %s", "メールボックス %s: %s"}
)

// One of several mailboxes that cannot be used.
var (
	MailboxTrouble = Text{"A mailbox cannot be used (%s)", "メールボックスを使用できません（%s）"}
	MailboxUnread  = Text{
		"The mailbox %s cannot be read, so its mail waits there. The other mailboxes go on. The last error: %s",
		"メールボックス %s を読み取れないため、メールは受信トレイに残っています。ほかのメールボックスは動作しています。最後のエラー: %s"}
	MailboxUnsent = Text{
		"The mailbox %s cannot send, so its notices wait in the outbox. The other mailboxes go on. The last error: %s",
		"メールボックス %s から送信できないため、通知は送信待ちのまま残っています。ほかのメールボックスは動作しています。最後のエラー: %s"}
)
