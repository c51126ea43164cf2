package sheet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// isTotal knows a totals row by a formula that adds up the cells above it, or by a label such as "Total" with
// nothing but numbers beside it. Run as an item, such a row would order or pay everything twice.
func isTotal(rec record, columns []column, cells []cell) bool {
	if slices.ContainsFunc(rec.cells, func(c cell) bool { return c.sums }) {
		return true
	}
	at := slices.IndexFunc(rec.cells, func(c cell) bool { return c.kind == typed })
	if at < 0 || !isTotalLabel(rec.cells[at].text) {
		return false
	}
	for i, c := range cells {
		if !c.empty() && !c.covered && c.column != rec.cells[at].column && !numeric(columns[i].Field) {
			return false
		}
	}
	return true
}

func numeric(f value.Field) bool { return f.Type == value.Integer || f.Type == value.Number }

func isTotalLabel(text string) bool {
	if len(text) > 40 {
		return false
	}
	switch strings.Trim(strings.ReplaceAll(fold.String(text), " ", ""), ":【】[]()*") {
	case "total", "totals", "subtotal", "sub-total", "grandtotal", "sum", "合計", "小計", "総計", "総合計", "計", "合計金額", "集計",
		"summe", "gesamt", "gesamtsumme", "zwischensumme", "totalgénéral", "sous-total", "合计", "总计", "합계":
		return true
	}
	return false
}

var sumForm = lazy.Regexp(`^=?(?:SUM\(|SUBTOTAL\(\d+, ?)(?:\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?(\d+)\)|[^\[\]()]*\[[^\[\]@#]+\]\))$`)

// sumsAbove reports whether formula totals the cells above it in its own column, or a whole column of a table.
func sumsAbove(formula string, column, row int) bool {
	m := sumForm().FindStringSubmatch(formula)
	if m == nil {
		return false
	}
	if m[1] == "" {
		return strings.Contains(formula, "SUBTOTAL") // a SUM of a table's column may stand in every row
	}
	last, _ := strconv.Atoi(m[3])
	return m[1] == m[2] && m[1] == columnName(column) && last < row
}
