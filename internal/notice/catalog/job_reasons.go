package catalog

// Why a job has failed, or is to be tried later.
var (
	JobDamaged = Text{
		"its record in Redis was edited and cannot be read (%s)",
		"Redis 上の記録が書き換えられており、読み取れません（%s）",
	}
	ProcessGone   = Text{"process %q is not in the settings", "プロセス %q が設定にありません"}
	BatchVanished = Text{"its batch has vanished from Redis", "一括処理のジョブが Redis から消えています"}
	StepVanished  = Text{"step %q has vanished from the settings", "ステップ %q が設定からなくなっています"}
	StepMayBeDone = Text{
		"step %[1]q is new and step %[2]q has gone, so its work may have been done under that name; if it was renamed, add was = [%[2]q] to it",
		"ステップ %[1]q が追加され、%[2]q がなくなっているため、実行済みの処理かどうか判断できません。名称変更であれば was = [%[2]q] を追加してください",
	}
	StepMayBeOwed = Text{
		"step %[1]q is new and step %[2]q has gone before it ran, so it cannot be told whether to run it; if it was renamed, add was = [%[2]q] to it",
		"ステップ %[1]q が追加され、未実行の %[2]q がなくなっているため、実行すべきか判断できません。名称変更であれば was = [%[2]q] を追加してください",
	}
	StepChangedForm = Text{
		"step %q has run before as another kind of step, so its work may be done already",
		"ステップ %q は別の種類のステップとして実行済みのため、処理が済んでいる可能性があります",
	}
	StepNoLongerRepeatable = Text{
		"step %q was to be tried again, but is no longer repeatable",
		"ステップ %q は再試行の予定でしたが、再実行できない設定に変わりました",
	}
	ValueMayBeRenamed = Text{
		"the value %[1]s is new and %[2]s has gone; if it was renamed, add aliases = [%[2]q] to it, and otherwise set it with `mailrun edit`",
		"%[1]s が追加され、%[2]s がなくなっています。名称変更であれば aliases = [%[2]q] を追加し、そうでなければ `mailrun edit` で値を設定してください",
	}
	ValueNowRequired = Text{
		"an approval depends on %s, which is now required and has no value; set it with `mailrun edit`",
		"承認の要否を決める %s が必須になりましたが、値がありません。`mailrun edit` で設定してください",
	}
	CannotJudge     = Text{"the condition `%s` cannot be judged: %s", "条件 `%s` を判定できません: %s"}
	WrongValueGiven = Text{"the step's values are wrong or missing: %s", "ステップが返した値に誤りか不足があります: %s"}
	NoDateToWaitFor = Text{
		"there is no date to wait for: %s has no value",
		"%s に値がないため、いつまで待機するか決められません",
	}
	StepPostponed    = Text{"the step asked to be tried later", "ステップが後での再試行を求めました"}
	PostponedForADay = Text{
		"the step has asked to be tried later (exit 75) for a day",
		"ステップが後での再試行（終了コード 75）を 1 日求め続けています",
	}
	WorkerDiedInStep = Text{
		"the worker died or lost its lease while the step ran",
		"ステップの実行中にワーカーが停止したか、応答しなくなりました",
	}
	WorkerDiedBeforeStep = Text{"the worker died before it began the step", "ステップの開始前にワーカーが停止しました"}
	WorkerStopping       = Text{"the worker is stopping", "ワーカーを停止します"}
	TooFewReplicas       = Text{"too few replicas", "Redis のレプリカが不足しています"}
	WorkersKeepDying     = Text{
		"%d workers in a row died before they began the step",
		"ステップの開始前にワーカーが %d 回続けて停止しました",
	}
	RowsFailed     = Text{"%d of %d rows failed", "%[2]d 行中 %[1]d 行が失敗しました"}
	ChildFailed    = Text{"its child %s failed at %s: %s", "子ジョブ %s が %s で失敗しました: %s"}
	ChildCancelled = Text{
		"its child %s was cancelled; a retry starts another",
		"子ジョブ %s が取り消されました。再実行すると新しい子ジョブを開始します",
	}
	ChildVanished = Text{
		"its child %s has vanished from Redis; a retry starts another",
		"子ジョブ %s が Redis から消えています。再実行すると新しい子ジョブを開始します",
	}
	TaskExpired = Text{
		"the task expired before %s said that it was done",
		"%s から完了の連絡がないまま、作業の期限が過ぎました",
	}
	ListComesToNobody = Text{"%s comes to nobody: %s", "%s に該当する人がいません: %s"}
	ListHasOutsider   = Text{
		"%s comes to %s, whom recipients.allow does not let the robot mail",
		"%s に該当する %s は recipients.allow に含まれないため、メールを送れません",
	}
	OnlyApproverIsRequester = Text{
		"the only approver is the requester, who cannot approve their own request",
		"承認者が依頼者本人だけです。本人は自分の依頼を承認できません",
	}
	AllApproversBarred = Text{
		"none of %s may approve: each made or corrected the request, or approved an earlier step",
		"%s はいずれも、依頼者、修正者、または前のステップの承認者であるため承認できません",
	}
	TooFewApprovers = Text{
		"%d people must approve, but only these may: %s",
		"%d 人の承認が必要ですが、承認できるのは %s だけです",
	}
)

// What requesters and approvers read.
var (
	NoAnswerInTime = Text{"The approval request expired without an answer.", "承認依頼に回答がないまま、期限が過ぎました。"}
	RejectedBy     = Text{"rejected by %s", "%s が却下しました"}
	KeyTaken       = Text{
		"%s: \"%s\" is already in progress or done, so it was not run again.",
		"%s:「%s」はすでに処理中または処理済みのため、重複して実行しませんでした。",
	}
	EqualsFailed = Text{
		"It equals job %s, which has failed and is with the operators. The reply \"run anyway\" starts it all the same.",
		"同じ内容の依頼（%s）がエラーで停止しており、運用担当者が対応中です。別件であれば、「再実行」の返信で処理を開始します。",
	}
	EqualsEarlier = Text{
		"It equals job %s, which is under way or done. The reply \"run anyway\" starts it all the same.",
		"同じ内容の依頼（%s）が処理中または処理済みです。別件であれば、「再実行」の返信で処理を開始します。",
	}
	RowRepeats = Text{
		"An earlier request had the same row, so it was not run again.",
		"以前の依頼に同じ行があるため、重複して実行しませんでした。",
	}
	RowCounts = Text{"Rows: %d completed, %d rejected.", "完了 %d 行、要修正 %d 行"}
	RowResent = Text{
		"It came again in request %s, and needs nothing more here.",
		"依頼 %s で再送済みのため、対応は不要です。",
	}
	RowStopped = Text{
		"A system error stopped this row. The operators have been told; please do not send it again.",
		"システムエラーのため停止しました。運用担当者に連絡済みですので、再送は不要です。",
	}
	RowUnfinished = Text{
		"This row has not finished yet. Please do not send it again.",
		"この行はまだ処理中です。再送は不要です。",
	}
	RowCancelledMidway = Text{
		"Cancelled after work had begun. Please ask the operators whether it was done.",
		"処理の途中で取り消されました。完了しているかどうかは運用担当者にご確認ください。",
	}
	FirstMail = Text{
		"[First mail. It has since been changed: the values above are the ones that count.]\n%s",
		"［最初のメール。その後に変更があり、上記の値が有効です］\n%s",
	}
	LaterCorrection = Text{"[Correction]\n%s", "［修正の返信］\n%s"}
	SameAsBefore    = Text{
		"Your reply has the same values and files as before.",
		"ご返信の内容と添付ファイルは、前回と同じでした。",
	}
	GiveOneValue      = Text{"please give one value.", "値を 1 つご記入ください。"}
	NobodyToAsk       = Text{"This job has no requester who could answer.", "この依頼には、質問に回答できる依頼者がいません。"}
	CannotDelegateNow = Text{
		"This step has been changed in the settings, so only an operator can pass it on.",
		"このステップは設定が変更されたため、委任できません。運用担当者にご連絡ください。",
	}
	CannotDelegateAfterApproving = Text{"You have approved it already.", "すでに承認をいただいています。"}
	CannotDelegateToSelf         = Text{"That is your own address.", "ご本人のアドレスが指定されています。"}
	CannotWriteTo                = Text{"The robot may not write to %s.", "%s にはメールを送れません。"}
	MayNotApprove                = Text{
		"%s may not approve it: they made or corrected the request, or approved an earlier step.",
		"%s は、依頼者、修正者、または前のステップの承認者であるため承認できません。",
	}
	WouldCountTwice = Text{
		"%s is needed as an approver already, and nobody counts twice.",
		"%s はすでに承認者であり、1 人で 2 人分の承認はできません。",
	}
)
