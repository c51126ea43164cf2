package sheet

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/clip"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// The statuses that concern a row that is no item.
const (
	skippedStatus = "skipped" // what the returned sheet says
	runStatus     = "run"     // what the sender writes to have it run after all
)

// Why a row is passed over. These are stored with the job.
const (
	struckRow   = "struck"
	exampleRow  = "example"
	totalRow    = "total"
	unfilledRow = "unfilled"
	remarkRow   = "remark"
)

var wordings = map[string]struct{ inSheet, inNotice catalog.Text }{
	struckRow:   {catalog.SkippedStruck, catalog.SheetStruckRows},
	exampleRow:  {catalog.SkippedExample, catalog.SheetExampleRows},
	totalRow:    {catalog.SkippedTotal, catalog.SheetTotalRows},
	unfilledRow: {catalog.SkippedUnfilled, catalog.SheetUnfilledRows},
	remarkRow:   {catalog.SkippedRemark, catalog.SheetRemarkRows},
}

// A verdict is a reason to pass over a row, or a question about it. The zero verdict is an item.
type verdict struct {
	skip string
	ask  catalog.Text
}

// skipRules know the rows that are no items. The first with a verdict decides.
var skipRules = []func(*reading, entry) verdict{(*reading).struckOut, (*reading).example, (*reading).unfilled, (*reading).total, (*reading).remark, (*reading).instructions}

// judge applies the rules, unless the sender insists on the row.
func (r *reading) judge(e entry, insisted bool) verdict {
	if insisted {
		return verdict{}
	}
	for _, rule := range skipRules {
		if v := rule(r, e); v != (verdict{}) {
			return v
		}
	}
	return verdict{}
}

func (r *reading) skip(row int, reason string) {
	if reason == totalRow {
		r.sums.endGroup()
	} else {
		r.above = nil // a ditto mark under this row may mean it, or the item before it
	}
	skipped := r.layout.Skipped
	if last := len(skipped) - 1; last >= 0 && skipped[last].Reason == reason && skipped[last].Last == row-1 {
		skipped[last].Last = row
		return
	}
	r.layout.Skipped = append(skipped, Skipped{First: row, Last: row, Reason: reason})
}

// struckOut knows a row whose required values, or if it has none all its values, are struck out. Any other struck
// value makes a wrong row.
func (r *reading) struckOut(e entry) verdict {
	var struck, standing, struckRequired, standingRequired int
	for i, c := range e.declared {
		switch required := r.columns[i].IsNeeded(); {
		case !own(c):
		case c.struck && required:
			struckRequired++
		case c.struck:
			struck++
		case required:
			standingRequired++
		default:
			standing++
		}
	}
	if struck+struckRequired > 0 && standingRequired == 0 && (standing == 0 || struckRequired > 1) {
		return verdict{skip: struckRow}
	}
	return verdict{}
}

// unfilled knows a form's spare line, which shows only what its formulas and check boxes make of nothing.
func (r *reading) unfilled(e entry) verdict {
	var typedIn, errors, blankNames int
	for i, c := range e.declared {
		f := r.columns[i].Field
		switch {
		case !own(c):
		case c.kind == failed, c.kind == uncalculated, isError(c.text):
			errors++
			continue
		case !isNothing(c.text):
			return verdict{}
		case !c.calculated:
			typedIn++
		}
		if f.IsNeeded() && !f.IsNumeric() && f.Type != value.Boolean && (c.empty() || len(c.text) == 1) {
			blankNames++
		}
	}
	// With no formula to show for it, as in a CSV file, a lone 0 may be meant.
	byFormulas := typedIn == 0 && errors == 0 && len(r.columns) > 0
	nameless := blankNames > 0 && (typedIn != 1 || r.lacksRequired(e))
	if byFormulas || nameless {
		return verdict{skip: unfilledRow}
	}
	return verdict{}
}

// isNothing knows a zero in any format, a dash, and an unticked check box.
func isNothing(text string) bool {
	return len(text) < 16 && (strings.Trim(text, "0.,-:¥￥$€£% ") == "" || isDash(text) || text == "FALSE" || text == "1900/1/0")
}

func (r *reading) lacksRequired(e entry) bool {
	for i, c := range e.declared {
		if r.columns[i].IsNeeded() && !own(c) {
			return true
		}
	}
	return false
}

var (
	closingLine = lazy.Regexp(`^[-=*~(【― ]*(?:以 ?上|以下 ?余白|end of (?:list|report|data|file)|nothing follows)[-=*~)】―。. ]*$|^※`)
	remarkStart = lazy.Regexp(`^(?:[*#]|\(?注\d?[):]|注意|(?:notes?|nb|n\.b\.|remarks?|備考) ?:|[-=_ ]*end[-=_ ]*$|[-=_]{3,}$).{0,300}`)
)

// remark knows a footnote or a closing line that stands alone in a declared column.
func (r *reading) remark(e entry) verdict {
	written := r.written(e)
	if len(written) == 2 && r.isNumbered(e) {
		written = written[1:]
	}
	if len(written) != 1 || written[0].kind != typed {
		return verdict{}
	}
	text := fold.String(clip.Prefix(written[0].text, maxHeading))
	isProse := strings.Contains(text, " ") || hasEastAsian(text) || strings.IndexAny(text, "#*") != 0 // unlike "#1042"
	if closingLine().MatchString(text) || r.lacksRequired(e) && isProse && remarkStart().MatchString(text) {
		return verdict{skip: remarkRow}
	}
	return verdict{}
}

var instruction = lazy.Regexp(`^[(<]?(?:please )?(?:enter|fill in|type|select|choose) (?:the|a|an|your) |を(?:入力|記入|選択)(?:して(?:ください|下さい)|します)?[。)]?$`)

// instructions knows a row under the header that says what to write in a required column.
func (r *reading) instructions(e entry) verdict {
	if len(r.rows) > 0 || slices.ContainsFunc(e.declared, func(c cell) bool { return c.kind != typed || hasDigit(c.text) }) {
		return verdict{}
	}
	for i, c := range e.declared {
		if f := r.columns[i].Field; f.IsNeeded() && !f.IsFreeText() && instruction().MatchString(label(c.text)) {
			return verdict{skip: remarkRow}
		}
	}
	return verdict{}
}

// written returns the cells of a row, but for those that an earlier run wrote.
func (r *reading) written(e entry) []cell {
	if r.status == 0 && r.result == 0 {
		return e.cells
	}
	return slices.DeleteFunc(slices.Clone(e.cells), func(c cell) bool { return c.column == r.status || c.column == r.result })
}
