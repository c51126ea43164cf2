package convert

import (
	"archive/zip"
	"cmp"
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// ODS converts an OpenDocument spreadsheet, whose size when unzipped the caller has checked.
func ODS(ctx context.Context, file *zip.Reader) ([]byte, error) {
	o := newODS(newBook(ctx))
	for _, name := range []string{"META-INF/manifest.xml", "styles.xml", "content.xml"} {
		part, err := file.Open(name)
		if err != nil {
			continue // without content.xml there is no tab, which is an error
		}
		o.fail(o.read(ctx, part))
		part.Close()
	}
	return o.xlsx()
}

// An ods is the reading of one OpenDocument spreadsheet (OpenDocument 1.3 part 3, section 9).
type ods struct {
	*book
	odsStyles
	row     int         // the rows read so far
	columns []odsColumn // from the left
}

// An odsColumn is the style for cells that name none, in the columns up to last.
type odsColumn struct {
	last  int
	style string
}

// An odsCell is a cell of a row that may be repeated.
type odsCell struct {
	cell
	column, repeat int
	wide, tall     int
	formula        string
}

func newODS(b *book) *ods { return &ods{book: b, odsStyles: newODSStyles()} }

func (o *ods) read(ctx context.Context, part io.Reader) error {
	return xmlscan.Scan(ctx, part, func(s *xmlscan.Scanner) {
		for t := range s.Descendants {
			switch {
			case t.Is("encryption-data"):
				o.fail(ErrPassword)
			case t.Is("style"):
				o.readStyle(s, t)
			case strings.HasSuffix(t.Name, "-style"):
				o.readNumberStyle(s, t)
			case t.Is("dde-links"), t.Is("tracked-changes"):
				s.Skip()
			case t.Is("table"):
				o.readTable(s, t)
			}
			s.Fail(o.err)
		}
	})
}

func (o *ods) readTable(s *xmlscan.Scanner, table xmlscan.Tag) {
	o.addTab(strings.Clone(table.Get("name")), o.named[table.Get("style-name")].hidden)
	o.row = 0
	o.columns = nil
	for t := range s.Descendants {
		switch t.Name {
		case "table-column":
			o.readColumn(t)
		case "table-row":
			o.readRow(s, t)
		case "shapes":
			s.Skip()
		}
		s.Fail(o.err)
	}
}

func isCollapsed(t xmlscan.Tag) bool { return cmp.Or(t.Get("visibility"), "visible") != "visible" }

func (o *ods) readColumn(t xmlscan.Tag) {
	first := 1
	if len(o.columns) > 0 {
		first = o.columns[len(o.columns)-1].last + 1
	}
	if first > maxColumns {
		return
	}
	last := first + max(t.Int("number-columns-repeated", 1), 1) - 1
	o.columns = append(o.columns, odsColumn{last, t.Get("default-cell-style-name")})
	if isCollapsed(t) {
		o.hideColumns(first, last)
	}
}

// readRow spends nothing on the empty rows and cells that are repeated to the edges of the sheet.
func (o *ods) readRow(s *xmlscan.Scanner, row xmlscan.Tag) {
	cells := o.readCells(s, row.Get("default-cell-style-name"))
	repeat := max(row.Int("number-rows-repeated", 1), 1)
	if isCollapsed(row) && len(cells) > 0 {
		o.hideRows(o.row+1, o.row+repeat)
	}
	for i := 1; i <= repeat && len(cells) > 0 && !o.failed(); i++ {
		for _, c := range cells {
			o.place(o.row+i, c)
		}
		if o.row+i > maxRows {
			o.fail(errMalformed)
		}
	}
	o.row = min(o.row+repeat, maxRows+1)
}

func (o *ods) place(row int, c odsCell) {
	c.sum = odsSum(c.formula, c.column, row)
	o.merge(area{c.column, row, c.column + c.wide - 1, row + c.tall - 1})
	for i := 0; i < c.repeat && c.kind != blank && o.err == nil; i++ {
		o.add(row, c.column+i, c.cell)
		c.sum = ""
	}
}

func (o *ods) readCells(s *xmlscan.Scanner, rowStyle string) (cells []odsCell) {
	column := 1
	columns := o.columns
	for t := range s.Children {
		c := odsCell{column: column, repeat: max(t.Int("number-columns-repeated", 1), 1)}
		column = min(column+c.repeat, maxColumns+1)
		if !t.Is("table-cell") {
			continue
		}
		for len(columns) > 0 && columns[0].last < c.column {
			columns = columns[1:]
		}
		name := cmp.Or(t.Get("style-name"), rowStyle)
		if name == "" && len(columns) > 0 {
			name = columns[0].style
		}
		c.wide = max(t.Int("number-columns-spanned", 1), 1)
		c.tall = max(t.Int("number-rows-spanned", 1), 1)
		c.cell = o.readValue(s, t, name)
		if formula := t.Get("formula"); len(formula) < 100 && strings.Contains(formula, "SU") {
			c.formula = formula
		}
		switch {
		case c.column > maxColumns && c.kind != blank:
			s.Fail(errMalformed)
		case c.column <= maxColumns && (c.kind != blank || c.wide > 1 || c.tall > 1):
			cells = append(cells, c)
		}
	}
	return cells
}

// readValue reads a cell by its type (19.389).
func (o *ods) readValue(s *xmlscan.Scanner, t xmlscan.Tag, styleName string) (c cell) {
	runs, written := o.readParagraphs(s)
	valueType := t.Get("office:value-type")
	calculated := t.Get("formula") != ""
	if !written && valueType == "" && !calculated {
		return cell{}
	}
	look := o.cellStyle(styleName)
	unstyled := 0 // the format of a value whose style gives none
	switch {
	case t.Get("calcext:value-type") == "error" && len(runs) > 0:
		c = namedError(runs[0].text)
	case valueType == "float", valueType == "currency":
		c = writtenNumber(t.Get("value"))
	case valueType == "percentage":
		c = writtenNumber(t.Get("value"))
		unstyled = percentFormat
	case valueType == "date":
		c, unstyled = o.date(t.Get("date-value"))
	case valueType == "time":
		c = duration(t.Get("time-value"))
		unstyled = hoursFormat
	case valueType == "boolean":
		c = boolean(t.Flag("boolean-value"))
	case written:
		c = o.text(runs...)
	case valueType == "string":
		c = o.text(run{text: t.Get("string-value")})
	default:
		c = cell{kind: uncalculated}
	}
	if look.builtIn == 0 && (look.code == "" || look.code == "General") {
		look = style{builtIn: unstyled, struck: look.struck}
	}
	c.style = o.style(look)
	c.calculated = calculated
	return c
}

// readParagraphs leaves out comments, drawings and the readings above kanji.
func (o *ods) readParagraphs(s *xmlscan.Scanner) (runs []run, written bool) {
	var text runBuilder
	for paragraph := range s.Children {
		if !paragraph.Is("p") && !paragraph.Is("h") {
			continue
		}
		if written {
			text.write("\n", asTheCell)
		}
		written = true
		o.readSpans(s, &text)
	}
	return text.runs(), written
}

func (o *ods) readSpans(s *xmlscan.Scanner, text *runBuilder) {
	depth := s.Depth()
	strikes := []strike{asTheCell} // of the elements that are open
	for s.Next() && s.Depth() >= depth {
		t, isStart := s.Start()
		if isStart {
			strikes = append(strikes, cmp.Or(o.named[t.Get("style-name")].strike, strikes[len(strikes)-1]))
		}
		strikes = strikes[:s.Depth()-depth+1]
		current := strikes[len(strikes)-1]
		switch t.Name {
		case "s":
			text.write(strings.Repeat(" ", min(t.Int("c", 1), 100)), current)
		case "tab":
			text.write("\t", current)
		case "line-break":
			text.write("\n", current)
		case "ruby-text", "annotation":
			s.Skip()
			strikes = strikes[:len(strikes)-1]
		default:
			text.write(s.Characters(), current)
		}
		if text.size > xmlscan.MaxToken || len(strikes) > 100 {
			s.Fail(xmlscan.ErrLongToken)
		}
	}
}

// date returns an ISO 8601 date as a serial number, with the built-in format that shows it. A date from before
// spreadsheets agree on those numbers stays text.
func (b *book) date(written string) (cell, int) {
	written = strings.TrimSuffix(written, "Z")
	at, err := time.Parse("2006-01-02T15:04:05", written)
	if err != nil {
		at, err = time.Parse(time.DateOnly, written)
	}
	if err != nil || at.Before(time.Date(1900, 3, 1, 0, 0, 0, 0, time.UTC)) {
		return b.text(run{text: written}), 0
	}
	const day, unixEpoch = 24 * 60 * 60, 25569
	serial := number(float64(at.Unix())/day + unixEpoch)
	if at.Unix()%day == 0 {
		return serial, dateFormat
	}
	return serial, dateTimeFormat
}

var durationForm = lazy.Regexp(`^(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$`)

// duration reads a length of time such as PT36H00M00S, as days.
func duration(written string) cell {
	m := durationForm().FindStringSubmatch(written)
	if m == nil {
		return namedError("#VALUE!")
	}
	seconds := 0.0
	for i, unit := range []float64{86400, 3600, 60, 1} {
		n, _ := strconv.ParseFloat(m[1]+m[2+i], 64) // a part that is left out is 0
		seconds += n * unit
	}
	return number(seconds / 86400)
}

var odsSumForm = lazy.Regexp(`^\w*:?=(?:SUM\(|SUBTOTAL\((?:9|109);)\[\.\$?([A-Z]+)\$?(\d+):\.\$?([A-Z]+)\$?(\d+)\]\)$`)

func odsSum(formula string, column, row int) string {
	if formula == "" {
		return ""
	}
	m := odsSumForm().FindStringSubmatch(formula)
	if own, _ := excelize.ColumnNumberToName(column); m == nil || m[1] != own || m[3] != own {
		return ""
	}
	top, _ := strconv.Atoi(m[2])
	bottom, _ := strconv.Atoi(m[4])
	return sumAbove(column, top, bottom, row)
}
