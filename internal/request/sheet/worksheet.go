package sheet

import (
	"errors"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

var errStopped = errors.New("the caller has read enough")

type worksheet struct {
	book          *workbook
	name, part    string
	hiddenColumns []area
}

func (w *worksheet) table(file string, h *header) (*table, error) {
	t := &table{header: h, records: w.records, layout: Layout{File: file, Format: formatXLSX, Worksheet: w.name, Part: w.part}}
	for _, c := range h.columns {
		for _, hidden := range w.hiddenColumns {
			if c.at > 0 && hidden.hasColumn(c.at) {
				t.refusals = append(t.refusals, hiddenColumn(c.Title(), c.at))
				break
			}
		}
	}
	return t, t.merges.read(w.book.part(w.part), h)
}

func (w *worksheet) records(yield func(record, error) bool) {
	err := scan(w.book.part(w.part), func(s *scanner) {
		for t := range s.top {
			switch t.Name.Local {
			case "cols":
				w.readColumns(s)
			case "sheetData":
				w.readRows(s, yield)
			}
		}
	})
	if err != nil && !errors.Is(err, errStopped) {
		yield(record{}, err)
	}
}

func (w *worksheet) readColumns(s *scanner) {
	w.hiddenColumns = nil
	for t := range s.children {
		if isHidden(t, "width") && len(w.hiddenColumns) < maxColumns {
			w.hiddenColumns = append(w.hiddenColumns, columnRange(t))
		}
	}
}

func isHidden(t tag, size string) bool {
	return t.flag("hidden") || t.get(size) != "" && strings.Trim(t.get(size), "0.") == ""
}

func (w *worksheet) readRows(s *scanner, yield func(record, error) bool) {
	var rec record
	for t := range s.children {
		if !t.is("row") {
			continue
		}
		rec = record{number: nextRow(s, t, rec.number), cells: rec.cells[:0], hidden: isHidden(t, "ht")}
		if w.readCells(s, &rec); s.err == nil && !yield(rec, nil) {
			s.fail(errStopped)
		}
	}
}

func (w *worksheet) readCells(s *scanner, rec *record) {
	column, size := 0, 0
	for t := range s.children {
		if !t.is("c") {
			continue
		}
		column = nextColumn(s, t, column)
		content := readContent(s)
		c := w.cell(s, t, content)
		c.column, c.sums = column, content.formula != "" && sumsAbove(content.formula, column, rec.number)
		if !c.empty() {
			rec.cells = append(rec.cells, c)
		}
		if !c.empty() || content.calculated {
			rec.width = column
		}
		if size += len(c.text); size > maxRowText {
			s.fail(tooLarge(maxRowText>>20, "MB in one row", "MB、1 行あたり"))
		}
	}
}

// content is what a <c> element holds.
type content struct {
	value, formula    string
	saved, calculated bool // it has a value, even an empty one; it has a formula, even a shared one with no text
}

func readContent(s *scanner) (c content) {
	for t := range s.children {
		switch t.Name.Local {
		case "v":
			c.value, c.saved = s.text(), true
		case "is":
			c.value, c.saved = richText(s), true
		case "f":
			c.formula, c.calculated = s.text(), true
		}
	}
	return c
}

// cell reads a cell by its type (ECMA-376 part 1, 18.18.11).
func (w *worksheet) cell(s *scanner, t tag, c content) cell {
	switch kind := t.get("t"); {
	case c.calculated && (!c.saved || c.value == "" && kind != "str" || c.value == "0" && w.book.recalculates):
		return cell{kind: uncalculated}
	case c.value == "", kind == "inlineStr":
		return cell{text: c.value}
	case kind == "s":
		text, ok := w.book.strings.at(c.value)
		if !ok {
			s.fail(errMalformed)
		}
		return cell{text: text}
	case kind == "str":
		return cell{text: unescape(c.value)}
	case kind == "b" && (c.value == "1" || c.value == "true"):
		return cell{text: "TRUE"}
	case kind == "b":
		return cell{text: "FALSE"}
	case kind == "e":
		return cell{kind: failed, text: c.value}
	case kind == "d":
		return cell{text: strings.TrimSuffix(strings.TrimSuffix(c.value, "Z"), "T00:00:00")}
	}
	return cell{kind: stored, text: c.value, format: w.book.formats.of(t.get("s"))}
}

// nextRow numbers a row, which may leave its number out. Rows must ascend, or results could not find them.
func nextRow(s *scanner, t tag, previous int) int {
	number := previous + 1
	if r := t.get("r"); r != "" {
		number, _ = strconv.Atoi(r)
	}
	if number <= previous || number > excelize.TotalRows {
		s.fail(errMalformed)
	}
	return number
}

func nextColumn(s *scanner, t tag, previous int) int {
	column := previous + 1
	if r := t.get("r"); r != "" {
		column, _ = excelize.ColumnNameToNumber(strings.TrimRight(r, "0123456789"))
	}
	if column <= previous || column > maxColumns {
		s.fail(errMalformed)
	}
	return column
}
