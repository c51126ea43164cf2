package catalog

import (
	"cmp"
)

// What an operator can do to a job, as it ends a sentence that refuses it.
var (
	Retried    = Text{"retried", "再実行"}
	Skipped    = Text{"skipped", "スキップ"}
	Edited     = Text{"edited", "編集"}
	Reassigned = Text{"reassigned", "依頼先を変更"}
)

// Why an operator's command is refused.
var (
	WrongState        = Text{"a %s job cannot be %s", "「%s」のジョブは%sできません"}
	NotWhileRowsRun   = Text{"it cannot be %s while its rows are running", "行の実行中は%sできません"}
	NotWhileChildRuns = Text{
		"it cannot be %s while it waits for its child, %s",
		"子ジョブ %[2]s の終了待ちの間は%[1]sできません",
	}
	ChildUnfinished = Text{
		"its child %s is not finished: change that job, or cancel it first",
		"子ジョブ %s が終了していません。子ジョブを操作するか、先に取り消してください",
	}
	CancelDamaged        = Text{"%s: cancel it", "%s。取り消してください"}
	ProcessNotInSettings = Text{
		"process %q is not in %s: use settings that have it, or cancel the job",
		"プロセス %q が %s にありません。このプロセスを含む設定を使うか、ジョブを取り消してください",
	}
	BatchNotAtRows = Text{
		"its batch is %s and not at its rows, so change the batch: %s",
		"一括処理のジョブは「%s」で、行を実行する段階にありません。ジョブ %s を操作してください",
	}
	RejectedRowIsRequesters = Text{
		"a rejected row is the requester's to fix, by sending the sheet again",
		"差し戻された行は、依頼者がシートを修正して再送します",
	}
	AlreadyEnded           = Text{"it is already %s", "すでに「%s」です"}
	NotAtApproval          = Text{"it is not at an approval step or a task", "承認または作業のステップではありません"}
	RequesterCannotApprove = Text{"the requester cannot approve their own request", "依頼者は自分の依頼を承認できません"}
	NotARecipient          = Text{
		"%q is not an address that recipients.allow lets the robot mail",
		"%q は recipients.allow に含まれないため、メールを送れません",
	}
	StillWrong = Text{
		"the request is still wrong; `mailrun edit` changes its parameters:\n%s",
		"依頼の内容にまだ誤りがあります。先に値を編集してください:\n%s",
	}
	NoSuchStep      = Text{"process %s has no step %q", "プロセス %s にステップ %q はありません"}
	CannotGoForward = Text{
		"it has not reached step %q, and retry cannot go forward",
		"ステップ %q にはまだ到達していません。先のステップから再実行することはできません",
	}
	ApprovalCannotBeSkipped = Text{
		"an approval cannot be skipped; `mailrun reassign` gives it to someone else",
		"承認はスキップできません。依頼先の変更はできます",
	}
	NoStepToSkip    = Text{"it has no step left to skip: retry it", "スキップできるステップが残っていません。再実行してください"}
	SkipNeedsValues = Text{
		"later steps count on the values that this one gives; supply them with --set NAME=VALUE:\n%s",
		"このステップが返す値は後のステップで使われます。値を入力してください:\n%s",
	}
	ApprovedRowsAreFixed = Text{
		"the sheet was approved as it is, so its rows cannot be edited",
		"シートはこの内容で承認されているため、行を編集できません",
	}
)

// State names a job's state.
func State(state string) Text {
	return Text{EN: state, JA: map[string]string{
		"queued": "実行待ち", "running": "実行中", "delayed": "再試行待ち", "waiting": "待機中",
		"completed": "完了", "rejected": "差し戻し", "failed": "失敗", "cancelled": "取り消し",
	}[state]}
}

// Change words a line of a job's history. Those that Redis itself writes are stored in English only.
func Change(english, japanese string) Text {
	byRedis := map[string]string{
		"received": "受付", "claimed": "ワーカーが着手", "due again": "再試行の時刻になりました",
		"retried with its batch": "一括処理とともに再実行", "cancelled with its batch": "一括処理とともに取り消し",
	}
	return Text{EN: english, JA: cmp.Or(japanese, byRedis[english], State(english).JA, english)}
}
