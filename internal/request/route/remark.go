package route

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// endsPhrase reports whether a phrase is whole: no letter comes straight after it but the ending of a request.
func endsPhrase(phrase, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(phrase)
	next, _ := utf8.DecodeRuneInString(after)
	switch {
	case !isAlphanumeric(last) && !unicode.IsMark(last):
		return true
	case unicode.IsDigit(next):
		return !unicode.IsDigit(last)
	case unicode.IsLetter(next):
		next, _ = utf8.DecodeRuneInString(after[len(requestEnding().FindString(after)):])
	}
	return !unicode.IsLetter(next) && !unicode.IsMark(next)
}

var requestEnding = lazy.Regexp(`^(?:(?:の?[ご御]?(?:依頼|申請)書?|[のを]?お?(?:願い|ねがい)|の件)(?:です|(?:いた|致)?します|申し上げます)?)+`)

// holdsBack reports whether the folded words around a phrase make it a question, or call the request off.
// Words found in own do not count.
func holdsBack(rest, own string) bool {
	for _, harmless := range lookalikes {
		rest = strings.ReplaceAll(rest, harmless, "_")
	}
	remarks := remarksOf(rest)
	found := func(in, before, after string) func(string) bool {
		return func(word string) bool {
			return strings.Contains(in, word) && strings.Contains(in, before+word+after) && !strings.Contains(own, word)
		}
	}
	return slices.ContainsFunc(doubtsAnywhere, found(rest, "", "")) ||
		slices.ContainsFunc(doubtsAsWords, found(remarks, " ", " ")) ||
		slices.ContainsFunc(doubtsAtEnd, found(remarks, " ", " |")) ||
		slices.ContainsFunc(doubtsAlone, found(remarks, "| ", " |"))
}

// remarksOf sets words apart with spaces and remarks with bars: "[ext] - don't run" is "| ext | don't run |".
func remarksOf(text string) string {
	var b strings.Builder
	b.WriteString("|")
	text = strings.ReplaceAll(text, "’", "'")
	for remark := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlphanumeric(r) && r != ' ' && r != '\'' }) {
		remark = strings.TrimSpace(remark)
		if remark != "" {
			b.WriteString(" " + remark + " |")
		}
	}
	return b.String()
}

// The more often a word turns up in ordinary subjects, the more alone it must stand to count:
// "expense report - cancelled" calls it off, but "expense report - cancelled flight" is a request.
var (
	lookalikes = []string{"spam?", "no.", "キャンセル料", "キャンセル代", "キャンセル手数料", "取消料", "取消手数料", "不要品", "不要物", "返信不要"}

	doubtsAnywhere = []string{
		"?", "¿", "[re]", "❓", "❔", "について", "質問", "問い合わせ", "問合せ", "問合わせ", "ご相談", "の相談", "教えて", "ご教示",
		"ですか", "ますか", "でしょうか", "やり方", "仕方", "書き方", "使い方", "お知らせ",
		"取消", "取り消", "取りけ", "とりけし", "キャンセル", "取下", "取り下げ", "取りやめ", "取り止め", "撤回", "中止", "不要",
		"しないで", "しません", "できません", "できない", "やめて", "止めて", "誤送信", "無視して", "破棄して", "自動返信", "自動応答",
	}
	doubtsAsWords = []string{
		"question", "questions", "how to", "how do", "how does", "how can", "can i", "should i", "what is", "when is", "where is",
		"cancel", "do not", "don't", "dont", "not needed", "not required", "not necessary", "not yet", "no longer", "no need",
		"never mind", "withdraw", "disregard", "please ignore", "please stop", "please hold", "on hold", "by mistake", "in error",
		"not working", "out of office", "automatic reply", "autoreply", "auto reply", "undeliverable",
	}
	doubtsAtEnd = []string{"cancelled", "canceled", "cancellation", "withdrawn", "inquiry", "enquiry", "相談", "保留", "停止"}
	doubtsAlone = []string{
		"no", "not", "stop", "hold", "wait", "ignore", "abort", "void", "undo", "recall", "status", "help", "query", "failed",
		"reply", "返信", "状況", "進捗", "ヘルプ", "方法", "手順", "なし", "無し", "エラー",
	}
)
