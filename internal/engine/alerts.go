package engine

import (
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

const alertLog = 4 << 10

func (j *Job) say(en, ja string, args ...any) string {
	return catalog.New(en, ja, args...).In(j.s.Language)
}

func (j *Job) failedAlert() []queue.Notice {
	outcome := map[queue.Failure]catalog.Text{
		queue.NotStarted: {EN: "The step did not run.", JA: "このステップは実行されていません。"},
		queue.Errored:    {EN: "The step ran and reported an error.", JA: "このステップは実行され、エラーで終了しました。"},
		queue.Unknown: {
			EN: "The outcome is unknown: the step may have done its work. Check before you retry.",
			JA: "結果は不明です。処理が実行済みの可能性がありますので、再実行の前にご確認ください。",
		},
	}[j.Failure]
	return notice.Content{
		Subject: j.say("%s failed at step %s", "%s がステップ %s で失敗しました", j.Process, j.Step),
		Text: j.say("%s\n\nReason: %s\n%s The requester has been told not to resend.", "%s\n\n理由: %s\n%s依頼者には、再送は不要と連絡済みです。",
			j.introduction(), j.Reason, outcome),
		Log: tail(j.Log, alertLog), Fixes: j.Fixes(),
	}.Alert(j.s, j.ID)
}

func (j *Job) introduction() catalog.Text {
	return catalog.New("Job %s, \"%s\", from %s.", "ジョブ %s「%s」（依頼者: %s）", j.ID, j.Subject, j.From)
}

// Fixes lists the commands that can settle a failed job.
func (j *Job) Fixes() []notice.Fix {
	fixes := []notice.Fix{{When: j.say("Once the cause is fixed", "原因を解消したら"), Command: "mailrun retry " + j.ID}}
	switch {
	case j.AtApproval():
		fixes = append(fixes,
			notice.Fix{When: j.say("To change a value first", "先に値を変更する場合"), Command: "mailrun edit " + j.ID + " --set NAME=VALUE"},
			notice.Fix{When: j.say("To ask someone else", "承認者を変更する場合"), Command: "mailrun reassign " + j.ID + " ADDRESS"})
	case j.atRows():
		fixes = append(fixes,
			notice.Fix{When: j.say("To list the failed rows", "失敗した行の一覧"), Command: "mailrun jobs --state failed --parent " + j.ID},
			notice.Fix{When: j.say("To go on without them", "失敗した行を除いて続行する場合"), Command: "mailrun skip " + j.ID})
	default:
		fixes = append(fixes, notice.Fix{When: j.say("If the step's work is done", "このステップの処理が済んでいる場合"), Command: "mailrun skip " + j.ID})
	}
	return append(fixes, notice.Fix{When: j.say("To give up", "中止する場合"), Command: "mailrun cancel " + j.ID})
}

func (j *Job) pausedAlert() []queue.Notice {
	again := notice.Fix{When: j.say("To run the failed jobs again", "失敗したジョブを再実行する場合"), Command: "mailrun retry --failed --process " + j.Process}
	if j.IsRow() {
		again = notice.Fix{When: j.say("Once the other rows have run, to run the failed ones again", "残りの行の終了後、失敗した行を再実行する場合"), Command: "mailrun retry " + j.Parent}
	}
	return notice.Content{
		Subject: j.say("The queue of %s is paused", "%s のキューを一時停止しました", j.Process),
		Text: j.say("%d jobs failed in a row, the last being %s: %s\nMail is still accepted, and waits in the queue.",
			"ジョブが %d 件続けて失敗しました。最後のジョブは %s です: %s\nメールの受付は続けており、依頼はキューで待機します。", j.Spec.PauseAfter, j.ID, j.Reason),
		Log: tail(j.Log, alertLog),
		Fixes: []notice.Fix{
			{When: j.say("Once the cause is fixed", "原因を解消したら"), Command: "mailrun resume " + j.Process},
			again,
		},
	}.Alert(j.s, "")
}

func (j *Job) cancelledAlert() []queue.Notice {
	return notice.Content{
		Subject: j.say("%s was cancelled after work had begun", "%s は処理の開始後に取り消されました", j.Process),
		Text: j.say("%s\n\nIt stopped at step %s. Nothing is rolled back, so check whether anything needs undoing.",
			"%s\n\nステップ %s で停止しました。実行済みの処理は元に戻りませんので、取り消しが必要な作業がないかご確認ください。", j.introduction(), j.Step),
		Log:   tail(j.Log, alertLog),
		Fixes: []notice.Fix{{When: j.say("To see how far it got", "進行状況の確認"), Command: "mailrun job " + j.ID}},
	}.Alert(j.s, j.ID)
}

func (j *Job) keptKeyAlert() []queue.Notice {
	return notice.Content{
		Subject: j.say("%s was rejected after work had begun", "%s は処理の開始後に差し戻されました", j.Process),
		Text: j.say("%s\n\nIt stopped at step %s. A step that is not repeatable had been tried, so its key %q stays held, and a new request for it is rejected.",
			"%s\n\nステップ %s で停止しました。再実行できないステップを実行済みのため、キー %q は保持され、同じ値の新しい依頼は受け付けません。", j.introduction(), j.Step, j.Key),
		Fixes: []notice.Fix{{When: j.say("To see how far it got", "進行状況の確認"), Command: "mailrun job " + j.ID}},
	}.Alert(j.s, j.ID)
}

func lostAlert(s *settings.Settings, id string) []queue.Notice {
	return notice.Content{
		Subject: catalog.New("Job %s has vanished from Redis", "ジョブ %s が Redis から消えています", id).In(s.Language),
		Text: catalog.New(
			"Its key was deleted or evicted before the job had ended, so its requester has not been told. Its mail is in the folder %q; moving that back to the inbox starts the job from the beginning.",
			"ジョブの終了前にキーが削除されたため、依頼者には連絡できていません。元のメールはフォルダー「%s」にあります。受信トレイに戻すと、最初から実行されます。",
			s.IMAP.Archive).In(s.Language),
		Fixes: []notice.Fix{{Command: "mailrun check"}},
	}.Alert(s, id)
}
