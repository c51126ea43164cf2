package reply

import (
	"strings"
	"unicode"

	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// courtesyRoom is how many bytes a banner and greetings may take at either end of a reply. Past it, all is content.
const courtesyRoom = 4096

// Reply reads the sender's own words. The word must stand alone on the first line past any banner, addressee and
// greetings. Only Reject has a reason: the rest of that line and the lines below, without closing greetings.
func Reply(text string) (word Word, reason string) {
	text = pastBanner(text)
	line, below, _ := strings.Cut(pastOpening(text), "\n")
	if reason, ok := refusal(line); ok && !contradicts(below, Reject) {
		return Reject, withoutClosing(reason + "\n" + below)
	}
	first, after := nextClause(line)
	word = wordOf(first.folded)
	switch {
	case word == None && onlyThanks(text):
		return Thanks, ""
	case word == Reject || withoutClosing(after) != "" || contradicts(below, word) || setsCondition(below):
		return None, ""
	case word == Approve && asksAnother().MatchString(fold.String(line[:min(len(line), courtesyRoom)])):
		return None, ""
	}
	return word, ""
}

const (
	doing    = `(?:(?:いた|致)?しま(?:す|した)|です|と(?:いた|致)?します|させて(?:いただ|頂)きます)`
	asking   = `(?:して(?:ください|下さい)|[をで]?お?(?:願い|ねがい)(?:(?:いた|致)?し)?ます|希望(?:です|します)?|したいです)`
	showMe   = `(?:を?(?:教えて|お知らせ|ご教示)(?:ください|下さい))`
	thisOne  = `(?: (?:it|this|(?:this|the|my) (?:request|job)))?`
	thisCase = `(?:(?:本件|上記(?:の件)?|この件|こちら|(?:この|本)?(?:申請|依頼))[をは]? ?)?`
)

// "Please approve", "approve, please" and 承認してください ask somebody else to decide.
var asksAnother = lazy.Regexp(`approve[^.!]*please|承認、? ?(?:よろしく|宜しく|お願い)`)

var words = lazy.Regexp(`^` + thisCase + `(?:` +
	`(?P<approve>(?:i )?(?:hereby )?approved?` + thisOne + `|承認(?:済み?)?` + doing + `?)` +
	`|(?P<reject>(?:i |please )?reject(?:ed)?` + thisOne +
	`|(?:却下|差し?戻し?)(?:` + doing + `|` + asking + `)?|差し?戻(?:します|しました|させて(?:いただ|頂)きます))` +
	`|(?P<cancel>(?:please |kindly )?cancel(?:l?ed)?` + thisOne +
	`|(?:キャンセル|取り?消し?)(?:` + doing + `|` + asking + `)?|取り?消(?:します|して(?:ください|下さい)|させて(?:いただ|頂)きます))` +
	`|(?P<status>(?:please )?status\??|(?:状況|ステータス)(?:を?確認)?(?:` + asking + `|` + showMe + `)?)` +
	`|(?P<help>(?:please )?help\??|ヘルプ` + asking + `?)` +
	`)(?: please| thanks| thank you)?$`)

func wordOf(folded string) Word {
	found := words().FindStringSubmatch(strings.Trim(folded, `"'“”「」『』【】[]*`))
	for i := 1; i < len(found); i++ {
		if found[i] != "" {
			return Word(words().SubexpNames()[i])
		}
	}
	return None
}

// refusal reads "reject: over budget" or "却下 予算超過のため".
func refusal(line string) (reason string, ok bool) {
	const longestWord = 100
	line = strings.TrimSpace(line)
	word := ""
	for i, r := range line[:min(len(line), longestWord)] + " " {
		if (unicode.IsSpace(r) || strings.ContainsRune(beforeReason+"(（", r)) && wordOf(fold.String(line[:i])) == Reject {
			word = strings.TrimSpace(line[:i])
		}
	}
	after := strings.TrimSpace(line[len(word):])
	if word == "" || !givesReason(fold.String(word), fold.String(after[:min(len(after), courtesyRoom)])) {
		return "", false
	}
	return strings.TrimLeft(after, beforeReason+" \t　"), true
}

const beforeReason = ":：,，、.．。!！;；-－–—"

// givesReason tells a reason from the rest of a sentence, such as "reject if it is late" or "rejected items are late".
func givesReason(word, after string) bool {
	bare := strings.TrimLeft(after, beforeReason+"( ")
	switch {
	case bare == "" || after[0] == ':':
		return true
	case condition().MatchString(bare):
		return false
	case bare != after:
		return true
	case strings.HasSuffix(word, "rejected") && !because().MatchString(after):
		return false
	}
	return !runsOn().MatchString(after)
}

var (
	because   = lazy.Regexp(`^(?:because|due to|as|since|for|reason|over|too|wrong|missing|no|not)\b`)
	runsOn    = lazy.Regexp(`\?|\b(?:if|unless)\b|^(?:or|is|was|means|button)\b|^(?:[はをがも]|しま?せん|しない|できま|でき(?:ない|る)|では|する|され)|(?:なら|れば|場合は?|ですか|ますか)。?$`)
	condition = lazy.Regexp(`^(?:\?|(?:if|but|only|unless|provided|providing|assuming|once|when|after|except|pending|however|subject to|as long as|on condition|up to)\b` +
		`|not(?: yet)?\.?$|ただし|但し|ただ、|が、|もし|条件|しません|できません)|(?:れば|なら)(?:ですが)?[。…]*$`)
	smallPrint = lazy.Regexp(`^(?:if you (?:have|need|are not|received)|もし(?:何か|ご不明))`)
)

// setsCondition reports whether the next line goes on with "if the total is right" or the like.
func setsCondition(below string) bool {
	below = strings.TrimSpace(below)
	next, _, _ := strings.Cut(below[:min(len(below), courtesyRoom)], "\n")
	next = strings.TrimLeft(fold.String(next), "(※*- ")
	return condition().MatchString(next) && !smallPrint().MatchString(next)
}

// contradicts reports whether a line below is another decision, as when both choices of a form are left in.
func contradicts(below string, word Word) bool {
	for line := range strings.Lines(below[:min(len(below), courtesyRoom)]) {
		first, after := nextClause(line)
		other := wordOf(first.folded)
		if other != word && (other == Approve || other == Reject) && strings.TrimSpace(after) == "" {
			return true
		}
	}
	return false
}
