package layout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
	"github.com/mailrun/mailrun/internal/text/wide"
)

var (
	proseName = lazy.Regexp(`(?:^|[_ ])(?:note|comment|remark|reason|description|memo|purpose|detail|message|summary|justification|instruction|text|body)s?$` +
		`|備考|理由|事由|内容|目的|コメント|摘要|詳細|用途|メモ|概要|説明|事項|本文|bemerkung|grund`)
	cardName = lazy.Regexp(`(?:^|[_ ])(?:tel|phone|mobile|fax|e?-?mail|address|web|url|name|title|company|office|branch|department|dept|division|team|ext|extension)$` +
		`|電話|携帯|内線|メール|住所|氏名|名前|会社|部署|所属|支店|役職`)
)

// takesProse reports whether a field is, by its names, one that people fill with sentences.
func takesProse(field value.Field) bool {
	return field.IsFreeText() && isCalled(field, proseName().MatchString)
}

// isOnCards reports whether a field has a name that signatures use too.
func isOnCards(field value.Field) bool { return isCalled(field, cardName().MatchString) }

func isCalled(field value.Field, matches func(string) bool) bool {
	return slices.ContainsFunc(field.Spellings(), func(name string) bool { return matches(strings.ToLower(name)) })
}

var valueShape = lazy.Regexp(`^(?:\S*\d\S*|(?:\d{1,2} )?` + route.MonthName + `(?:,? \d{1,4}){0,2})$`)

// looksLikeValue recognises one word with a digit in it, or a month.
func looksLikeValue(typed string) bool {
	const longest = 100
	return len(typed) <= longest && valueShape().MatchString(fold.String(typed)) && !isSentence(typed)
}

var sentenceEnd = lazy.Regexp(`(?:[。!?！？]|\pL (?:\d+ )?\S+\.|です|ます|ません|ました|ください|下さい)$`)

func endsSentence(text string) bool {
	return sentenceEnd().MatchString(text) && !abbreviated().MatchString(text)
}

var abbreviated = lazy.Regexp(`(?i)\b(?:inc|ltd|co|corp|st|jr|dept|k\.k)\.$`)

func isSentence(text string) bool {
	const mostWords = 7
	return endsSentence(text) || strings.Count(text, " ") >= mostWords || strings.HasPrefix(strings.ToLower(text), "please ")
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func hasWide(text string) bool { return strings.ContainsFunc(text, wide.Is) }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func trim(text string) string { return strings.TrimFunc(text, value.IsBlank) }

// isDivider reports whether a line has marks alone, such as a row of dashes.
func isDivider(line string) bool {
	const fewest = 2
	return utf8.RuneCountInString(line) >= fewest && strings.Trim(line, "-_=*~+#/.:| \t─━═―—ー－＿＝＊～・│┃┌┐└┘├┤┬┴┼") == ""
}
