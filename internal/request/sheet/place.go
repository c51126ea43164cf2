package sheet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// markUsed records the columns that results must keep out of.
func (r *reading) markUsed(rec record) {
	if r.worksheet == nil {
		return
	}
	r.used = append(r.used, make([]bool, max(0, rec.width+1-len(r.used)))...)
	for _, c := range rec.cells {
		r.used[c.column] = true
	}
	for _, column := range rec.blankFormulas {
		r.used[column] = true
	}
}

// placeResults reuses the columns of an earlier run, or takes free ones.
func (r *reading) placeResults() error {
	r.layout.Width = max(r.width, len(r.used)-1)
	for _, a := range r.merges.all {
		r.layout.Width = max(r.layout.Width, a.right)
	}
	if r.worksheet != nil {
		r.layout.FirstColumn = r.firstColumn()
	}
	if r.worksheet != nil && r.status == 0 && r.result == 0 {
		r.keepResultsSortable()
	}
	last := r.layout.Width
	place := func(column int) int {
		if column > 0 {
			return column
		}
		last++
		return last
	}
	r.layout.StatusColumn = place(r.status)
	r.layout.ResultColumn = place(r.result)
	if last > maxColumns {
		return tooWide()
	}
	return nil
}

// keepResultsSortable sees to it that the rows' filter or table can take in the results, even with something else
// beside it. They go straight after it if there is room, and otherwise it grows over what lies between.
func (r *reading) keepResultsSortable() {
	tables := r.worksheet.book.tables(r.worksheet.part)
	ranges := []area{r.worksheet.filter}
	for _, t := range tables {
		ranges = append(ranges, t.area)
		r.layout.Width = max(r.layout.Width, t.right)
	}
	at := slices.IndexFunc(ranges, r.layout.holdsRows)
	if at < 0 || ranges[at].right >= r.layout.Width {
		return
	}
	rows := ranges[at]
	obstacles := slices.Concat(slices.Delete(ranges, at, at+1), r.merges.all)
	next := area{left: rows.right + 1, top: rows.top, right: rows.right + 2, bottom: excelize.TotalRows}
	if !r.isUsed(next.left) && !r.isUsed(next.right) && !slices.ContainsFunc(obstacles, next.overlaps) {
		r.layout.Width = rows.right
		return
	}
	between := area{left: rows.right + 1, top: rows.top, right: r.layout.Width, bottom: rows.bottom}
	if at > 0 && tables[at-1].mayWiden && !slices.ContainsFunc(obstacles, between.overlaps) {
		r.layout.Bridge = r.bridge(between)
	}
}

func (h *header) firstColumn() int {
	for _, c := range h.headings.cells {
		if h.columnAt(c.column) != nil {
			return c.column
		}
	}
	return 0
}

func (r *reading) isUsed(column int) bool { return column < len(r.used) && r.used[column] }

// bridge returns a heading for each column, as Excel would when a table is dragged over them. A table's headings
// are distinct, plain text, so it returns none if that would change what the sender wrote.
func (r *reading) bridge(between area) (headings []string) {
	const mostColumns, longest = 50, 255
	line := r.lines[len(r.lines)-1]
	if between.right-between.left >= mostColumns || slices.ContainsFunc(line.blankFormulas, between.hasColumn) {
		return nil
	}
	for column := between.left; column <= between.right; column++ {
		c := line.at(column)
		if c.empty() {
			c.text = "Column" + strconv.Itoa(column)
		}
		twin := func(other cell) bool { return other.column != column && strings.EqualFold(other.text, c.text) }
		if c.kind != typed || c.calculated || len(c.text) > longest || slices.ContainsFunc(line.cells, twin) {
			return nil
		}
		headings = append(headings, strings.Clone(c.text))
	}
	return headings
}
