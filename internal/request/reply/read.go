package reply

import (
	"slices"
	"strings"
)

// Read reads all that the sender wrote, with the signature and without quoted history.
func Read(written string, known Known) Reading {
	m := newMessage(written, known)
	phrases := m.phrases()
	at := slices.IndexFunc(phrases, phrase.saysWord)
	if at < 0 {
		return m.readWithoutWord(phrases)
	}
	before := phrases[:at]
	word := phrases[at]
	after := phrases[at+1:]
	switch word.kind {
	case reject, cancel:
		return m.readRefusal(before, word, after)
	case approve, delegate, runAnyway:
		return m.readConsent(before, word, after)
	}
	if slices.ContainsFunc(before, isContent) {
		return m.undecided(phrases)
	}
	return m.readInstruction(word, after)
}

// isContent reports whether a phrase is more than courtesy.
func isContent(p phrase) bool { return p.kind == unclear || p.kind == comment || p.saysWord() }

func (m *message) readWithoutWord(phrases []phrase) Reading {
	thanked := slices.ContainsFunc(phrases, func(p phrase) bool { return p.kind == thanks })
	if thanked && !slices.ContainsFunc(phrases, isContent) {
		return Reading{Word: Thanks}
	}
	return m.undecided(phrases)
}

// readConsent reads a word that lets work go on. It counts only if all the rest is courtesy.
func (m *message) readConsent(before []phrase, word phrase, after []phrase) Reading {
	reading := Reading{Word: words[word.kind]}
	switch word.kind {
	case approve:
		reading.Said, after = m.cutComment(after)
		after = slices.DeleteFunc(after, func(p phrase) bool { return p.kind == approve })
	case delegate:
		for at := word.start; at < word.end; at++ {
			if m.has("address", at) {
				reading.Said = m.textAt(at)
			}
		}
	}
	if rest := slices.Concat(before, after); slices.ContainsFunc(rest, isContent) {
		return Reading{Leftover: m.quote(rest)}
	}
	return reading
}

// cutComment takes an approval's comment out of phrases. It ends with its paragraph, or above a line that signs off,
// adds a postscript or decides.
func (m *message) cutComment(phrases []phrase) (said string, rest []phrase) {
	first := slices.IndexFunc(phrases, func(p phrase) bool { return p.kind == comment })
	if first < 0 {
		return "", phrases
	}
	end := first + 1
	for end < len(phrases) && !m.endsComment(phrases[end]) {
		end++
	}
	said = m.said(phrases[first].end, phrases[first+1:end], m.startOf(phrases[end:]))
	return said, slices.Concat(phrases[:first], phrases[end:])
}

func (m *message) endsComment(p phrase) bool {
	line := p.start
	for !m.opensLine(line) && m.has("mark", line-1) {
		line--
	}
	switch {
	case m.textAt(p.end-1) == unread:
		return true
	case !m.opensLine(line):
		return false
	}
	return m.textAt(line-1) == blankLine || m.has("postscript", p.start) || p.saysWord() || m.signsOff(p)
}

// readRefusal reads a rejection or a cancellation, whose reason may stand on either side of it.
func (m *message) readRefusal(before []phrase, word phrase, after []phrase) Reading {
	contradicted := slices.ContainsFunc(after, func(p phrase) bool { return p.kind == approve })
	qualified := m.isQualified(word) && !m.has("statement-end", word.end)
	if contradicted || qualified || m.isLedInto(before, word) {
		return m.undecided(slices.Concat(before, []phrase{word}, after))
	}
	above := ""
	if first := slices.IndexFunc(before, isContent); first >= 0 {
		above = m.reasonAbove(before[first:], word)
	}
	below := m.said(word.end, after, len(m.tokens))
	return Reading{Word: words[word.kind], Said: strings.TrimSpace(above + "\n" + below)}
}

// reasonAbove returns the reason that comes before the word. A sentence that runs into the word is kept whole.
func (m *message) reasonAbove(reason []phrase, word phrase) string {
	if m.sentenceStart(word.start) < word.start {
		return m.typed(reason[0].start, word.end)
	}
	return m.typed(reason[0].start, word.start)
}

// isLedInto reports whether the words before a refusal change its sense, as in "If it is late, reject".
func (m *message) isLedInto(before []phrase, word phrase) bool {
	if !slices.ContainsFunc(before, isContent) {
		return false
	}
	last := before[len(before)-1]
	switch {
	case m.holds("report", word.start, word.end):
		return true
	case m.has("full-stop", word.start-1), m.has("full-stop", last.end-1):
		return false
	case m.holds("supposing", m.sentenceStart(last.start), word.start):
		return true
	}
	return m.has("unfinished", last.end-1) || m.has("unfinished", last.end-2) && m.textAt(last.end-1) == ","
}

// isQualified reports whether the words after a word change its sense, as in "reject if it is late".
func (m *message) isQualified(word phrase) bool {
	next := word.end
	if m.textAt(next) == ":" || m.has("because", next) {
		return false
	}
	for m.has("mark", next) {
		next++
	}
	if m.has("condition", next) {
		return true
	}
	if next > word.end || m.opensLine(next) {
		return false
	}
	return m.has("runs-on", next) || m.holds("doubt", next, m.lineEnd(next))
}

// readInstruction reads a word that stands first and may have any lines below it.
func (m *message) readInstruction(word phrase, after []phrase) Reading {
	reading := Reading{Word: words[word.kind], Said: m.said(word.end, after, len(m.tokens))}
	if word.kind == ask {
		if reading.Said == "" {
			return Reading{Leftover: m.typed(word.start, word.end)}
		}
		return reading
	}
	runsOn := slices.ContainsFunc(after, func(p phrase) bool { return isContent(p) && p.start < m.lineEnd(word.end) })
	decides := slices.ContainsFunc(after, func(p phrase) bool { return (p.kind == approve || p.kind == reject) && m.opensLine(p.start) })
	if runsOn || decides || m.isQualified(word) {
		return m.undecided(slices.Concat([]phrase{word}, after))
	}
	if word.kind == status || word.kind == help {
		reading.Said = ""
	}
	return reading
}

// undecided returns the reading of a reply that says no word for certain.
func (m *message) undecided(phrases []phrase) Reading {
	if slices.ContainsFunc(phrases, isContent) {
		return Reading{Leftover: m.quote(phrases)}
	}
	return Reading{Leftover: m.said(0, phrases, len(m.tokens))}
}
