package reply

import "slices"

// kind is what a phrase does. Each kind is the name of a rule in the grammar.
type kind string

const (
	unclear  kind = "unclear" // words that no other rule covers, or that only look like one of its phrases
	comment  kind = "comment"
	thanks   kind = "thanks"
	closing  kind = "closing"
	courtesy kind = "courtesy"
	opening  kind = "opening" // courtesy only above the reply's word
	signer   kind = "signer"
	phone    kind = "phone"
	card     kind = "card"   // a part of a signature that may stand above the name
	detail   kind = "detail" // a part of a signature that counts only below the name
)

// The kinds that say a Word.
const (
	approve   kind = "approve"
	reject    kind = "reject"
	cancel    kind = "cancel"
	status    kind = "status"
	help      kind = "help"
	ask       kind = "ask"
	delegate  kind = "delegate"
	runAnyway kind = "run-anyway"
	done      kind = "done"
	add       kind = "add"
	replace   kind = "replace"
)

var words = map[kind]Word{
	approve: Approve, reject: Reject, cancel: Cancel, status: Status, help: Help, ask: Ask,
	delegate: Delegate, runAnyway: RunAnyway, done: Done, add: Add, replace: Replace,
}

// kinds lists every kind. Of two phrases that are equally long, the kind that comes first is taken.
var kinds = []kind{
	unclear, approve, reject, cancel, status, help, ask, delegate, runAnyway, done, add, replace,
	comment, thanks, closing, courtesy, signer, opening, phone, card, detail,
}

// phrase is the tokens from start up to end.
type phrase struct {
	kind       kind
	start, end int
}

func (p phrase) saysWord() bool { return words[p.kind] != None }

// phrases splits the message into the longest phrases that the grammar knows, and the unclear clauses between them.
func (m *message) phrases() []phrase {
	var found []phrase
	begun := false  // the reply's word or its thanks has been seen, so that a signature may follow
	said := false   // the reply's word has been seen
	signed := false // a name or a phone number has been seen since
	for at := 0; at < len(m.tokens); {
		p := m.longestPhrase(at, said, signed)
		if marks := rules()["mark"].ends(m, at); p.end == at && len(marks) > 0 {
			at = slices.Max(marks)
			continue
		}
		if p.end == at {
			p.end = m.clauseEnd(at)
		}
		switch {
		case p.saysWord():
			begun = true
			said = true
			signed = false
		case p.kind == thanks:
			begun = true
		case p.kind == signer, p.kind == phone:
			signed = begun
		}
		found = append(found, p)
		at = p.end
	}
	doubtLoneCards(found)
	return found
}

// longestPhrase returns the longest phrase that begins at start. If there is none, it is empty and unclear.
func (m *message) longestPhrase(start int, said, signed bool) phrase {
	best := phrase{unclear, start, start}
	for _, k := range kinds {
		if k == opening && said || k == detail && !signed {
			continue
		}
		for _, end := range rules()[string(k)].ends(m, start) {
			if end > best.end && m.mayEnd(k, end) {
				best = phrase{k, start, end}
			}
		}
	}
	return best
}

// mayEnd reports whether a phrase of this kind may end before the token at this place.
func (m *message) mayEnd(k kind, at int) bool {
	switch {
	case k == unclear, k == comment, k == ask:
		return true
	case (k == reject || k == cancel) && m.has("because", at):
		return true
	case k == reject && m.textAt(at-1) == "reject" && m.has("word", at):
		return true // "reject over budget"
	}
	return m.opensLine(at) || m.has("mark", at) || m.has("mark", at-1) || m.spacedJapanese(at)
}

// spacedJapanese reports whether a space is at this place beside Japanese, where it does the work of a comma.
func (m *message) spacedJapanese(at int) bool {
	return m.tokens[at].spaced && (!m.tokens[at].isWord() || !m.tokens[at-1].isWord())
}

// clauseEnd returns where the unclear words that begin at start end.
func (m *message) clauseEnd(start int) int {
	for at := start; ; at++ {
		if links := rules()["therefore"].ends(m, at); len(links) > 0 {
			return slices.Max(links)
		}
		if m.opensLine(at+1) || m.has("clause-end", at) {
			return at + 1
		}
	}
}

// doubtLoneCards marks as unclear the companies and departments that are in no signature. Without a name or a phone
// number, "Approved. Example Ltd" may say whom to pay.
func doubtLoneCards(phrases []phrase) {
	word := slices.IndexFunc(phrases, phrase.saysWord)
	signed := slices.ContainsFunc(phrases[word+1:], func(p phrase) bool { return p.kind == signer || p.kind == phone })
	for i, p := range phrases {
		if p.kind == card && (i < word || !signed) {
			phrases[i].kind = unclear
		}
	}
}
