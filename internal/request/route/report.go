package route

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// A subject may name a process to say how it went: "run invoices failed again". Such words also describe what is asked
// for, as in "expense report - failed delivery fee", so they count only where they make up a whole remark, or are the
// verb of a sentence about the process.
const (
	outcome = `fail(?:ed|s|ing|ure|ures)?|errors?|errored|crash(?:ed|es)?|broken?|stuck|hung|hangs|stalled|stopped|down|problems?|issues?|trouble|bug|wrong|slow` +
		`|timed out|timeout|aborted|rejected|refused|denied|missing|unsuccessful|complete|completed|done|finished|succeeded|success|successful|successfully|results?|outcome` +
		`|outage|delayed|exceptions?|worked|no (?:response|reply|answer|results?)|(?:wrong|duplicate|double) (?:amounts?|payments?)(?: paid)?|paid twice` +
		`|fehler|fehlgeschlagen|erledigt|abgeschlossen|échec|erreur|terminé`
	filler = `again|still|now|just|already|all|is|are|was|were|has|have|had|been|keeps|seems|got|gave|gives|with|an?|the|some|another|it|job|run|ran|twice` +
		`|today|yesterday|this morning|last night|overnight|report|reported|notice|notification|message|log|occurred|found|fyi|thanks|ok|threw|working`

	outcomeJa = `失敗|エラー|不具合|障害|異常(?:終了)?|トラブル|遅延|タイムアウト|完了|終了|成功|結果|却下|否認|差し?戻し?|受付|受理|未着|未処理|お詫び`
	fillerJa  = `[のがはでにをもお ]|ご|また|再度|再び|処理|実行|正常|発生|報告|連絡|通知|済み?|件|中|です|(?:いた|致)?しました|されました|しています|になりました|になります|が出ました|が出ます`
)

var (
	wholeRemark = lazy.Regexp(`^(?:(?:` + filler + `) )*(?:(?:` + outcome + `)(?: |$)(?:(?:` + filler + `)(?: |$))*)+$|^(?:error|exit code) \d+$` +
		`|^(?:` + fillerJa + `)*(?:(?:` + outcomeJa + `)(?:` + fillerJa + `)*)+$`)
	sentence = lazy.Regexp(`^(?:(?:still|just|again|job|run) )?(?:(?:is|was|has|keeps|seems|went|isn't|wasn't|hasn't|didn't|doesn't|did not|does not|won't|will not|can't|cannot|never)\b` +
		`|not (?:run|running|done|finished|received|processed|completed)\b|ran twice\b` +
		`|(?:failed|fails|failing|crashed|stopped|stuck|completed|finished|succeeded|timed out|errors?|problems?) (?:again|for|on|at|in|with|after|when|while|because|since|but|and|\d))`)
	sentenceJa = lazy.Regexp(`(?:` + outcomeJa + `)(?:が発生)?(?:しました|しています|されました|になりました|のご?(?:報告|連絡)|報告$|通知$)` +
		`|(?:動き|届き|終わり|進み|始まり|来|され|されてい|できてい)ません|(?:動か|届か|終わら|進ま|されてい?|され)ない$|うまく[い行](?:きません|かない)|二重に?(?:実行|処理|登録|計上)され|止ま(?:りました|って)|終わりました`)
)

// reportsOutcome reports whether the folded words around a phrase tell of trouble or of an outcome. A remark that has a
// word of the route's own does not count.
func reportsOutcome(rest, own string) bool {
	return slices.ContainsFunc(strings.Split(remarksOf(rest), "|"), func(remark string) bool {
		remark = strings.TrimSpace(remark)
		if remark == "" || strings.Trim(remark, "0123456789 ") == "" || own != "" && strings.Contains(own, remark) {
			return false
		}
		return wholeRemark().MatchString(remark) || sentence().MatchString(remark) || sentenceJa().MatchString(remark) ||
			wholeRemark().MatchString(period().ReplaceAllString(remark, ""))
	})
}

// period is the month or number that says which run is meant, as in "run invoices April failed".
var period = lazy.Regexp(`^(?:(?:for )?(?:` + MonthName + `|\d+(?:[年月日]度?分?)?)(?: |\b|$)?)+`)
