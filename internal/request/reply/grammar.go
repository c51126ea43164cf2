package reply

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

//go:embed grammar/*.txt
var grammarFiles embed.FS

// grammar holds the rules of every language by name.
type grammar map[string]*rule

// rules reads the grammar when the first reply arrives. It panics if a file is wrong, which any test shows.
var rules = sync.OnceValue(func() grammar {
	g := builtIn()
	names, err := fs.Glob(grammarFiles, "grammar/*.txt")
	if err != nil {
		panic(err)
	}
	for _, name := range names {
		text, err := grammarFiles.ReadFile(name)
		if err != nil {
			panic(err)
		}
		g.read(string(text))
	}
	for name, r := range g {
		if len(r.byFirst)+len(r.others) == 0 {
			panic(fmt.Sprintf("reply: the grammar uses <%s> and does not define it", name))
		}
	}
	return g
})

// builtIn returns the rules that the notation cannot express.
func builtIn() grammar {
	g := grammar{}
	for name, p := range map[string]pattern{
		"known-name":    lookup(func(m *message) *choice { return &m.names }),
		"known-owner":   lookup(func(m *message) *choice { return &m.owners }),
		"known-initial": lookup(func(m *message) *choice { return &m.initials }),
		"label":         lookup(func(m *message) *choice { return &m.labels }),
		"domain-name":   lookup(func(m *message) *choice { return &m.domains }),
		"line-start":    test((*message).opensLine),
		"joined":        test(func(m *message, at int) bool { return at < len(m.tokens) && !m.tokens[at].spaced }),
	} {
		g.rule(name).add(sequence{p})
	}
	return g
}

// rule returns the rule of that name, which is empty until it is defined.
func (g grammar) rule(name string) *rule {
	if g[name] == nil {
		g[name] = &rule{}
	}
	return g[name]
}

var symbolPattern = lazy.Regexp(`<[a-z-]+>|/\S+/|"[^"]+"|[()\[\]{}|!]|[^\s()\[\]{}|!<"]+`)

// read adds the rules of one file.
func (g grammar) read(text string) {
	var current *rule
	for line := range strings.Lines(text) {
		switch {
		case strings.TrimSpace(line) == "" || line[0] == '#':
		case line[0] != ' ':
			current = g.rule(strings.TrimSuffix(strings.TrimSpace(line), ":"))
		default:
			p := parser{grammar: g, line: line, symbols: symbolPattern().FindAllString(line, -1)}
			p.alternatives(&current.choice, "")
		}
	}
}

// parser reads one line of a rule.
type parser struct {
	grammar grammar
	line    string
	symbols []string
}

// next takes the next symbol, which is empty at the end of the line.
func (p *parser) next() string {
	if len(p.symbols) == 0 {
		return ""
	}
	symbol := p.symbols[0]
	p.symbols = p.symbols[1:]
	return symbol
}

// alternatives adds to c all that comes before the symbol closer.
func (p *parser) alternatives(c *choice, closer string) *choice {
	var parts sequence
	for {
		switch symbol := p.next(); symbol {
		case closer:
			c.add(parts)
			return c
		case "|":
			c.add(parts)
			parts = nil
		default:
			parts = append(parts, p.parts(symbol)...)
		}
	}
}

// parts reads what begins with symbol.
func (p *parser) parts(symbol string) sequence {
	switch symbol {
	case "", ")", "]", "}":
		panic("reply: the brackets do not pair in the grammar's line: " + p.line)
	case "(":
		return sequence{p.alternatives(&choice{}, ")")}
	case "[":
		optional := p.alternatives(&choice{}, "]")
		optional.add(nil)
		return sequence{optional}
	case "{":
		return sequence{repeat{p.alternatives(&choice{}, "}")}}
	case "!":
		absent := p.parts(p.next())
		return sequence{test(func(m *message, at int) bool { return len(absent.ends(m, at)) == 0 })}
	}
	switch symbol[0] {
	case '<':
		return sequence{p.grammar.rule(strings.Trim(symbol, "<>"))}
	case '/':
		return sequence{shape{regexp.MustCompile("^(?:" + symbol[1:len(symbol)-1] + ")$")}}
	}
	return literals(tokenize(strings.Trim(symbol, `"`)))
}

// literals returns the pattern that matches these tokens.
func literals(tokens []token) sequence {
	parts := make(sequence, len(tokens))
	for i, t := range tokens {
		parts[i] = literal(t.text)
	}
	return parts
}
