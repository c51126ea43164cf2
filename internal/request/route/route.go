// Package route works out what a mail asks for: which process its subject names.
//
// Acting by mistake is worse than asking again, so whatever is in doubt matches nothing.
package route

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/text/fold"
)

// Route says which subjects start a process.
type Route struct {
	Process string
	Phrases []string
	Pattern *regexp.Regexp // optional; its named groups are parameters
}

// Match is the process that a mail asks for.
type Match struct {
	Process string
	Params  map[string]string // the pattern's non-empty named groups, in the case they were typed
}

// Router finds the process that a mail names. It is safe for concurrent use.
type Router struct {
	phrases  []phrase // longest first
	patterns []pattern
	names    map[string]string // what a body line may say, folded, to its process
}

type phrase struct{ text, process string }

// candidate is one reading of a subject.
type candidate struct {
	Match
	weight int    // how much of the subject the route spells out; the heaviest wins
	rest   string // the folded words that might ask a question or call the request off
	own    string // words that do neither, because the route itself uses them
}

// NewRouter refuses a phrase that is empty, is "help", or belongs to two processes.
func NewRouter(routes []Route) (*Router, error) {
	r := &Router{names: map[string]string{}}
	for _, route := range routes {
		if err := r.add(route); err != nil {
			return nil, err
		}
	}
	for _, route := range routes {
		r.names[fold.String(route.Process)] = route.Process
	}
	slices.SortStableFunc(r.phrases, func(a, b phrase) int { return cmp.Compare(len(b.text), len(a.text)) })
	return r, nil
}

func (r *Router) add(route Route) error {
	for _, typed := range route.Phrases {
		text := fold.String(typed)
		switch owner, taken := r.names[text]; {
		case text == "":
			return fmt.Errorf("subjects: process %q has an empty subject; remove it", route.Process)
		case isHelpWord(text):
			return fmt.Errorf("subjects: %q asks for the list of processes; give process %q another subject", typed, route.Process)
		case taken && owner != route.Process:
			return fmt.Errorf("subjects: %q belongs to both %q and %q; change one of them", typed, owner, route.Process)
		}
		r.names[text] = route.Process
		r.phrases = append(r.phrases, phrase{strings.Map(visible, text), route.Process})
	}
	if route.Pattern == nil {
		return nil
	}
	p, err := newPattern(route)
	r.patterns = append(r.patterns, p)
	return err
}

// Match finds the process named by the subject or else by a "process: NAME" line in text.
// A subject that is a reply, asks a question, reports an outcome or calls something off matches nothing, whatever the text says.
func (r *Router) Match(subject, text string) (Match, bool) {
	s := readSubject(subject)
	if s.isReply() || len(subject) > maxSubject {
		return Match{}, false
	}
	c := r.bySubject(s)
	if c.Process == "" {
		c = candidate{Match: Match{Process: r.byBody(text)}, rest: fold.String(s.text)}
	}
	if c.Process == "" || holdsBack(c.rest, c.own) || reportsOutcome(c.rest, c.own) {
		return Match{}, false
	}
	return c.Match, true
}

func (r *Router) bySubject(s subject) candidate {
	// A forwarded reply is most likely one of the robot's own notices, whose request has been made already.
	if s.has(replyPrefix) {
		return candidate{}
	}
	best := r.byPhrase(s)
	fromPhrase := best.Process != ""
	for _, p := range r.patterns {
		c, ok := p.match(s)
		if ok && (best.Process == "" || c.weight > best.weight || fromPhrase && c.Process == best.Process) {
			c.weight = max(c.weight, best.weight)
			best = c
			fromPhrase = false
		}
	}
	return best
}

// byPhrase looks for a phrase at, or inside, each prefix and then past them all.
func (r *Router) byPhrase(s subject) (best candidate) {
	try := func(at int) {
		text := fold.String(s.text[at:])
		if p, ok := r.phraseAt(text); ok && len(p.text) > best.weight {
			rest := fold.String(s.text[:at]) + "|" + text[len(p.text):]
			best = candidate{Match: Match{Process: p.process}, weight: len(p.text), rest: rest}
		}
	}
	for _, p := range s.prefixes {
		try(p.at)
		if p.inner > p.at {
			try(p.inner)
		}
	}
	try(s.start)
	return best
}

func (r *Router) phraseAt(text string) (phrase, bool) {
	for _, p := range r.phrases {
		if after, ok := strings.CutPrefix(text, p.text); ok && endsPhrase(p.text, after) {
			return p, true
		}
	}
	return phrase{}, false
}

// byBody returns the process that every "process:" line names, or "".
func (r *Router) byBody(text string) (process string) {
	for line := range strings.Lines(text) {
		name, ok := processLine(line)
		if !ok {
			continue
		}
		named := cmp.Or(r.names[name], r.names[strings.Trim(name, ".。\"'「」【】[]")])
		if named == "" || process != "" && named != process {
			return ""
		}
		process = named
	}
	return process
}

func processLine(line string) (name string, ok bool) {
	const longestKey = 40 // full-width letters and some padding; longer text is not worth folding
	line = strings.TrimSpace(line)
	i := strings.IndexAny(line[:min(len(line), longestKey)], ":：=＝")
	if i < 0 {
		return "", false
	}
	if key := fold.String(line[:i]); key != "process" && key != "処理" {
		return "", false
	}
	name = strings.TrimSpace(fold.String(line[i:])[1:])
	return name, name != ""
}
