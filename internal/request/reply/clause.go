package reply

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/text/fold"
)

// clause is a run of words up to a comma, a full stop or the end of the line, without that mark.
type clause struct {
	typed, folded string
	hails         bool // a comma and the end of the line follow, as after the name in "Aiko,"
}

const clauseMarks = ".．。｡!！,，、､;–—"

func nextClause(text string) (c clause, rest string) {
	raw, rest := cutAfter(text, clauseMarks+"- 　")
	typed := strings.TrimSpace(raw[:min(len(raw), courtesyRoom)])
	if last, size := utf8.DecodeLastRuneInString(typed); strings.ContainsRune(clauseMarks+"-", last) {
		c.hails = last == ',' && strings.HasPrefix(strings.TrimLeft(rest, " \t\r"), "\n")
		typed = strings.TrimSpace(typed[:len(typed)-size])
	}
	c.typed, c.folded = typed, fold.String(typed)
	return c, rest
}

// cutAfter cuts text after its first line break or the first of marks that ends something.
func cutAfter(text, marks string) (before, after string) {
	for i, r := range text {
		if r != '\n' && !strings.ContainsRune(marks, r) {
			continue
		}
		if end := i + utf8.RuneLen(r); ends(text[:i], r, text[end:]) {
			return text[:end], text[end:]
		}
	}
	return text, ""
}

// ends tells a mark that ends a clause from one inside "example.com", "Mr. Sato", "Sato-san" or "well...".
func ends(before string, mark rune, after string) bool {
	next, _ := utf8.DecodeRuneInString(after)
	gap := after == "" || unicode.IsSpace(next)
	switch mark {
	case '.':
		return gap && !hasSuffix(before, ".", "Mr", "Ms", "Mrs", "Dr", "Prof")
	case '-':
		return gap && strings.HasSuffix(before, " ")
	case ' ', '　':
		return hasSuffix(before, "ます", "です", "ました", "様", "さん")
	}
	return true
}

func hasSuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}
