package sheet

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// sharedStrings keeps all of a workbook's text in one piece, which costs far less than a string each.
// Each counts 16 bytes towards the limit, so that empty ones cannot go on for ever.
type sharedStrings struct {
	text strings.Builder
	ends []uint32
}

func (t *sharedStrings) read(s *scanner) {
	for item := range s.top {
		if !item.is("si") {
			continue
		}
		t.text.WriteString(richText(s))
		if t.ends = append(t.ends, uint32(t.text.Len())); t.text.Len()+16*len(t.ends) > maxText {
			s.fail(tooMuchText())
		}
	}
}

func (t *sharedStrings) at(index string) (string, bool) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(t.ends) {
		return "", false
	}
	if i == 0 {
		return t.text.String()[:t.ends[0]], true
	}
	return t.text.String()[t.ends[i-1]:t.ends[i]], true
}

// richText joins a string's runs. It leaves out <rPh>, the reading that Japanese Excel saves with typed kanji.
func richText(s *scanner) string {
	var b strings.Builder
	add := func(t tag) {
		if t.is("t") && b.Len() <= maxToken {
			b.WriteString(s.text())
		}
	}
	for t := range s.children {
		if add(t); t.is("r") {
			for t := range s.children {
				add(t)
			}
		}
	}
	return unescape(b.String())
}

var escapes = lazy.Regexp(`(?:_x[0-9A-Fa-f]{4}_)+`)

// unescape undoes _x000D_ and the like (ECMA-376 part 1, 22.9.2.19).
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	text = escapes().ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[7:] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
	return strings.ReplaceAll(text, "\r\n", "\n")
}

var escapeStart = lazy.Regexp(`_(x[0-9A-Fa-f]{4})`)

// protect escapes the underscore of text that only looks like an escape.
func protect(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapeStart().ReplaceAllString(text, "_x005F_$1")
}
