package catalog

// What `status --check` and the alerts say of a fault that lasts.
var (
	FailedJobs   = Text{"Failed jobs of %s: %d.", "%s の失敗したジョブ: %d 件"}
	PausedItself = Text{"The queue of %s was paused after too many failures in a row.", "%s のキューは、失敗が続いたため一時停止しています。"}
	StageNotRun  = Text{"The %s stage has not run since %s, on %s.", "%s が %s から実行されていません（ホスト: %s）。"}
	StageFailing = Text{
		"The %s stage has not worked since %s. Its last error, on %s: %s",
		"%s が %s から正常に動作していません。ホスト %s での最後のエラー: %s",
	}
	DeadNotices  = Text{"Notices that could not be delivered: %d.", "配信できなかった通知: %d 件"}
	NoticeUnsent = Text{"A notice has been unsent since %s.", "%s から未送信の通知があります。"}
)

// The subjects of those alerts, and the word that a fault is over.
var (
	StageStoppedTitle    = Text{"The %s stage has stopped", "%s が停止しています"}
	ProcessUnservedTitle = Text{"No worker serves %s", "%s を担当するワーカーがありません"}
	BacklogTitle         = Text{"The queue of %s is falling behind", "%s のキューが滞留しています"}
	OutboxTitle          = Text{"Notices are not going out", "通知の送信が滞っています"}
	InboxTitle           = Text{"Mail is left in the inbox (%s)", "受信トレイに未処理のメールがあります（%s）"}
	ClearedTitle         = Text{"Cleared: %s", "復旧: %s"}
	ClearedText          = Text{"This is no longer so, and nothing needs to be done.", "この問題は解消しました。ご対応は不要です。"}
)

// An outage of Redis, of which only the alert command hears.
var (
	RedisDownTitle = Text{"Redis does not answer", "Redis に接続できません"}
	RedisDownText  = Text{"%s\nMail waits in the inbox, and no job runs.", "%s\nメールは受信トレイに残り、ジョブは実行されません。"}
	RedisBackTitle = Text{"Redis answers again", "Redis への接続が回復しました"}
)

// The daily reminder of failed jobs.
var (
	UnsettledTitle = Text{"Failed jobs that nobody has settled: %d", "未対応の失敗ジョブ: %d 件"}
	UnsettledText  = Text{"Their requesters are waiting. The oldest come first.\n\n%s", "依頼者が結果をお待ちです。古い順に記載します。\n\n%s"}
)
