package render

import (
	"strings"
	"unicode"
)

// The kinds of block. Each is also a definition in the HTML layout.
const (
	title     = "title"
	heading   = "heading"
	paragraph = "paragraph"
	table     = "table"
	list      = "list"
	pre       = "pre"
	quote     = "quote"
	buttons   = "buttons"
	note      = "note"
)

// A block is one part of a notice. Only a table, a list or a row of buttons has more than one entry.
type block struct {
	kind    string
	entries []entry
}

type entry struct{ Name, Text string }

// A marker sets helpers' output apart from a template's prose. It is random and never leaves the process, so no
// text from a user can pass for a block.
type marker string

// mark is what a helper prints: nothing, if it has no text.
func (m marker) mark(kind, name, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return string(m) + kind + " " + name + string(m) + text + string(m)
}

func (m marker) blocks(marked string) []block {
	blocks := make([]block, 0, 12)
	for marked != "" {
		var prose, head, text string
		prose, marked, _ = strings.Cut(marked, string(m))
		blocks = addProse(blocks, prose)
		head, marked, _ = strings.Cut(marked, string(m))
		text, marked, _ = strings.Cut(marked, string(m))
		if kind, name, found := strings.Cut(head, " "); found {
			blocks = add(blocks, kind, entry{oneLine(name), strings.TrimRight(tidy(text), "\n")})
		}
	}
	return blocks
}

func add(blocks []block, kind string, e entry) []block {
	if last := len(blocks) - 1; last >= 0 && blocks[last].kind == kind && (kind == table || kind == list || kind == buttons) {
		blocks[last].entries = append(blocks[last].entries, e)
		return blocks
	}
	return append(blocks, block{kind, []entry{e}})
}

// addProse starts a paragraph at each blank line. Indentation is the template's own.
func addProse(blocks []block, prose string) []block {
	prose = strings.TrimSpace(prose)
	if prose == "" {
		return blocks
	}
	var lines []string
	for line := range strings.SplitSeq(tidy(prose), "\n") {
		line = strings.Trim(line, " \t")
		if line != "" {
			lines = append(lines, line)
		} else {
			blocks = addParagraph(blocks, lines)
			lines = nil
		}
	}
	return addParagraph(blocks, lines)
}

func addParagraph(blocks []block, lines []string) []block {
	if len(lines) == 0 {
		return blocks
	}
	return add(blocks, paragraph, entry{Text: strings.Join(lines, "\n")})
}

// tidy leaves valid UTF-8 with "\n" line ends, and no character that a mail cannot carry or that turns text around.
func tidy(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r < 0x7f || r == '\n' || r == '\t':
			return r
		case r == '\r' || r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) || r == '\u202d' || r == '\u202e':
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// oneLine keeps full-width spaces, since mail programs thread by the exact subject.
func oneLine(text string) string {
	text = tidy(text)
	if !strings.ContainsAny(text, "\n\t") && !strings.Contains(text, "  ") {
		return strings.Trim(text, " ")
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\n' || r == '\t' }), " ")
}
