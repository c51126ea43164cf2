package route

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/text/fold"
)

type pattern struct {
	re      *regexp.Regexp // anchored, and blind to case
	process string
	own     string // the pattern's folded source, where "?" is left only if it stands for itself
}

func newPattern(route Route) (pattern, error) {
	source := route.Pattern.String()
	re, err := regexp.Compile(`(?i)^(?:` + source + `)`)
	if err != nil {
		return pattern{}, fmt.Errorf("pattern: process %q: %w", route.Process, err)
	}
	own := strings.NewReplacer(`\?`, "?", "?", "").Replace(fold.String(source))
	return pattern{re, route.Process, own}, nil
}

func (p pattern) match(s subject) (candidate, bool) {
	for _, at := range patternStarts(s) {
		text := s.text[at:]
		found := p.re.FindStringSubmatchIndex(text)
		// Half a word would be a silent misread: "order 12a3" is not order 12.
		if found != nil && found[1] > 0 && !splitsWord(text, found[1]) {
			c := p.read(text, found)
			c.rest = fold.String(s.text)
			return c, true
		}
	}
	return candidate{}, false
}

// patternStarts orders the places to try. A group should catch a leading date, but a tag only if the pattern needs it.
func patternStarts(s subject) []int {
	var tags, fromDate []int
	for _, p := range s.prefixes {
		if p.kind == datePrefix || fromDate != nil {
			fromDate = append(fromDate, p.at)
		} else {
			tags = append(tags, p.at)
		}
	}
	slices.Reverse(tags)
	return append(append(fromDate, s.start), tags...)
}

func (p pattern) read(text string, found []int) candidate {
	c := candidate{Match: Match{Process: p.process}, weight: found[1], own: p.own}
	for i, name := range p.re.SubexpNames() {
		from := found[2*i]
		to := found[2*i+1]
		if name == "" || from < 0 {
			continue
		}
		c.weight -= to - from
		if value := strings.TrimSpace(text[from:to]); value != "" {
			if c.Params == nil {
				c.Params = map[string]string{}
			}
			c.Params[name] = value
		}
	}
	return c
}

func splitsWord(text string, at int) bool {
	inWord := func(b byte) bool { return b < utf8.RuneSelf && isAlphanumeric(rune(b)) }
	return at < len(text) && inWord(text[at-1]) && inWord(text[at])
}
