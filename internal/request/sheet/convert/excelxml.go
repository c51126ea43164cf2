package convert

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// An excelXML is the reading of an "XML Spreadsheet 2003" file, which many systems export under an .xls name.
type excelXML struct {
	*book
	named map[string]style
}

func readExcelXML(ctx context.Context, b *book, text string) error {
	x := excelXML{book: b, named: map[string]style{}}
	return xmlscan.Scan(ctx, strings.NewReader(text), func(s *xmlscan.Scanner) {
		for t := range s.Descendants {
			switch t.Name {
			case "Style":
				x.readStyle(s, t)
			case "Worksheet":
				x.addTab(t.Get("Name"), false)
				x.readWorksheet(s)
			}
			s.Fail(b.err)
		}
	})
}

func (x excelXML) readStyle(s *xmlscan.Scanner, t xmlscan.Tag) {
	found := x.named[t.Get("Parent")]
	for part := range s.Children {
		switch part.Name {
		case "Font":
			found.struck = part.Flag("StrikeThrough")
		case "NumberFormat":
			found.builtIn, found.code = namedFormat(part.Get("Format"))
		}
	}
	x.named[t.Get("ID")] = found
}

// namedFormat translates the names that stand for some formats.
func namedFormat(format string) (builtIn int, code string) {
	switch format {
	case "General", "General Number", "Yes/No", "True/False", "On/Off":
		return 0, ""
	case "Short Date", "Medium Date", "Long Date":
		return dateFormat, ""
	case "General Date":
		return dateTimeFormat, ""
	case "Short Time", "Medium Time":
		return 0, "h:mm"
	case "Long Time":
		return timeFormat, ""
	case "Percent":
		return percentFormat, ""
	case "Fixed":
		return 0, "0.00"
	case "Standard", "Currency", "Euro Currency":
		return 0, "#,##0.00"
	case "Scientific":
		return 0, "0.00E+00"
	}
	return 0, format
}

func (x excelXML) readWorksheet(s *xmlscan.Scanner) {
	row := 0
	column := 0
	for t := range s.Descendants {
		switch t.Name {
		case "Column":
			first := max(t.Int("Index", column+1), 1)
			column = first + t.Int("Span", 0)
			if t.Flag("Hidden") {
				x.hideColumns(first, column)
			}
		case "Row":
			row = max(t.Int("Index", row+1), 1)
			if t.Flag("Hidden") {
				x.hideRows(row, row)
			}
			x.readRow(s, row, t.Get("StyleID"))
			row += t.Int("Span", 0)
		case "Visible":
			x.tab().hidden = strings.Contains(s.Text(), "Hidden")
		}
		s.Fail(x.err)
	}
}

func (x excelXML) readRow(s *xmlscan.Scanner, row int, rowStyle string) {
	column := 0
	for t := range s.Children {
		if !t.Is("Cell") {
			continue
		}
		column = max(t.Int("Index", column+1), 1)
		look := x.named[cmp.Or(t.Get("StyleID"), rowStyle)]
		formula := t.Get("Formula")
		var c cell
		if formula != "" {
			c.kind = uncalculated
		}
		for data := range s.Children {
			if data.Is("Data") {
				c = x.readData(s, data.Get("Type"), &look)
			}
		}
		c.style = x.style(look)
		c.calculated = formula != ""
		c.sum = relativeSum(formula, column, row)
		x.add(row, column, c)
		span := area{column, row, column + t.Int("MergeAcross", 0), row + t.Int("MergeDown", 0)}
		x.merge(span)
		column = span.right
	}
}

// readData gives a date the format that its style lacks.
func (x excelXML) readData(s *xmlscan.Scanner, dataType string, look *style) cell {
	switch dataType {
	case "Number":
		text := strings.TrimSpace(s.Text())
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			return x.text(run{text: text})
		}
		return writtenNumber(text)
	case "Boolean":
		return boolean(s.Text() == "1")
	case "Error":
		return namedError(s.Text())
	case "DateTime":
		c, format := x.dateTime(s.Text())
		if look.code == "" && look.builtIn == 0 {
			look.builtIn = format
		}
		return c
	}
	return x.text(readStruckText(s)...)
}

// dateTime also reads a bare time, which is written on the day before the first.
func (x excelXML) dateTime(written string) (cell, int) {
	clock, bare := strings.CutPrefix(written, "1899-12-31T")
	if !bare {
		return x.date(written)
	}
	return duration("PT" + strings.Replace(strings.Replace(clock, ":", "H", 1), ":", "M", 1) + "S"), timeFormat
}

// readStruckText reads text in which <S> strikes out.
func readStruckText(s *xmlscan.Scanner) []run {
	var text runBuilder
	for depth := s.Depth(); s.Next() && s.Depth() >= depth; {
		if t, _ := s.Start(); t.Is("S") {
			text.write(s.Text(), struck)
		}
		text.write(s.Characters(), asTheCell)
	}
	return text.runs()
}

var relativeSumForm = lazy.Regexp(`^=(?:SUM\(|SUBTOTAL\((?:9|109),)R\[-(\d+)\]C:R\[-(\d+)\]C\)$`)

func relativeSum(formula string, column, row int) string {
	if formula == "" {
		return ""
	}
	m := relativeSumForm().FindStringSubmatch(formula)
	if m == nil {
		return ""
	}
	top, _ := strconv.Atoi(m[1])
	bottom, _ := strconv.Atoi(m[2])
	return sumAbove(column, row-top, row-bottom, row)
}
