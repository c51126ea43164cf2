package parse

import (
	"strings"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// write adds text, with white space collapsed as a browser does it.
func (p *page) write(text string) {
	e := p.top()
	if e.name == "style" {
		noteHiddenClasses(text, p.hiddenClasses)
	}
	if e.hidden || e.tiny {
		return
	}
	for _, r := range text {
		switch {
		case r == '\n' && e.preformatted && len(p.lines) <= maxLines:
			p.breakLine()
		case strings.ContainsRune(" \t\n\r\f\u00a0", r):
			p.spaceDue = p.current.Len() > 0
		default:
			p.signed = e.signature && (p.signed || p.current.Len() == 0)
			if p.spaceDue {
				p.current.WriteByte(' ')
			}
			p.current.WriteRune(r)
			p.spaceDue = false
		}
	}
}

func (p *page) endLine() {
	if p.current.Len() > 0 {
		p.breakLine()
	}
}

func (p *page) breakLine() {
	l := newLine(p.current.String())
	if p.top().quoted || p.inHistory {
		l.kind = quoted
	} else if p.signed && l.kind == written {
		l.kind = signature
	}
	p.lines = append(p.lines, l)
	p.current.Reset()
	p.spaceDue, p.signed = false, false
}

// addPicture notes an image that travels with the mail (RFC 2392).
func (p *page) addPicture(source string, l look) {
	scheme, id, _ := strings.Cut(source, ":")
	if !strings.EqualFold(scheme, "cid") || id == "" {
		return
	}
	shown := line{text: string(appendUnescaped(nil, []byte(id), '%')), kind: picture}
	if l.hidden || l.signature || l.quoted || p.inHistory {
		shown.kind = foreignPicture
	}
	p.lines = append(p.lines, shown)
}

var metaPattern = lazy.Regexp(`(?i)<meta[^>]+charset\s*=\s*["']?([\w-]+)`)

// metaCharset returns the label that a page gives itself, within its first 1024 bytes (HTML 4.2.5.4).
func metaCharset(source []byte) string {
	if match := metaPattern().FindSubmatch(source[:min(len(source), 1024)]); match != nil {
		return string(match[1])
	}
	return ""
}

// cell is a table cell, as a range of the page's lines.
type cell struct {
	first, end int
	heading    bool
}

// joinRow makes a row of name and value into the line "name: value", and other rows of short cells into one
// line with tabs. A table that only lays out the page keeps its lines.
func joinRow(lines []line, cells []cell) {
	var firsts []*line // the first line of each cell that has one
	headings, lastIsLong := 0, false
	for _, c := range cells {
		first, more := firstWritten(lines[c.first:c.end])
		if first == nil {
			continue
		}
		if words := first.words(); (words == ":" || words == "：") && len(firsts) == 1 {
			first.kind = removed
			continue
		}
		if lastIsLong || first.row {
			return
		}
		firsts, headings, lastIsLong = append(firsts, first), headings+count(c.heading), more
	}
	if len(firsts) < 2 {
		return
	}
	name := strings.TrimRight(firsts[0].words(), ":： ")
	if _, isParameter := parameterName(name); isParameter {
		return // each cell is a line of its own
	}
	texts, separator := []string{name}, "\t"
	if len(firsts) == 2 && headings < 2 {
		separator = ": "
	}
	for _, l := range firsts[1:] {
		texts, l.kind = append(texts, l.words()), removed
	}
	firsts[0].text, firsts[0].row = strings.Join(texts, separator), true
}

func firstWritten(lines []line) (first *line, more bool) {
	for i := range lines {
		if lines[i].kind == written && lines[i].hasWords() {
			if first != nil {
				return first, true
			}
			first = &lines[i]
		}
	}
	return first, false
}
