package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// total knows a totals row. Run as an item, it would order or pay everything twice. Words alone may mislead, as
// "Total Care" and "温度計" do, so the less a label says, the more the numbers must add up.
func (r *reading) total(e entry) verdict {
	isTotal := verdict{skip: totalRow}
	if r.hasSumFormula(e) {
		return isTotal
	}
	mark, strength := r.totalLabel(r.written(e))
	incomplete := r.lacksRequired(e)
	unnumbered := r.lastNumbered && e.at(r.numbering).empty()
	if strength == noLabel && !incomplete && !unnumbered {
		return verdict{}
	}
	added := r.sums.rowsAddingUpTo(r.amounts(e))
	declared := r.columnAt(mark.column)
	inRequired := declared != nil && declared.IsNeeded()
	// An item has its name or number before any remark.
	leads := incomplete || inRequired || !slices.ContainsFunc(e.declared, func(c cell) bool { return own(c) && c.column < mark.column })
	bare := leads && r.onlyNumbersBeside(e, mark.column)
	var certain, possible bool
	switch strength {
	case noLabel:
		certain = incomplete && bare && added > 1
		possible = unnumbered && added > 1
	case faintLabel:
		certain = bare && (added > 1 || added == 1 && incomplete)
		possible = bare && added == 1
	case endsAsTotal:
		certain = bare && added > 0
		possible = leads && added > 0 || bare && !strings.HasSuffix(mark.text, " Total") // which may be a brand
	case plainLabel:
		certain = bare || leads && added > 1
		possible = leads && added == 1
	case certainLabel:
		alone := totalWords[onlyLetters(label(mark.text))] == certainLabel
		certain = bare || inRequired || leads && added > 1 || alone && added > 0
		possible = leads && added == 1
	}
	switch {
	case certain:
		return isTotal
	case possible:
		return verdict{ask: catalog.SheetPerhapsTotal}
	}
	return verdict{}
}

// hasSumFormula is not misled by a small calculation that stands beside an item.
func (r *reading) hasSumFormula(e entry) bool {
	sums := func(c cell) bool { return c.sums }
	if !slices.ContainsFunc(e.cells, sums) {
		return false
	}
	if slices.ContainsFunc(e.declared, sums) || r.lacksRequired(e) {
		return true
	}
	// A formula that was dragged to the right is written out in its first cell only.
	return slices.ContainsFunc(e.declared, func(c cell) bool { return c.sharesFormula })
}

func (r *reading) onlyNumbersBeside(e entry, labelColumn int) bool {
	for i, c := range e.declared {
		if own(c) && c.column != labelColumn && !r.columns[i].IsNumeric() && !isDash(c.text) {
			return false
		}
	}
	return true
}

// A labelStrength is how surely a cell's words mean a total.
type labelStrength uint8

const (
	noLabel      labelStrength = iota
	faintLabel                 // "Total Osaka", "大阪計"
	endsAsTotal                // "Osaka total"
	plainLabel                 // "Total"
	certainLabel               // "Subtotal", "大阪 小計"
)

// totalWords gives the strength of each word when it stands alone. A certain one keeps it among other words.
var totalWords = map[string]labelStrength{
	"total": plainLabel, "totals": plainLabel, "sum": plainLabel, "summe": plainLabel, "gesamt": plainLabel, "totale": plainLabel,
	"totaal": plainLabel, "suma": plainLabel, "ergebnis": plainLabel, "計": plainLabel, "集計": plainLabel, "计": plainLabel, "계": plainLabel,
	"average": plainLabel, "平均": plainLabel, "σ": plainLabel, "carriedforward": plainLabel, "broughtforward": plainLabel, "繰越": plainLabel,
	"subtotal": certainLabel, "subtotals": certainLabel, "grandtotal": certainLabel, "gesamtsumme": certainLabel, "zwischensumme": certainLabel,
	"gesamtergebnis": certainLabel, "totalgénéral": certainLabel, "soustotal": certainLabel, "subtotale": certainLabel, "subtotaal": certainLabel,
	"totalamount": certainLabel, "totalquantity": certainLabel, "totalfor": certainLabel,
	"合計": certainLabel, "小計": certainLabel, "中計": certainLabel, "総計": certainLabel, "累計": certainLabel, "合計金額": certainLabel, "合計数量": certainLabel,
	"合計額": certainLabel, "総額": certainLabel, "合计": certainLabel, "小计": certainLabel, "总计": certainLabel, "總計": certainLabel, "합계": certainLabel, "소계": certainLabel,
}

// Words that end in 計 and are no totals: clocks, meters, accounts and designs.
var notTotal = lazy.Regexp(`[時会設統家度圧重温量力流歩]計$`)

// totalLabel returns the cell of a row that most surely says "total".
func (r *reading) totalLabel(cells []cell) (found cell, strength labelStrength) {
	for _, c := range labelCells(cells) {
		if s := r.marksOf(c).total; s > strength {
			found = c
			strength = s
		}
	}
	return found, strength
}

// Text without one of the totalStems is no label.
var totalStems = strings.Fields("tota sum gesamt ergebnis 計 计 계 総額 average 平均 σ forward 繰越")

// strengthOf judges folded text that holds one of the totalStems.
func strengthOf(text string) labelStrength {
	if hasDigit(text) && !hasEastAsian(text) && !strings.ContainsAny(text, " (:") {
		return noLabel // a code, such as SUM-100
	}
	all := words(brackets().ReplaceAllString(text, " "))
	if len(all) == 0 {
		all = words(text)
	}
	joined := strings.Join(all, "")
	if whole := totalWords[joined]; whole != noLabel && !hasDigit(brackets().ReplaceAllString(text, "")) {
		return whole
	}
	last := len(all) - 1
	ends := []string{all[0], all[last], strings.Join(all[:min(2, len(all))], ""), strings.Join(all[max(0, last-1):], "")}
	if letters := []rune(joined); isEastAsian(letters[len(letters)-1]) {
		ends = append(ends, string(letters[max(0, len(letters)-2):]))
	}
	switch {
	case slices.ContainsFunc(ends, func(end string) bool { return totalWords[end] == certainLabel }):
		return certainLabel
	case last > 0 && totalWords[all[last]] != noLabel:
		return endsAsTotal
	case totalWords[all[0]] != noLabel, strings.HasSuffix(joined, "計") && !notTotal().MatchString(joined):
		return faintLabel
	}
	return noLabel
}

// sums add up each column of numbers, over all the items so far and over those since the last total.
type sums struct {
	all, group         []float64
	allRows, groupRows int
}

func newSums(columns int) sums {
	return sums{all: make([]float64, columns), group: make([]float64, columns)}
}

func (s *sums) add(amounts []float64) {
	for i, n := range amounts {
		s.all[i] += n
		s.group[i] += n
	}
	s.allRows++
	s.groupRows++
}

func (s *sums) endGroup() {
	clear(s.group)
	s.groupRows = 0
}

// rowsAddingUpTo returns how many rows one of the amounts is the sum of, or 0.
func (s *sums) rowsAddingUpTo(amounts []float64) (rows int) {
	same := func(a, b float64) bool { return a != 0 && math.Abs(a-b) < 0.005 }
	for i, n := range amounts {
		if same(n, s.all[i]) {
			return s.allRows
		}
		if same(n, s.group[i]) {
			rows = s.groupRows
		}
	}
	return rows
}

// amounts returns a number for each declared column, which is 0 where it has none.
func (r *reading) amounts(e entry) []float64 {
	amounts := make([]float64, len(r.columns))
	for i, c := range r.columns {
		if c.IsNumeric() && own(e.declared[i]) {
			v, _ := e.declared[i].value(value.Field{Type: c.Type, Unit: c.Unit}, r.search.Locale)
			amounts[i], _ = strconv.ParseFloat(v, 64)
		}
	}
	return amounts
}

var sumForm = lazy.Regexp(`^=?(?:SUM\(|SUBTOTAL\(\d+, ?)(?:\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?(\d+)\)|[^\[\]()]*\[[^\[\]@#]+\]\))$`)

// sumsAbove reports whether formula totals the cells above it in its own column, or a whole column of a table.
func sumsAbove(formula string, column, row int) bool {
	m := sumForm().FindStringSubmatch(formula)
	if m == nil {
		return addsCellsAbove(formula, column, row)
	}
	if m[1] == "" {
		return strings.Contains(formula, "SUBTOTAL") // a SUM of a table's column may stand in every row
	}
	last, _ := strconv.Atoi(m[3])
	return m[1] == m[2] && m[1] == columnName(column) && last < row
}

var (
	additionForm = lazy.Regexp(`^=?\+?(?:SUM\()?\$?[A-Z]+\$?\d+(?:[+,:]\$?[A-Z]+\$?\d+)+\)?$`)
	reference    = lazy.Regexp(`([A-Z]+)\$?(\d+)`)
)

// addsCellsAbove knows a total that picks its cells, as "=C4+C9" does under two subtotals.
func addsCellsAbove(formula string, column, row int) bool {
	if !additionForm().MatchString(formula) {
		return false
	}
	isElsewhere := func(parts []string) bool {
		number, _ := strconv.Atoi(parts[2])
		return parts[1] != columnName(column) || number >= row
	}
	return !slices.ContainsFunc(reference().FindAllStringSubmatch(formula, -1), isElsewhere)
}
