package sheet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/charset"
)

// Table is a sheet with any columns, as text.
type Table struct {
	Headings []string // from column A on; "" where a column has none
	Rows     []TableRow
}

// TableRow is a row with something in it.
type TableRow struct {
	Number int      // as the spreadsheet numbers it
	Cells  []string // one for each heading, trimmed. A workbook's date is YYYY-MM-DD, and its number is as shown.
}

// ReadTable reads a list that an administrator keeps, with its hidden rows but not its struck-out ones. The label
// names the charset of a CSV file with no byte-order mark, and "" is UTF-8.
//
// The header is the first row that names the first of the known columns, so that a title may stand above it; with
// none known, it is the first row with something in it. A known column is headed by its name, however the file
// spells that. A dash alone is an empty cell, a ditto mark is the cell above, and a cell that is merged downwards
// holds for each of its rows. A fault in the file is a catalog.Text.
func ReadTable(name string, data []byte, label string, known ...string) (*Table, error) {
	spec := Spec{CharsetName: cmp.Or(label, "utf-8")}
	enc, ok := charset.Lookup(spec.CharsetName)
	if !ok {
		return nil, fmt.Errorf("unknown charset %q", label)
	}
	spec.Charset = enc
	for i, column := range known {
		spec.Columns = append(spec.Columns, value.Field{Name: column, Required: i == 0})
	}
	s := newSearch(context.Background(), spec)
	tables, err := s.open(File{Name: name, Data: data})
	if err != nil {
		return nil, about(name, err)
	}
	if len(tables) == 0 {
		return nil, about(name, s.missing())
	}
	at := max(0, slices.IndexFunc(tables, func(t *table) bool { return !isExampleTab(t.layout.Worksheet) }))
	plain, err := tables[at].plain()
	if err != nil {
		return nil, about(name, err)
	}
	return plain, nil
}

func (t *table) plain() (*Table, error) {
	if len(t.doubled) > 0 {
		return nil, catalog.Join(t.doubled)
	}
	plain := &Table{Headings: make([]string, t.width)}
	for _, c := range t.headings.cells {
		plain.Headings[c.column-1] = c.plain()
	}
	for _, c := range t.columns {
		if c.fit >= remarked {
			plain.Headings[c.at-1] = c.Name
		}
	}
	everyColumn := &header{row: t.row, columns: make([]column, t.width)}
	for i := range everyColumn.columns {
		everyColumn.columns[i].at = i + 1
	}
	var merged merges
	if t.worksheet != nil {
		if err := merged.read(t.worksheet, everyColumn); err != nil {
			return nil, err
		}
	}
	above := make([]string, t.width)
	for rec, err := range t.records {
		if err != nil {
			return nil, err
		}
		if rec.number <= t.row || len(rec.cells) == 0 {
			continue
		}
		shown := make([]cell, t.width)
		for at := range shown {
			shown[at] = rec.at(at + 1)
		}
		merged.apply(rec.number, everyColumn, shown)
		if !slices.ContainsFunc(rec.cells, func(c cell) bool { return !c.struck }) {
			above = make([]string, t.width) // A ditto below it must not reach past it.
			continue
		}
		cells := make([]string, t.width)
		for at, c := range shown {
			switch {
			case c.struck, isDash(c.text):
			case isDitto(c.text) && above[at] != "":
				cells[at] = above[at]
			default:
				cells[at] = c.plain()
			}
		}
		above = cells
		plain.Rows = append(plain.Rows, TableRow{Number: rec.number, Cells: cells})
		if len(plain.Rows)*t.width > maxValues {
			return nil, tooManyValues()
		}
	}
	return plain, nil
}

// plain returns the cell as text, for a column of no declared type.
func (c cell) plain() string {
	n, err := strconv.ParseFloat(strings.TrimSpace(c.text), 64)
	if c.kind != stored || err != nil {
		return strings.TrimSpace(c.text)
	}
	if day, ok := c.format.day(n); ok && c.format.date {
		return day.Format(time.DateOnly)
	}
	return strings.TrimSpace(c.format.show(n))
}
