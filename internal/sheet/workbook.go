package sheet

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

// A workbook is what its worksheets share.
type workbook struct {
	*archive
	visible      []*worksheet
	strings      sharedStrings
	formats      formats
	recalculates bool // on opening, as libraries ask when they cannot work out formulas themselves
}

// openXLSX takes the first visible worksheet that has the columns.
func openXLSX(file File, s *search) (*table, error) {
	book, err := openWorkbook(file.Data, &s.unzipped)
	if err != nil {
		return nil, err
	}
	for _, w := range book.visible {
		h, err := s.find(w.records)
		if err != nil {
			return nil, err
		}
		if h != nil {
			return w.table(file.Name, h)
		}
	}
	return nil, nil
}

func openWorkbook(data []byte, unzipped *uint64) (*workbook, error) {
	a, err := openArchive(data, unzipped)
	if err != nil {
		return nil, err
	}
	top, err := a.links("")
	if err != nil {
		return nil, err
	}
	main := target(top, "officeDocument")
	links, err := a.links(main)
	if err != nil {
		return nil, err
	}
	book := &workbook{archive: a}
	err = scan(a.part(main), func(s *scanner) { book.read(s, links) })
	if part := a.part(target(links, "styles")); err == nil && part != nil {
		err = scan(part, book.formats.read)
	}
	if part := a.part(target(links, "sharedStrings")); err == nil && part != nil {
		err = scan(part, book.strings.read)
	}
	return book, err
}

func (b *workbook) read(s *scanner, links []link) {
	for t := range s.top {
		switch t.Name.Local {
		case "workbookPr":
			b.formats.date1904 = t.flag("date1904")
		case "calcPr":
			b.recalculates = t.flag("fullCalcOnLoad")
		case "sheets":
			b.readTabs(s, links)
		}
	}
}

func (b *workbook) readTabs(s *scanner, links []link) {
	byID, seen := map[string]link{}, map[string]bool{}
	for _, l := range links {
		byID[l.id] = l
	}
	for t := range s.children {
		l, ok := byID[t.get("id")]
		if state := t.get("state"); state != "" && state != "visible" || ok && l.kind != "worksheet" {
			continue
		}
		if !ok || seen[l.target] || len(t.get("name")) > 1000 {
			s.fail(errMalformed)
		}
		seen[l.target] = true
		b.visible = append(b.visible, &worksheet{book: b, name: t.get("name"), part: l.target})
	}
}

// sharedStrings keeps all of a workbook's text in one piece, which costs four bytes a string.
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
		if t.ends = append(t.ends, uint32(t.text.Len())); t.text.Len()+4*len(t.ends) > maxText {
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

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`) })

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
