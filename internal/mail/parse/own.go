package parse

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// ownWords returns the lines that the sender wrote in this mail. History that is marked line by line is
// passed over, so that words between or below it count. History that has only a beginning runs to the end.
func ownWords(lines []line) []line {
	return trimSignedCard(trimRuledSignature(withoutHistory(lines, false)))
}

// allWritten is ownWords with the signature, and with every line between quoted ones.
func allWritten(lines []line) []line {
	lines = slices.Clone(lines)
	for i := range lines {
		if lines[i].kind == signature {
			lines[i].kind = written
		}
	}
	return withoutHistory(lines, true)
}

func withoutHistory(lines []line, keepAll bool) []line {
	own := make([]line, 0, len(lines))
	inSignature := false
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		if l.kind == quoted {
			inSignature = false
			continue
		}
		if size, certain := introduction(lines[i:]); size > 0 {
			if nextWords(lines[i+size:]).kind == quoted {
				i += size - 1
				continue
			}
			if certain {
				break
			}
		}
		if startsHeaderBlock(lines[i:], own, headerField) {
			own = trimRule(own)
			break
		}
		inSignature = inSignature || startsSignature(lines[i:])
		if l.kind == foreignPicture || isAppSignature(l.words()) {
			continue
		}
		if keepAll || !inSignature && !fellOutOfQuote(lines, i) {
			own = append(own, l)
		}
	}
	return own
}

// nextWords returns the first line that is not blank.
func nextWords(lines []line) line {
	if i := slices.IndexFunc(lines, line.hasWords); i >= 0 {
		return lines[i]
	}
	return line{}
}

// fellOutOfQuote reports whether lines[i] is the end of a long quoted line that was wrapped without a new ">".
func fellOutOfQuote(lines []line, i int) bool {
	const shortestWrapped = 65 // programs wrap at 72 to 78 columns, before the word that does not fit
	if i == 0 || i == len(lines)-1 || lines[i-1].kind != quoted || lines[i+1].kind != quoted {
		return false
	}
	_, isParameter := parameterName(lines[i].words())
	return !isParameter && strings.HasPrefix(lines[i-1].text, ">") && len(lines[i-1].text) >= shortestWrapped
}

// parameterName returns the name in a line that could be "name: value". The colons of 9:00 and https:// are not one.
func parameterName(text string) (name string, ok bool) {
	at := strings.IndexFunc(text, func(r rune) bool { return r == ':' || r == '：' || r == '=' || r == '＝' })
	if at <= 0 || strings.HasPrefix(text[at:], "://") || isClockAt(text, at) {
		return "", false
	}
	return strings.TrimSpace(text[:at]), true
}

func isClockAt(text string, at int) bool {
	return at > 0 && at+2 < len(text) && text[at] == ':' && isDigit(text[at-1]) && isDigit(text[at+1]) && isDigit(text[at+2])
}

func hasClock(text string) bool {
	for at := range len(text) {
		if isClockAt(text, at) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isRule reports whether a line is a divider, such as a row of dashes.
func isRule(l line) bool {
	words := l.words()
	return l.kind == rule || words != "" && strings.Trim(words, "-_=*~+#/. ─━═―—ー－＿＝＊～・■□◆◇●○★☆") == "" &&
		utf8.RuneCountInString(words) >= 5
}

// lastShown returns the index of the last line that is words or a rule, or -1 if there is none near the end.
func lastShown(lines []line) int {
	const near = 20
	for i := len(lines) - 1; i >= max(len(lines)-near, 0); i-- {
		if lines[i].kind == rule || lines[i].hasWords() {
			return i
		}
	}
	return -1
}

// trimRule removes a divider that only set off what was cut below it.
func trimRule(own []line) []line {
	if i := lastShown(own); i >= 0 && isRule(own[i]) {
		return own[:i]
	}
	return own
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
