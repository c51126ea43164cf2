package catalog

// Why a mail makes no job.
var (
	ReplyToNoNotice = Text{"This is a reply, but not to one of the robot's notices, so nothing was started or changed. " +
		"About an earlier request, please reply to the robot's notice. For a new one, write a new mail.",
		"ロボットからの通知以外への返信のため、処理の開始や変更は行っておりません。" +
			"以前のご依頼についてはロボットからの通知にご返信ください。新しいご依頼は新規メールでお送りください。"}
	NoSuchSubject = Text{"The subject does not ask for any process that the robot knows. A question starts nothing, and nor does a report of trouble or of an outcome.",
		"件名に該当する処理が見つかりませんでした。ご質問や、不具合・結果のご報告の形の件名では、処理を開始しません。"}
	ProcessNotOpen = Text{"The process %s is not open to this sender. Please ask the operators if you need it.",
		"処理「%s」は、このアドレスからはご依頼いただけません。必要な場合は運用担当者にご相談ください。"}
	NoRuleFits = Text{"This address is read by a robot, which does not take mail of this kind. Nothing was started.",
		"このアドレスはロボットが自動で処理しており、お送りいただいたメールは受付の対象外です。処理は開始していません。"}
	NoFileFits = Text{"This address is read by a robot, which needs an attached file named like %s. Nothing was started.",
		"このアドレスはロボットが自動で処理しており、添付ファイル（%s）が必要です。処理は開始していません。"}
	MailTooLarge = Text{"The mail is larger than the limit of %d MB. Please send smaller or fewer files.",
		"メールのサイズが上限（%d MB）を超えています。添付ファイルを小さくするか、分けてお送りください。"}
)

// The daily word about refused mail.
var (
	UnansweredTitle = Text{"Mail was refused, and its senders were not told: %d", "送信者に通知せず受付を見送ったメール: %d 件"}
	UnansweredText  = Text{
		"These mails started no work, and the robot may not answer them. They are in their mailbox's folder for rejected mail. " +
			"The latest come first. This alert is sent at most once a day.\n\n%s",
		"次のメールは処理を開始しておらず、ロボットから送信者への返信もできません。メールは各メールボックスの差し戻し用フォルダーにあります。" +
			"新しい順に記載します。この通知は 1 日 1 回までです。\n\n%s"}
)

// A sender who is past senders.per_hour.
var (
	FloodTitle = Text{"Requests from %s wait in the inbox", "%s からの依頼が受信トレイで待機しています"}
	FloodText  = Text{
		"%[1]s has sent mailbox %[2]s more than %[3]d requests within an hour. The rest wait in the inbox, and %[3]d are taken each hour. " +
			"If they are a mistake, move them out of the inbox. If they are wanted now, raise senders.per_hour.",
		"%[1]s からメールボックス %[2]s への依頼が、1 時間に %[3]d 件を超えました。残りは受信トレイで待機し、1 時間ごとに %[3]d 件ずつ受け付けます。" +
			"誤送信の場合は受信トレイから移動してください。すぐに処理する場合は senders.per_hour を増やしてください。"}
)
