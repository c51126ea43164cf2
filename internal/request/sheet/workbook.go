package sheet

import (
	"path"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
)

// A workbook is what its worksheets share.
type workbook struct {
	*archive
	visible      []*worksheet
	openTab      int // the tab that was showing when the file was saved, counting from 0
	strings      sharedStrings
	formats      formats
	recalculates bool // on opening, as libraries ask when they cannot work out formulas themselves
}

func openWorkbook(a *archive) (*workbook, error) {
	top, err := a.links("")
	if err != nil {
		return nil, err
	}
	main := target(top, "officeDocument")
	if path.Ext(main) == ".bin" {
		return nil, catalog.SheetOtherFormat.With(".xlsb")
	}
	links, err := a.links(main)
	if err != nil {
		return nil, err
	}
	book := &workbook{archive: a}
	err = a.scan(a.part(main), func(s *xmlscan.Scanner) { book.read(s, links) })
	if part := a.part(target(links, "styles")); err == nil && part != nil {
		err = a.scan(part, book.formats.read)
	}
	if part := a.part(target(links, "sharedStrings")); err == nil && part != nil {
		err = a.scan(part, book.strings.read)
	}
	return book, err
}

func (b *workbook) read(s *xmlscan.Scanner, links []link) {
	for t := range s.Top {
		switch t.Name {
		case "workbookPr":
			b.formats.date1904 = t.Flag("date1904")
		case "calcPr":
			b.recalculates = t.Flag("fullCalcOnLoad")
		case "bookViews":
			for view := range s.Children {
				b.openTab = view.Int("activeTab", 0)
			}
		case "sheets":
			b.readTabs(s, links)
		}
	}
}

func (b *workbook) readTabs(s *xmlscan.Scanner, links []link) {
	byID := map[string]link{}
	seen := map[string]bool{}
	for _, l := range links {
		byID[l.id] = l
	}
	position := -1
	for t := range s.Children {
		position++
		l, ok := byID[t.Get("id")]
		if state := t.Get("state"); state != "" && state != "visible" || ok && l.kind != "worksheet" {
			continue
		}
		if !ok || seen[l.target] || len(t.Get("name")) > 1000 {
			s.Fail(errMalformed)
		}
		seen[l.target] = true
		b.visible = append(b.visible, &worksheet{book: b, name: strings.Clone(t.Get("name")), part: l.target, open: position == b.openTab})
	}
}
