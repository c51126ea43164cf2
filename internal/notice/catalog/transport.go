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

// A notice that is not delivered.
var (
	NoticeToRobot = Text{
		"%s is the robot's own address, and mail to it could start a loop",
		"%s はロボット自身のアドレスであり、メールがループするおそれがあります"}
	NoticeNotAllowed = Text{
		"%s is not an allowed recipient: if it should be, add it to recipients.allow",
		"%s は送信先として許可されていません。送信する場合は recipients.allow に追加してください"}
	NoticeBounced = Text{"it bounced: %s", "配信不能の通知が返送されました: %s"}

	DeadTitle = Text{"A mail to %s could not be delivered", "%s 宛てのメールを送信できませんでした"}
	DeadText  = Text{
		`The "%s" notice to %s was not delivered, and is kept as dead. Others to that address may be too.`,
		"%[2]s 宛ての通知（%[1]s）を送信できなかったため、送信不能として保管しています。同じ宛先のほかの通知も送信できていない可能性があります。"}
	DeadSubject = Text{"Subject: %s", "件名: %s"}
	DeadCause   = Text{"Cause: %s", "原因: %s"}
	DeadList    = Text{"To see every dead notice", "送信不能の通知を一覧するには"}
	DeadRetry   = Text{"Once the cause is fixed, to send them", "原因を解消したあと再送するには"}
	DeadDrop    = Text{"To give up on this one", "この通知を破棄するには"}
)

// The mail of check --send-to.
var (
	TestMailSubject = Text{"Test mail from mailrun", "mailrun からのテストメール"}
	TestMailText    = Text{
		"The robot can send mail from %s. Nothing needs to be done.",
		"%s からメールを送信できることを確認しました。ご対応は不要です。"}
)
