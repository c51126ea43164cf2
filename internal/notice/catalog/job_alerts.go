package catalog

// Alerts about one job.
var (
	JobOfRequester      = Text{"Job %s, \"%s\", from %s.", "ジョブ %s「%s」（依頼者: %s）"}
	JobWithoutRequester = Text{"Job %s, \"%s\".", "ジョブ %s「%s」"}
	FailedAlertSubject  = Text{"%s failed at step %s", "%s がステップ %s で失敗しました"}
	FailedAlert         = Text{"%s\n\nReason: %s\n%s%s", "%s\n\n理由: %s\n%s%s"}
	StepDidNotRun       = Text{"The step did not run.", "このステップは実行されていません。"}
	StepReportedError   = Text{"The step ran and reported an error.", "このステップは実行され、エラーで終了しました。"}
	StepOutcomeUnknown  = Text{
		"The outcome is unknown: the step may have done its work. Check before you retry.",
		"結果は不明です。処理が実行済みの可能性がありますので、再実行の前にご確認ください。",
	}
	RequesterTold      = Text{" The requester has been told not to resend.", "依頼者には、再送は不要と連絡済みです。"}
	PausedAlertSubject = Text{"The queue of %s is paused", "%s のキューを一時停止しました"}
	PausedAlert        = Text{
		"%d jobs failed in a row, the last being %s: %s\nMail is still accepted, and waits in the queue.",
		"ジョブが %d 件続けて失敗しました。最後のジョブは %s です: %s\nメールの受付は続けており、依頼はキューで待機します。",
	}
	CancelledAlertSubject = Text{"%s was cancelled after work had begun", "%s は処理の開始後に取り消されました"}
	CancelledAlert        = Text{
		"%s\n\nIt stopped at step %s. Nothing is rolled back, so check whether anything needs undoing.",
		"%s\n\nステップ %s で停止しました。実行済みの処理は元に戻りませんので、取り消しが必要な作業がないかご確認ください。",
	}
	KeptKeyAlertSubject = Text{"%s was rejected after work had begun", "%s は処理の開始後に差し戻されました"}
	KeptKeyAlert        = Text{
		"%s\n\nIt stopped at step %s. A step that is not repeatable had been tried, so its key %q stays held, and a new request for it is rejected.",
		"%s\n\nステップ %s で停止しました。再実行できないステップを実行済みのため、キー %q は保持され、同じ値の新しい依頼は受け付けません。",
	}
	UnheardAlertSubject = Text{"%s was rejected, and has nobody to tell", "%s は差し戻されましたが、連絡先がありません"}
	UnheardAlert        = Text{
		"%s\n\nReason: %s\nNo sender or report_to gets this job's notices.",
		"%s\n\n理由: %s\nこのジョブには、通知を受け取る依頼者も report_to もいません。",
	}
	TakenBackAlertSubject = Text{
		"An approval of %s was taken back after work had begun",
		"%s の承認が、処理の開始後に撤回されました",
	}
	TakenBackAlert = Text{
		"%s\n\n%s approved it, and has now rejected it. Their reason: %s\nA step that is not repeatable had begun, so the job was not stopped. Check whether anything needs undoing.",
		"%s\n\n承認済みの %s から却下の返信がありました。理由: %s\n再実行できないステップが開始済みのため、ジョブは停止していません。取り消しが必要な作業がないかご確認ください。",
	}
	LostAlertSubject = Text{"Job %s has vanished from Redis", "ジョブ %s が Redis から消えています"}
	LostAlert        = Text{
		"Its key was deleted or evicted before the job had ended, so its requester has not been told. Its mail is in the folder %q; moving that back to the inbox starts the job from the beginning.",
		"ジョブの終了前にキーが削除されたため、依頼者には連絡できていません。元のメールはフォルダー「%s」にあります。受信トレイに戻すと、最初から実行されます。",
	}
)

// When to run the command that an alert offers.
var (
	OnceFixed         = Text{"Once the cause is fixed", "原因を解消したら"}
	IfWorkIsDone      = Text{"If the step's work is done", "このステップの処理が済んでいる場合"}
	IfWorkIsNotDone   = Text{"If it is still to be done", "まだ実行されていない場合"}
	ToChangeValue     = Text{"To change a value first", "先に値を変更する場合"}
	ToAskSomeoneElse  = Text{"To ask someone else", "依頼先を変更する場合"}
	ToListFailedRows  = Text{"To list the failed rows", "失敗した行の一覧"}
	ToGoOnWithoutRows = Text{"To go on without them", "失敗した行を除いて続行する場合"}
	ToGiveUp          = Text{"To give up", "中止する場合"}
	ToRetryFailedJobs = Text{"To run the failed jobs again", "失敗したジョブを再実行する場合"}
	ToRetryFailedRows = Text{
		"Once the other rows have run, to run the failed ones again",
		"残りの行の終了後、失敗した行を再実行する場合",
	}
	ToSeeHowFar       = Text{"To see how far it got", "進行状況の確認"}
	ToRunItAllTheSame = Text{"To run it, once it is in order", "問題を解消して実行する場合"}
)

// An approval is overdue, and nobody in escalate_to may give it.
var (
	NotEscalatedSubject = Text{"%s is overdue at step %s, with nobody to escalate to", "%s のステップ %s が滞っていますが、エスカレーション先がいません"}
	NotEscalated        = Text{
		EN: "%s\n\n%s may not approve this request, having made, changed or already approved it. It goes on waiting for %s.",
		JA: "%s\n\n%s は、この依頼の申請、修正または承認をされているため、承認できません。引き続き %s の回答を待ちます。",
	}
)
