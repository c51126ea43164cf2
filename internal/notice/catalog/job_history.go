package catalog

// How the parts of a line in a job's history are joined.
var (
	HistorySeparator = Text{"; ", "、"}
	WithWords        = Text{"%s: %s", "%s:「%s」"}
)

// What happens to a job's steps.
var (
	StepBegan         = Text{"began %s (attempt %d)", "%s を開始（%d 回目）"}
	StepFinished      = Text{"finished %s", "%s が完了"}
	StepPassed        = Text{"passed over %s", "%s は条件に該当せず省略"}
	StepRefused       = Text{"rejected by %s", "%s が差し戻し"}
	NextTry           = Text{"%s: %s; next try in %s", "%s: %s。%s 後に再試行"}
	QueuedAgain       = Text{"queued again: %s", "キューに戻しました: %s"}
	QueuedFor         = Text{"queued for %s", "%s の実行待ち"}
	KeyClaimed        = Text{"holds the key %q", "キー %q を確保"}
	RejectedForKey    = Text{"rejected: its key is held by another job", "他のジョブがキーを使用しているため差し戻し"}
	WaitsUntil        = Text{"%s waits until %s", "%s は %s まで待機"}
	WaitOver          = Text{"the wait at %s is over", "%s の待機が終了"}
	WaitsForJob       = Text{"waits for job %s", "ジョブ %s の終了待ち"}
	ChildRejected     = Text{"job %s was rejected", "ジョブ %s が差し戻されました"}
	WaitsForRows      = Text{"waits for its rows", "各行の終了待ち"}
	RowsFinished      = Text{"finished its rows", "すべての行が終了"}
	SheetNoLongerFits = Text{"rejected: the sheet no longer fits", "シートが現在の設定に合わないため差し戻し"}
	WaitsForPeople    = Text{"waits until the people file can be read", "名簿を読み取れるようになるまで待機"}
	PeopleReadable    = Text{"the people file can be read again", "名簿を読み取れるようになりました"}
	JobCompleted      = Text{"completed", "完了"}
	JobFailed         = Text{"failed at %s: %s", "%s で失敗: %s"}
	JobCancelled      = Text{"cancelled", "取り消し"}
)

// What people are asked, and what they answer.
var (
	AskedToApprove    = Text{"asked %s to approve %s", "%s に %s の承認を依頼"}
	AskedToDo         = Text{"asked %s to do %s", "%s に %s の作業を依頼"}
	NoLongerAsked     = Text{"no longer asks %s", "%s への依頼を取り下げ"}
	Reminded          = Text{"reminded %s", "%s に再度依頼"}
	Escalated         = Text{"escalated %s", "%s をエスカレーション"}
	Delegated         = Text{"delegated %s to %s", "%s を %s に委任"}
	DelegationRefused = Text{"could not delegate to %s: %s", "%s には委任できませんでした: %s"}
	StepApproved      = Text{"approved %s", "%s を承認"}
	StepApprovedFor   = Text{"approved %s on behalf of %s", "%[2]s の代理で %[1]s を承認"}
	EnoughApprovals   = Text{"%s has all the approvals that it now needs", "%s に必要な承認がそろいました"}
	StepDeclined      = Text{"rejected %s", "%s を却下"}
	ApprovalTakenBack = Text{"took an approval back", "承認を撤回"}
	ApprovalExpired   = Text{"the approval of %s expired", "%s の承認期限切れ"}
	ApprovalVoid      = Text{
		"%s is to be asked again, since its values have changed",
		"値が変わったため、%s の承認を取り直します",
	}
	TaskDone            = Text{"did %s", "%s の作業を完了"}
	TaskNotComplete     = Text{"answered %s, which stays open", "%s に返信（未完了）"}
	ReplyNotUnderstood  = Text{"replied with words that decide nothing", "判断できない返信"}
	QuestionAsked       = Text{"asked the requester", "依頼者に質問"}
	QuestionNotPassedOn = Text{"asked, but there is no requester to answer", "質問しましたが、回答できる依頼者がいません"}
	QuestionAnswered    = Text{"answered", "回答"}
	CorrectedByReply    = Text{"corrected by reply", "返信で修正"}
	RejectedAgain       = Text{"rejected again", "再度差し戻し"}
	AskedWhichFiles     = Text{
		"sent %s, and was asked whether that adds to the files or replaces them",
		"%s を送付（追加か差し替えかを確認中）",
	}
	HeldAsRepeat = Text{"held back, since it equals job %s", "ジョブ %s と同じ内容のため保留"}
	RunsAnyway   = Text{"asked for it to run anyway", "重複を承知のうえで実行を指示"}
)

// What operators do.
var (
	RetriedFrom    = Text{"retried from %s", "%s から再実行"}
	StepSkipped    = Text{"skipped %s", "%s をスキップ"}
	ValueSupplied  = Text{"supplied %s as %q", "%s に %q を入力"}
	ValueEdited    = Text{"edited %s from %q to %q", "%s を %q から %q に変更"}
	ValueConfirmed = Text{"confirmed the value of %s", "%s の値を確認"}
	StepReassigned = Text{"reassigned %s to %s", "%s の依頼先を %s に変更"}
)

// What a change of the settings does to a job.
var (
	StepRenamed  = Text{"step %s is now called %s", "ステップ %s は %s に名称変更されました"}
	StepGone     = Text{"step %s has gone from the settings", "ステップ %s が設定からなくなりました"}
	StepBypassed = Text{
		"step %s was added behind the job, and does not run for it",
		"ステップ %s は通過済みの位置に追加されたため、実行しません",
	}
	ValueRenamed     = Text{"%s is now called %s", "%s は %s に名称変更されました"}
	DefaultApplied   = Text{"%s takes its new default, %q", "%s に新しい既定値 %q を適用しました"}
	WouldFail        = Text{"it would fail: %s", "失敗します: %s"}
	WouldAskApproval = Text{"it would go back for the approval %s", "承認 %s に戻ります"}
)
