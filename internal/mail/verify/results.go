package verify

import "strings"

// stamp is one Authentication-Results header (RFC 8601 2.2). go-msgauth's parser splits at semicolons inside
// quotes and comments, where a sender can put "dmarc=pass".
type stamp struct {
	header  string
	server  string // the authserv-id in lower case; "" in Microsoft's older form
	results []result
	damaged bool // a quoted string or a comment is left open, so no result can be believed
	// aboveTrace is set if no Received header stands above it.
	aboveTrace bool
}

// result is one method's outcome, such as "dkim=pass header.d=example.com".
type result struct {
	method, outcome string
	properties      []pair
}

// pair is name=value, or a word alone, which has no name.
type pair struct{ name, value string }

func parseStamp(value string) stamp {
	clauses, whole := splitClauses(value)
	s := stamp{header: "Authentication-Results: " + value, damaged: !whole}
	for i, words := range clauses {
		pairs := pairUp(words)
		switch {
		case len(pairs) == 0:
		case pairs[0].name != "":
			method, _, _ := strings.Cut(pairs[0].name, "/") // a version may follow
			s.results = append(s.results, result{method, strings.ToLower(pairs[0].value), pairs[1:]})
		case i == 0:
			s.server = strings.Map(lowerASCII, pairs[0].value)
		}
	}
	return s
}

func (s stamp) resultsOf(method string) (found []result) {
	for _, r := range s.results {
		if r.method == method {
			found = append(found, r)
		}
	}
	return found
}

// domain returns the domain in a property, or "" if the property is missing or given twice.
func (r result) domain(property string) string {
	var values []string
	for _, p := range r.properties {
		if p.name == property {
			values = append(values, p.value)
		}
	}
	if len(values) != 1 {
		return ""
	}
	return domainOf(values[0])
}

// word is a run of text without its quotation marks, or an equals sign.
type word struct {
	text   string
	equals bool
	spaced bool // white space or a comment came before it
}

// splitClauses splits at the semicolons that are outside quoted strings and comments.
func splitClauses(value string) (clauses [][]word, whole bool) {
	var words []word
	spaced := true
	for value != "" {
		size := 1
		c := value[0]
		switch c {
		case ' ', '\t', '\r', '\n':
		case ';':
			clauses = append(clauses, words)
			words = nil
		case '=':
			words = append(words, word{text: "=", equals: true, spaced: spaced})
		case '(':
			size = commentSize(value)
		default:
			var text string
			text, size = cutWord(value)
			words = append(words, word{text: text, spaced: spaced})
		}
		if size == 0 {
			return append(clauses, words), false
		}
		value = value[size:]
		spaced = strings.IndexByte(" \t\r\n;(", c) >= 0
	}
	return append(clauses, words), true
}

// commentSize is 0 if the comment never ends, or ends inside quotes. Servers copy the envelope sender into a
// comment, so a bracket in a quoted local part would otherwise let the sender write outside it.
func commentSize(s string) int {
	quoted := false
	for i, depth := 0, 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			quoted = !quoted
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 && quoted {
				return 0
			}
			if depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// cutWord gives size 0 if the word opens a quoted string that never ends, or is a stray closing bracket.
func cutWord(s string) (text string, size int) {
	var out strings.Builder
	quoted := false
	for ; size < len(s) && (quoted || strings.IndexByte(" \t\r\n;=()", s[size]) < 0); size++ {
		if s[size] == '"' {
			quoted = !quoted
			continue
		}
		if s[size] == '\\' && quoted && size+1 < len(s) {
			size++
		}
		out.WriteByte(s[size])
	}
	if quoted {
		return "", 0
	}
	return out.String(), size
}

// pairUp allows space around "=", a value with "=" in it (SRS0=x=y@example.com), and Microsoft's empty "action=".
func pairUp(words []word) (pairs []pair) {
	namesPair := func(i int) bool { return i+1 < len(words) && !words[i].equals && words[i+1].equals }
	for i := 0; i < len(words); {
		if !namesPair(i) {
			pairs = append(pairs, pair{value: words[i].text})
			i = i + 1
			continue
		}
		name := strings.ToLower(words[i].text)
		start := i + 2
		var value strings.Builder
		for i = start; i < len(words) && (!words[i].spaced || i == start && !namesPair(i)); i++ {
			value.WriteString(words[i].text)
		}
		pairs = append(pairs, pair{name, value.String()})
	}
	return pairs
}
