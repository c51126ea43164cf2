package layout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

func isNumeric(field value.Field) bool {
	return field.Type == value.Integer || field.Type == value.Number
}

// takesAnything reports whether no words are wrong for the field, so that its type cannot tell a value from prose.
func takesAnything(field value.Field) bool {
	return (field.Type == "" || field.Type == value.Text) && len(field.Choices) == 0 && field.Pattern == ""
}

var (
	proseName = lazy.Regexp(`(?:^|[_ ])(?:note|comment|remark|reason|description|memo|purpose|detail|message|summary|justification|instruction|text|body)s?$` +
		`|備考|理由|事由|内容|目的|コメント|摘要|詳細|用途|メモ|概要|説明|事項|本文|bemerkung|grund`)
	cardName = lazy.Regexp(`(?:^|[_ ])(?:tel|phone|mobile|fax|e?-?mail|address|web|url|name|title|company|office|branch|department|dept|division|team|ext|extension)$` +
		`|電話|携帯|内線|メール|住所|氏名|名前|会社|部署|所属|支店|役職`)
)

// takesProse reports whether a field is, by its names, one that people fill with sentences.
func takesProse(field value.Field) bool {
	return takesAnything(field) && isCalled(field, proseName().MatchString)
}

// isOnCards reports whether a field has a name that signatures use too.
func isOnCards(field value.Field) bool { return isCalled(field, cardName().MatchString) }

func isCalled(field value.Field, matches func(string) bool) bool {
	return slices.ContainsFunc(field.Spellings(), func(name string) bool { return matches(strings.ToLower(name)) })
}

const monthName = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`

var valueShape = lazy.Regexp(`^(?:\S*\d\S*|(?:\d{1,2} )?` + monthName + `(?:,? \d{1,4}){0,2})$`)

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

func isWide(r rune) bool {
	if r < utf8.RuneSelf {
		return false
	}
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}

func hasWide(text string) bool { return strings.ContainsFunc(text, isWide) }

// columns is how wide text is on a terminal, which is what mail programs wrap by.
func columns(text string) (count int) {
	for _, r := range text {
		count++
		if isWide(r) {
			count++
		}
	}
	return count
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Cf, r)
}

func trim(text string) string { return strings.TrimFunc(text, isBlank) }

// isDivider reports whether a line has marks alone, such as a row of dashes.
func isDivider(line string) bool {
	const fewest = 2
	return utf8.RuneCountInString(line) >= fewest && strings.Trim(line, "-_=*~+#/.:| \t─━═―—ー－＿＝＊～・│┃┌┐└┘├┤┬┴┼") == ""
}
