package reply

import (
	"regexp"
	"slices"
)

// pattern is a part of the grammar.
type pattern interface {
	// ends returns every place at which a match that begins with the token at start can end.
	ends(m *message, start int) []int
}

// literal matches one token by its text in lower case.
type literal string

func (l literal) ends(m *message, start int) []int {
	if m.textAt(start) == string(l) {
		return []int{start + 1}
	}
	return nil
}

// shape matches one token, with its capitals, by a regular expression.
type shape struct{ *regexp.Regexp }

func (s shape) ends(m *message, start int) []int {
	if start < len(m.tokens) && s.MatchString(m.tokens[start].cased) {
		return []int{start + 1}
	}
	return nil
}

// sequence matches its parts one after another.
type sequence []pattern

func (s sequence) ends(m *message, start int) []int {
	places := []int{start}
	for _, part := range s {
		places = advance(part, m, places)
		if len(places) == 0 {
			break
		}
	}
	return places
}

// choice matches any of its alternatives. Those that begin with a literal are found by it, so long lists cost nothing.
type choice struct {
	byFirst map[string][]pattern
	others  []pattern
}

func (c *choice) add(alternative sequence) {
	if len(alternative) > 0 {
		if first, ok := alternative[0].(literal); ok {
			if c.byFirst == nil {
				c.byFirst = map[string][]pattern{}
			}
			c.byFirst[string(first)] = append(c.byFirst[string(first)], alternative)
			return
		}
	}
	c.others = append(c.others, alternative)
}

func (c *choice) ends(m *message, start int) []int {
	var places []int
	for _, alternative := range c.byFirst[m.textAt(start)] {
		places = append(places, alternative.ends(m, start)...)
	}
	for _, alternative := range c.others {
		places = append(places, alternative.ends(m, start)...)
	}
	return places
}

// rule is a choice with a name. It is worked out once for each place in a message.
type rule struct{ choice }

type ruleAt struct {
	rule  *rule
	start int
}

func (r *rule) ends(m *message, start int) []int {
	if len(r.others) == 0 {
		return r.choice.ends(m, start)
	}
	places, known := m.matched[ruleAt{r, start}]
	if !known {
		places = r.choice.ends(m, start)
		m.matched[ruleAt{r, start}] = places
	}
	return places
}

// mostRepeats bounds the length of a phrase, and with it the work at each place of a message.
const mostRepeats = 100

// repeat matches its part once or more.
type repeat struct{ part pattern }

func (r repeat) ends(m *message, start int) []int {
	var places []int
	newest := []int{start}
	for count := 0; count < mostRepeats && len(newest) > 0; count++ {
		newest = slices.DeleteFunc(advance(r.part, m, newest), func(place int) bool { return slices.Contains(places, place) })
		places = append(places, newest...)
	}
	return places
}

// test matches no token, at the places where it holds.
type test func(m *message, at int) bool

func (t test) ends(m *message, start int) []int {
	if t(m, start) {
		return []int{start}
	}
	return nil
}

// lookup matches words that differ from one message to the next, such as its sender's name.
type lookup func(m *message) *choice

func (l lookup) ends(m *message, start int) []int { return l(m).ends(m, start) }

// advance returns, once each, the places that p reaches from any of starts.
func advance(p pattern, m *message, starts []int) []int {
	var places []int
	for _, start := range starts {
		places = append(places, p.ends(m, start)...)
	}
	slices.Sort(places)
	return slices.Compact(places)
}
