package sheet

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
