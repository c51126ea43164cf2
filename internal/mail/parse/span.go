package parse

import (
	"strconv"

	"golang.org/x/net/html"

	"github.com/mailrun/mailrun/internal/text/markup"
)

// span is how many more columns and rows than its own a table cell covers.
type span struct{ right, down int }

func spanOf(tag html.Token) span {
	const widest = 20
	further := func(name string) int {
		count, _ := strconv.Atoi(markup.Attribute(tag, name)) // anything else is 1
		return max(count, 1) - 1
	}
	return span{right: min(further("colspan"), widest), down: further("rowspan")}
}

// lineUp returns a row with an empty cell in each place that a merged one covers, so that every value stays under its
// heading. Two cells alone are a name and its value, however wide they are.
func (p *page) lineUp(cells []cell) (placed []cell) {
	const mostCells = 100
	table := p.innermostTable()
	if table == nil || len(cells) > mostCells {
		return cells
	}
	above := table.covered
	table.covered = make([]int, len(above))
	for column, rows := range above {
		table.covered[column] = max(rows-1, 0)
	}
	for i, c := range cells {
		for len(placed) < len(above) && above[len(placed)] > 0 {
			placed = append(placed, cell{first: c.first, end: c.first})
		}
		column := len(placed)
		placed = append(placed, c)
		if len(cells) > 2 && i < len(cells)-1 {
			for range c.right {
				placed = append(placed, cell{first: c.end, end: c.end})
			}
		}
		for ; c.down > 0 && column < min(len(placed), mostCells); column++ {
			table.covered = append(table.covered, make([]int, max(0, column+1-len(table.covered)))...)
			table.covered[column] = c.down
		}
	}
	return placed
}

// innermostTable returns the table of the row that has just been closed. A tbody may stand between them.
func (p *page) innermostTable() *element {
	for i := len(p.open) - 1; i >= max(len(p.open)-2, 0); i-- {
		if p.open[i].name == "table" {
			return &p.open[i]
		}
	}
	return nil
}
