package reply

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// token is a word in Latin letters, a number, an address, a link, a blank line, or any other single character.
// Japanese has no spaces between its words, so each of its characters is a token.
type token struct {
	text       string // in lower case
	cased      string // with its capitals
	start, end int    // where it was typed, in bytes
	spaced     bool   // a space or a line break comes before it
	opensLine  bool
}

// The texts of the tokens that stand for something other than themselves.
const (
	blankLine = "¶"
	ellipsis  = "…"
)

const linkCharacter = `[!#-'*-;=?-Z_a-z~]`

var tokenPattern = lazy.Regexp(`(?i)` +
	`(<(?:https?://|mailto:|tel:)[^\s<>]*>)` + // A mail program adds the target after the text of a link.
	`|(\n\s*\n)` +
	`|(\.{2,}|。{2,}|・{2,})` +
	`|(?:https?://|www\.)` + linkCharacter + `*[\w/=]` +
	`|\w[\w.+'-]*@[a-z0-9-]+(?:\.[a-z0-9-]+)+` +
	`|(?:[a-z0-9-]+\.)+(?:com|net|org|edu|gov|io|jp|uk|de|fr|au|ca|example)\b(?:/` + linkCharacter + `*[\w/])?` +
	`|[\p{Latin}0-9]+(?:'\p{Latin}+)?` +
	`|\S`)

// tokenize splits text into tokens.
func tokenize(text string) []token {
	plain, origins := normalize(text)
	var tokens []token
	previous := 0
	for _, at := range tokenPattern().FindAllStringSubmatchIndex(plain, -1) {
		isTarget := at[2] >= 0
		isBlank := at[4] >= 0
		isEllipsis := at[6] >= 0
		if isTarget {
			continue
		}
		gap := plain[previous:at[0]]
		t := token{cased: plain[at[0]:at[1]], start: origins[at[0]], end: origins[at[1]]}
		previous = at[1]
		switch {
		case isBlank:
			t.cased = blankLine
			gap = "\n"
			previous-- // The last line break also opens the next token's line.
		case isEllipsis:
			t.cased = ellipsis
		}
		t.text = strings.ToLower(t.cased)
		t.opensLine = len(tokens) == 0 || strings.Contains(gap, "\n")
		t.spaced = t.opensLine || gap != ""
		tokens = append(tokens, t)
	}
	return tokens
}

// normalize makes the ways of typing a character equal. For each byte of the result, and for its end, origins holds
// the place in text that it came from.
func normalize(text string) (plain string, origins []int) {
	var out strings.Builder
	var segments norm.Iter
	segments.InitString(norm.NFKC, text)
	for !segments.Done() {
		origin := segments.Pos()
		out.WriteString(strings.Map(usualForm, string(segments.Next())))
		for len(origins) < out.Len() {
			origins = append(origins, origin)
		}
	}
	return out.String(), append(origins, len(text))
}

// usualForm returns the character that the grammar uses for r, or -1 if r is invisible or only colours an emoji.
func usualForm(r rune) rune {
	switch {
	case r == '’':
		return '\''
	case r == '、':
		return ','
	case r == '−', r != '〜' && r != '〰' && unicode.Is(unicode.Pd, r):
		return '-'
	case r != '\n' && unicode.IsSpace(r):
		return ' '
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector), r >= 0x1f3fb && r <= 0x1f3ff:
		return -1
	}
	return r
}

// isWord reports whether the token is in Latin letters or digits.
func (t token) isWord() bool {
	first := []rune(t.text)[0]
	return unicode.Is(unicode.Latin, first) || unicode.IsDigit(first)
}
