package route

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// A subject past these limits names no process.
const (
	maxSubject  = 4096 // bytes
	maxPrefixes = 20
)

type prefixKind int

const (
	tagPrefix prefixKind = iota
	forwardPrefix
	replyPrefix
	datePrefix
)

// prefix is something that mail programs, gateways or people put before the words that matter.
type prefix struct {
	kind  prefixKind
	at    int // its offset in the subject
	inner int // the offset past its opening bracket, if it has one
}

type subject struct {
	text     string // NFKC, with single spaces, in the case it was typed
	prefixes []prefix
	start    int // the offset past all prefixes
}

// IsReply reports whether the subject's outermost prefix, past any tags, is "Re:" in some language.
func IsReply(subject string) bool { return readSubject(subject).isReply() }

// IsForward reports whether the subject's outermost prefix, past any tags, is "Fwd:" in some language.
func IsForward(subject string) bool {
	return strings.ContainsAny(subject, ":：") && readSubject(subject).opensWith(forwardPrefix)
}

// IsHelp reports whether the subject is just "help".
func IsHelp(subject string) bool {
	s := readSubject(subject)
	if s.has(replyPrefix) {
		return false
	}
	text := s.text[s.start:]
	if n := len(s.prefixes); text == "" && n > 0 {
		text = s.text[s.prefixes[n-1].at:] // 【ヘルプ】
	}
	return isHelpWord(strings.TrimFunc(fold.String(text), func(r rune) bool { return !isAlphanumeric(r) }))
}

func isHelpWord(folded string) bool { return folded == "help" || folded == "ヘルプ" }

func (s subject) isReply() bool { return s.opensWith(replyPrefix) }

func (s subject) opensWith(kind prefixKind) bool {
	i := slices.IndexFunc(s.prefixes, func(p prefix) bool { return p.kind != tagPrefix })
	return i >= 0 && s.prefixes[i].kind == kind
}

func (s subject) has(kind prefixKind) bool {
	return slices.ContainsFunc(s.prefixes, func(p prefix) bool { return p.kind == kind })
}

func readSubject(raw string) subject {
	text := strings.Map(visible, norm.NFKC.String(raw[:min(len(raw), maxSubject)]))
	s := subject{text: strings.Join(strings.Fields(text), " ")}
	for len(s.prefixes) < maxPrefixes {
		kind, inner, length := cutPrefix(s.text[s.start:])
		if length == 0 {
			break
		}
		s.prefixes = append(s.prefixes, prefix{kind, s.start, s.start + inner})
		s.start = len(s.text) - len(strings.TrimLeft(s.text[s.start+length:], " "))
	}
	return s
}

func visible(r rune) rune {
	if r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
		return -1
	}
	return r
}

// cutPrefix measures the prefix that text starts with. Its length is 0 if there is none.
func cutPrefix(text string) (kind prefixKind, inner, length int) {
	inner, length = bracketed(text)
	if length > 0 {
		return tagPrefix, inner, length
	}
	length = ornament(text)
	if length > 0 {
		return tagPrefix, 0, length
	}
	kind, length = label(text)
	if length > 0 {
		return kind, 0, length
	}
	return datePrefix, 0, len(leadingDate().FindString(text))
}

// bracketed measures "[EXTERNAL]", "【至急】" or "**SPAM**".
func bracketed(text string) (inner, length int) {
	first, size := utf8.DecodeRuneInString(text)
	closing := closingBracket(first)
	if closing == "" {
		return 0, 0
	}
	inner = len(text) - len(strings.TrimLeft(text, text[:size]))
	_, after, closed := strings.Cut(text[inner:], closing)
	if !closed {
		return 0, 0
	}
	return inner, len(text) - len(strings.TrimLeft(after, closing))
}

func closingBracket(opening rune) string {
	const openings, closings = "[({<*+【「『〔《〈〖≪", "])}>*+】」』〕》〉〗≫"
	i := strings.IndexRune(openings, opening)
	if i < 0 {
		return ""
	}
	return closings[i : i+utf8.RuneLen(opening)]
}

// ornament measures a run of punctuation and symbols, such as "★" or the dash after a tag.
func ornament(text string) int {
	for i, r := range text {
		if isAlphanumeric(r) || i > 0 && closingBracket(r) != "" {
			return i
		}
	}
	return len(text)
}

// label measures "Re:", "Fwd:" or "EXT:".
func label(text string) (prefixKind, int) {
	if !strings.ContainsAny(text, labelMarks) && !strings.HasPrefix(strings.ToLower(text), "urgent ") {
		return tagPrefix, 0 // Most subjects have no label, and the pattern is slow.
	}
	found := labels().FindStringSubmatchIndex(text)
	switch {
	case found == nil:
		return tagPrefix, 0
	case found[2] >= 0:
		return replyPrefix, found[1]
	case found[4] >= 0:
		return forwardPrefix, found[1]
	}
	return tagPrefix, found[1]
}

// labelMarks are the characters in which a label can end, but for "urgent ".
const labelMarks = ":!|#=★■-急"

// RFC 5322 3.6.5 knows only "Re: ", but mail programs translate it and count it.
var labels = lazy.Regexp(`(?i)^(?:(?:(re|aw|sv|vs|antw|odp|res|rif|ynt|отв|ответ|返信|返|回复|回覆|答复|답장|회신` +
	`|r|vá|atb|vastaus|yan|odg|απ|σχετ|відп|bls|trả lời|ตอบกลับ|答覆)` +
	`|(fwd?|wg|tr|rv|enc|vb|転送|转发|轉寄|전달|i|pd|vl|fs|trs|doorst|videresend|redir\.?|[iİı]lt|továbbítás|tov|πρθ|пересл|轉發|转寄|転|ส่งต่อ|chuyển tiếp)) ?(?:[\[(^*]?\d+[\])]?)? ?:` +
	`|(?:ext|extern|external(?: e-?mail| mail| sender| message)?|(?:suspected |possible )?spam|caution|warning` +
	`|urgent|important|(?:外部|社外)(?:メール)?|重要)(?: ?[:!|#=★■]| -)` +
	`|大?至急|urgent )`)

// MonthName is a pattern for a month's English name, whole or short, in folded text.
const MonthName = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?` +
	`|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`

var leadingDate = lazy.Regexp(`(?i)^(?:` +
	`(?:(?:令和|r)?\d{1,4}年度?|(?:\d{4}[-/.])?(?:\d{1,2}[-~〜・])?\d{1,2}月(?:\d{1,2}日)?|[一二三四五六七八九十]{1,2}月` +
	`|[今先前当来]月|本日|[上下]半?期|第\d四半期)末?度?分?の?` +
	`|(?:\d{1,4}(?:[-/.]\d{1,4}){1,2}|(?:19|20)\d\d(?:\d\d){0,2})(?:分の?|\b|_)` +
	`|(?:\d{1,2}(?:st|nd|rd|th)? )?` + MonthName + `(?: \d{1,2}(?:st|nd|rd|th)?)?\b|(?:q[1-4]|fy ?\d{2,4})\b)`)

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
