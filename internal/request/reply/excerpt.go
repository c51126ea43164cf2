package reply

import (
	"slices"
	"strings"
)

// said returns what was typed from start up to end, without the closing words and the signature that end phrases.
func (m *message) said(start int, phrases []phrase, end int) string {
	for _, p := range slices.Backward(phrases) {
		if isContent(p) {
			break
		}
		if m.signsOff(p) {
			end = p.start
		}
	}
	for start < end && m.has("separator", start) {
		start++
	}
	for start < end && m.has("loose-end", end-1) {
		end--
	}
	return m.typed(start, end)
}

// signsOff reports whether the end of a mail may begin with this phrase.
func (m *message) signsOff(p phrase) bool {
	if m.textAt(p.start-1) == ":" {
		return false // It is a value or a reason.
	}
	switch p.kind {
	case thanks, closing, signer:
		return m.sentenceStart(p.start) == p.start || m.has("thanking", p.start)
	case card:
		return m.opensLine(p.start)
	}
	return false
}

// quote returns the phrases that are more than courtesy as they were typed. Those that stood apart go on separate lines.
func (m *message) quote(phrases []phrase) string {
	var lines []string
	for i := 0; i < len(phrases); i++ {
		if !isContent(phrases[i]) {
			continue
		}
		first := phrases[i]
		for i+1 < len(phrases) && isContent(phrases[i+1]) && phrases[i+1].start-phrases[i].end <= 1 {
			i++
		}
		start := first.start
		if m.textAt(start-1) == "(" {
			start--
		}
		lines = append(lines, m.typed(start, phrases[i].end))
	}
	return strings.Join(lines, "\n")
}

// startOf returns where the first of phrases begins, or the end of the message if there is none.
func (m *message) startOf(phrases []phrase) int {
	if len(phrases) == 0 {
		return len(m.tokens)
	}
	return phrases[0].start
}

// sentenceStart returns where the sentence or line that holds this place begins.
func (m *message) sentenceStart(at int) int {
	for !m.opensLine(at) && !m.has("full-stop", at-1) {
		at--
	}
	return at
}

// lineEnd returns the first place, from this one on, at which a line begins.
func (m *message) lineEnd(at int) int {
	for !m.opensLine(at) {
		at++
	}
	return at
}
