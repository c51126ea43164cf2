package sheet

import (
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
)

// An area is a rectangle of cells, edges included.
type area struct{ left, top, right, bottom int }

// parseArea reads "A1:C9" or "A1".
func parseArea(ref string) (a area, ok bool) {
	from, to, found := strings.Cut(ref, ":")
	if !found {
		to = from
	}
	var fromErr, toErr error
	a.left, a.top, fromErr = excelize.CellNameToCoordinates(from)
	a.right, a.bottom, toErr = excelize.CellNameToCoordinates(to)
	return a, fromErr == nil && toErr == nil
}

// columnRange reads a <col> element.
func columnRange(t xmlscan.Tag) (a area) {
	a.left, _ = strconv.Atoi(t.Get("min"))
	a.right, _ = strconv.Atoi(t.Get("max"))
	return a
}

func (a area) hasColumn(column int) bool { return a.left <= column && column <= a.right }

func (a area) String() string { return cellName(a.left, a.top) + ":" + cellName(a.right, a.bottom) }

func cellName(column, row int) string { return columnName(column) + strconv.Itoa(row) }

func columnName(column int) string {
	name, _ := excelize.ColumnNumberToName(column)
	return name
}

func (a area) overlaps(b area) bool {
	return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom
}
