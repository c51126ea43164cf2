package sheet

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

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

// ReadTable reads a list that an administrator keeps, hidden rows included. The label names the charset of a CSV
// file with no byte-order mark, and "" is UTF-8. The header is the first row that has one of the keys as a heading,
// so that a title may stand above it; with no keys, it is the first row with something in it.
// A fault in the file is a catalog.Text.
func ReadTable(name string, data []byte, label string, keys ...string) (*Table, error) {
	spec := Spec{CharsetName: cmp.Or(label, "utf-8")}
	enc, ok := charset.Lookup(spec.CharsetName)
	if !ok {
		return nil, fmt.Errorf("unknown charset %q", label)
	}
	spec.Charset = enc
	if len(keys) > 0 {
		spec.Columns = []value.Field{{Name: keys[0], Aliases: keys[1:], Required: true}}
	}
	s := newSearch(context.Background(), spec)
	open := opener(name)
	if open == nil {
		open = openCSV
	}
	t, err := open(File{Name: name, Data: data}, s)
	if err != nil {
		return nil, about(name, err)
	}
	if t == nil {
		return nil, about(name, s.missing())
	}
	plain, err := t.plain()
	if err != nil {
		return nil, about(name, err)
	}
	return plain, nil
}

func (t *table) plain() (*Table, error) {
	plain := &Table{}
	for rec, err := range t.records {
		if err != nil {
			return nil, err
		}
		if rec.number < t.row || len(rec.cells) == 0 {
			continue
		}
		cells := make([]string, t.width)
		for _, c := range rec.cells {
			if c.column <= t.width {
				cells[c.column-1] = c.plain()
			}
		}
		if rec.number == t.row {
			plain.Headings = cells
			continue
		}
		plain.Rows = append(plain.Rows, TableRow{Number: rec.number, Cells: cells})
		if len(plain.Rows)*t.width > maxValues {
			return nil, tooLarge(maxValues, "values", "個の値")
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
