package sheet

import (
	"errors"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
)

var errStopped = errors.New("the caller has read enough")

type worksheet struct {
	book       *workbook
	name, part string
	open       bool // it was showing when the file was saved
	// Known once the records have been read.
	hiddenColumns []area
	filter        area
}

func (w *worksheet) records(yield func(record, error) bool) {
	err := w.book.scan(w.book.part(w.part), func(s *xmlscan.Scanner) {
		for t := range s.Top {
			switch t.Name {
			case "cols":
				w.readColumns(s)
			case "autoFilter":
				w.filter, _ = parseArea(t.Get("ref"))
			case "sheetData":
				w.readRows(s, yield)
			}
		}
	})
	if err != nil && !errors.Is(err, errStopped) {
		yield(record{}, err)
	}
}

func (w *worksheet) readColumns(s *xmlscan.Scanner) {
	w.hiddenColumns = nil
	for t := range s.Children {
		if isHidden(t, "width") && len(w.hiddenColumns) < maxColumns {
			w.hiddenColumns = append(w.hiddenColumns, columnRange(t))
		}
	}
}

func isHidden(t xmlscan.Tag, size string) bool {
	return t.Flag("hidden") || t.Get(size) != "" && strings.Trim(t.Get(size), "0.") == ""
}

func (w *worksheet) readRows(s *xmlscan.Scanner, yield func(record, error) bool) {
	var rec record
	for t := range s.Children {
		if !t.Is("row") {
			continue
		}
		rec = record{number: nextRow(s, t, rec.number), cells: rec.cells[:0], blankFormulas: rec.blankFormulas[:0], hidden: isHidden(t, "ht")}
		w.readCells(s, &rec)
		if !s.Failed() && !yield(rec, nil) {
			s.Fail(errStopped)
		}
	}
}

func (w *worksheet) readCells(s *xmlscan.Scanner, rec *record) {
	column := 0
	size := 0
	pastCells := false
	for t := range s.Children {
		if !t.Is("c") {
			pastCells = true
			continue
		}
		if pastCells { // Results go in before any other element, and would take this cell's place.
			s.Fail(errMalformed)
		}
		column = nextColumn(s, t, column)
		content := readContent(s)
		c := w.cell(s, t, content)
		c.column = column
		c.calculated = content.calculated
		c.sharesFormula = content.calculated && content.formula == ""
		c.sums = content.formula != "" && sumsAbove(content.formula, column, rec.number)
		if !c.empty() {
			rec.cells = append(rec.cells, c)
		} else if content.calculated {
			rec.blankFormulas = append(rec.blankFormulas, column)
		}
		if !c.empty() || content.calculated {
			rec.width = column
		}
		size += len(c.text)
		if size > maxRowText {
			s.Fail(tooLarge(catalog.SheetLimitRowText, maxRowText>>20))
		}
	}
}

// content is what a <c> element holds.
type content struct {
	value, formula    string
	inline            richText
	saved, calculated bool // it has a value, even an empty one; it has a formula, even a shared one with no text
}

func readContent(s *xmlscan.Scanner) (c content) {
	for t := range s.Children {
		switch t.Name {
		case "v":
			c.value = s.Text()
			c.saved = true
		case "is":
			c.inline = readRichText(s)
			c.saved = true
			c.value = c.inline.all
		case "f":
			c.formula = s.Text()
			c.calculated = true
		}
	}
	return c
}

// cell reads a cell by its type (ECMA-376 part 1, 18.18.11).
func (w *worksheet) cell(s *xmlscan.Scanner, t xmlscan.Tag, c content) cell {
	style := w.book.formats.style(t.Int("s", 0))
	switch kind := t.Get("t"); {
	case c.calculated && (!c.saved || c.value == "" && kind != "str" || c.value == "0" && w.book.recalculates):
		return cell{kind: uncalculated, struck: style.struck}
	case c.value == "":
		return cell{}
	case c.inline.all != "":
		return c.inline.cell(style.struck)
	case kind == "s":
		text, ok := w.book.strings.at(c.value)
		if !ok {
			s.Fail(errMalformed)
		}
		return text.cell(style.struck)
	case kind == "str", kind == "inlineStr":
		return plainText(tidy(unescape(c.value))).cell(style.struck)
	case kind == "b" && (c.value == "1" || c.value == "true"):
		return cell{text: "TRUE", struck: style.struck}
	case kind == "b":
		return cell{text: "FALSE", struck: style.struck}
	case kind == "e":
		return cell{kind: failed, text: c.value, struck: style.struck}
	case kind == "d":
		return cell{text: strings.TrimSuffix(strings.TrimSuffix(c.value, "Z"), "T00:00:00"), struck: style.struck}
	}
	return cell{kind: stored, text: c.value, format: w.book.formats.of(style.format), struck: style.struck}
}

// nextRow numbers a row, which may leave its number out. Rows must ascend, or results could not find them.
func nextRow(s *xmlscan.Scanner, t xmlscan.Tag, previous int) int {
	number := previous + 1
	if r := t.Get("r"); r != "" {
		number, _ = strconv.Atoi(r)
	}
	if number <= previous || number > excelize.TotalRows {
		s.Fail(errMalformed)
	}
	return number
}

func nextColumn(s *xmlscan.Scanner, t xmlscan.Tag, previous int) int {
	column := previous + 1
	if r := t.Get("r"); r != "" {
		column, _ = excelize.ColumnNameToNumber(strings.TrimRight(r, "0123456789"))
	}
	if column <= previous || column > maxColumns {
		s.Fail(errMalformed)
	}
	return column
}
