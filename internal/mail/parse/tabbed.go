package parse

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// noteTabbed gives the first line of a table row the whole row, with a tab between its cells. A row that only lays out
// the page is left as lines: it holds a table, a long cell, or a cell with "name: value" lines.
func noteTabbed(lines []line, cells []cell, of kind) {
	const mostLines = 6
	if len(cells) < 2 {
		return
	}
	var members []*line
	texts := make([]string, len(cells))
	filled := 0
	longest := 0
	for i, c := range cells {
		var parts []string
		for at := c.first; at < c.end; at++ {
			if l := &lines[at]; l.kind == of && l.words() != "" {
				if l.tabbed != "" || l.row || len(parts) == mostLines {
					return
				}
				members = append(members, l)
				parts = append(parts, l.words())
			}
		}
		if len(parts) > 1 && slices.ContainsFunc(parts, isParameter) {
			return
		}
		texts[i] = joinCell(parts)
		filled += count(len(parts) > 0)
		longest = max(longest, len(parts))
	}
	if filled == 0 || filled == 1 && longest > 1 || hasOwnValue(members[0].words()) && !followsRow(lines[:cells[0].first]) {
		return
	}
	members[0].tabbed = strings.Join(texts, "\t")
	for _, l := range members[1:] {
		l.inRow = true
	}
}

func isParameter(text string) bool {
	_, found := parameterName(text)
	return found
}

func hasOwnValue(text string) bool { return isParameter(strings.TrimRight(text, ":： ")) }

func followsRow(above []line) bool {
	if len(above) == 0 {
		return false
	}
	last := above[len(above)-1]
	return last.tabbed != "" || last.inRow
}

// joinCell puts the lines of a cell on one. A slash keeps apart two numbers, and a name in two scripts. A remark below
// a number is the form's own.
func joinCell(parts []string) string {
	text := ""
	for _, part := range parts {
		before, _ := utf8.DecodeLastRuneInString(text)
		after, _ := utf8.DecodeRuneInString(part)
		switch {
		case text == "":
		case hasAnyPrefix(part, "(", "（", "※") && strings.ContainsFunc(text, unicode.IsDigit) && !containsAny(part, "千", "万", "億"):
			continue
		case unicode.IsDigit(before) && unicode.IsDigit(after),
			unicode.IsLetter(before) && unicode.IsLetter(after) && unicode.Is(unicode.Latin, before) != unicode.Is(unicode.Latin, after):
			text += " / "
		default:
			text += " "
		}
		text += part
	}
	return text
}

// joinTabbed is join with each table row as its cells between tabs.
func joinTabbed(lines []line) string {
	var texts []string
	for _, l := range lines {
		switch {
		case l.kind != written || l.inRow || len(texts) == 0 && l.words() == "":
		case l.tabbed != "":
			texts = append(texts, l.tabbed)
		default:
			texts = append(texts, strings.TrimRightFunc(l.text, isBlank))
		}
	}
	return strings.TrimRight(strings.Join(texts, "\n"), "\n")
}
