package sheet

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// A richText is a cell's text, parts of which may have a font of their own.
type richText struct {
	all string
	// What is not struck out, if the cell's own font is plain, and if that is struck out.
	inPlainCell, inStruckCell string
}

func plainText(text string) richText { return richText{all: text, inPlainCell: text} }

// cell leaves out the struck part of a corrected value. With nothing left, the cell is struck out as a whole.
func (t richText) cell(struckFont bool) cell {
	kept := t.inPlainCell
	if struckFont {
		kept = t.inStruckCell
	}
	if kept == "" {
		return cell{text: t.all, struck: t.all != ""}
	}
	return cell{text: kept}
}

// readRichText joins a string's runs. It leaves out <rPh>, the reading that Japanese Excel saves with typed kanji.
func readRichText(s *xmlscan.Scanner) richText {
	var all, inPlainCell, inStruckCell strings.Builder
	var first string // most strings are one bare <t>, which needs no copy
	for t := range s.Children {
		switch {
		case t.Is("t") && first == "" && all.Len() == 0:
			first = s.Text()
		case t.Is("r"):
			text, ownFont, struck := readRun(s)
			all.WriteString(text)
			if !struck {
				inPlainCell.WriteString(text)
			}
			if ownFont && !struck {
				inStruckCell.WriteString(text)
			}
		}
		if all.Len() > xmlscan.MaxToken {
			s.Fail(xmlscan.ErrLongToken)
		}
	}
	if all.Len() == 0 {
		return plainText(tidy(unescape(first)))
	}
	return richText{
		all:          tidy(unescape(first + all.String())),
		inPlainCell:  tidy(unescape(first + inPlainCell.String())),
		inStruckCell: tidy(unescape(inStruckCell.String())),
	}
}

func readRun(s *xmlscan.Scanner) (text string, ownFont, struck bool) {
	for t := range s.Children {
		switch t.Name {
		case "t":
			text = s.Text()
		case "rPr":
			ownFont = true
			struck = readFont(s).struck
		}
	}
	return text, ownFont, struck
}

// sharedStrings keeps all of a workbook's text in one piece, which costs far less than a string each. Each is
// tidied once, however many cells show it.
type sharedStrings struct {
	text strings.Builder
	ends []uint32
	rich map[int]richText // those in which fonts matter
}

func (t *sharedStrings) read(s *xmlscan.Scanner) {
	const overhead = 16 // so that empty strings cannot go on for ever
	t.rich = map[int]richText{}
	size := 0
	for item := range s.Top {
		if !item.Is("si") {
			continue
		}
		text := readRichText(s)
		if text == plainText(text.all) {
			t.text.WriteString(text.all)
		} else {
			t.rich[len(t.ends)] = text
			size += len(text.inPlainCell) + len(text.inStruckCell) + 4*overhead
		}
		t.ends = append(t.ends, uint32(t.text.Len()))
		size += len(text.all) + overhead
		if size > maxText {
			s.Fail(tooMuchText())
		}
	}
}

func (t *sharedStrings) at(index string) (richText, bool) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(t.ends) {
		return richText{}, false
	}
	if text, ok := t.rich[i]; ok {
		return text, true
	}
	start := uint32(0)
	if i > 0 {
		start = t.ends[i-1]
	}
	return plainText(t.text.String()[start:t.ends[i]]), true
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
