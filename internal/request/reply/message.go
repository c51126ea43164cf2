package reply

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mailrun/mailrun/internal/text/clip"
)

// readLimit is how many bytes of a reply are matched against the grammar. The rest counts as not understood.
const readLimit = 16 << 10

// unread is the text of the token that stands for all that lies past readLimit. No word is folded to it.
const unread = "(UNREAD)"

// message is a reply's tokens, with the words that only this reply may use.
type message struct {
	written  string
	tokens   []token
	names    choice
	owners   choice // the names in the possessive, such as "aiko's"
	initials choice // the first letter of each part of a name
	labels   choice
	domains  choice // the words that make up a domain name, since they name a company
	matched  map[ruleAt][]int
}

func newMessage(written string, known Known) *message {
	written = strings.TrimSpace(strings.ReplaceAll(written, "\r\n", "\n"))
	head := clip.Prefix(written, readLimit)
	m := &message{written: written, tokens: tokenize(head), matched: map[ruleAt][]int{}}
	if len(head) < len(written) {
		m.tokens = append(m.tokens, token{text: unread, cased: unread, start: len(head), end: len(written)})
	}
	hosts := slices.Clone(m.tokens)
	for _, name := range known.Names {
		tokens := tokenize(clip.Prefix(name, longestName))
		m.addName(tokens)
		hosts = append(hosts, tokens...)
	}
	for _, label := range known.Labels {
		addWords(&m.labels, tokenize(label))
		addWords(&m.labels, tokenize(strings.NewReplacer("_", " ", "-", " ").Replace(label)))
	}
	m.addDomains(hosts)
	return m
}

// longestName is how many bytes of a known name are used.
const longestName = 256

func addWords(c *choice, tokens []token) {
	if len(tokens) > 0 {
		c.add(literals(tokens))
	}
}

// addName makes each part of a name known, and its initials. The parts of an address are the words before its @.
func (m *message) addName(tokens []token) {
	var part []token
	initials := ""
	endPart := func() {
		addWords(&m.names, part)
		if len(part) >= 3 && !part[0].isWord() {
			addWords(&m.names, part[:2]) // 佐藤太郎 signs as 佐藤.
		}
		part = nil
	}
	for _, t := range tokens {
		first := []rune(t.text)[0]
		if t.spaced || t.isWord() || !unicode.IsLetter(first) {
			endPart()
		}
		switch local, _, isAddress := strings.Cut(t.text, "@"); {
		case isAddress:
			for word := range strings.FieldsFuncSeq(local, func(r rune) bool { return !unicode.IsLetter(r) }) {
				m.names.add(sequence{literal(word)})
			}
		case unicode.Is(unicode.Latin, first):
			m.names.add(sequence{literal(t.text)})
			m.owners.add(sequence{literal(t.text + "'s")})
			m.initials.add(sequence{literal(first)})
			initials += string(first)
		case unicode.IsLetter(first):
			part = append(part, t)
		}
	}
	endPart()
	if len(initials) > 1 {
		m.names.add(sequence{literal(initials)})
	}
}

// addDomains finds the runs of up to three words that spell part of the domain of one of hosts, as "Blue Sky" does
// for tom@bluesky.example.
func (m *message) addDomains(hosts []token) {
	parts := map[string]bool{}
	for _, t := range hosts {
		host := t.text[strings.LastIndex(t.text, "@")+1:]
		if _, afterScheme, ok := strings.Cut(host, "://"); ok {
			host = afterScheme
		}
		host, _, _ = strings.Cut(host, "/")
		labels := strings.Split(strings.ReplaceAll(host, "-", ""), ".")
		for _, label := range labels[:len(labels)-1] {
			parts[label] = true
		}
	}
	for start := range m.tokens {
		spelled := ""
		for end := start; end < min(start+3, len(m.tokens)); end++ {
			spelled += m.tokens[end].text
			if parts[spelled] {
				addWords(&m.domains, m.tokens[start:end+1])
				delete(parts, spelled)
			}
		}
	}
}

// textAt returns the text of a token, or nothing outside the message.
func (m *message) textAt(at int) string {
	if at < 0 || at >= len(m.tokens) {
		return ""
	}
	return m.tokens[at].text
}

// opensLine reports whether a line, or the end of the message, is at this place.
func (m *message) opensLine(at int) bool { return at >= len(m.tokens) || m.tokens[at].opensLine }

// has reports whether the named rule matches at this place.
func (m *message) has(name string, at int) bool {
	return at >= 0 && len(rules()[name].ends(m, at)) > 0
}

// holds reports whether the named rule matches anywhere from start up to end.
func (m *message) holds(name string, start, end int) bool {
	for at := start; at < end; at++ {
		if m.has(name, at) {
			return true
		}
	}
	return false
}

// typed returns the tokens from start up to end as they were typed.
func (m *message) typed(start, end int) string {
	if start >= end {
		return ""
	}
	return strings.TrimSpace(m.written[m.tokens[start].start:m.tokens[end-1].end])
}
