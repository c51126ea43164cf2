package sheet

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// A table is a worksheet or CSV file whose header has been found.
type table struct {
	*header
	layout    Layout
	records   records    // from the top of the file
	worksheet *worksheet // nil for a CSV file
}

// A reading is one pass over a table's records, and what came of it.
type reading struct {
	*table
	search *search

	rows      []Row
	pending   bool           // some row is still to run, or may be
	refusals  []catalog.Text // why none can
	otherTabs []string       // those that have the columns too

	merges       merges
	used         []bool // by column: something is in it, from the header down
	hidden       []string
	marks        map[string]marks
	titles       []title
	unreadTitles []catalog.Text
	questions    []catalog.Text
	above        []cell // the declared cells of the last item, for ditto marks
	sums         sums
	exampleUntil int  // the last row that an example's mark reaches
	exampleLabel int  // a row that says "Example" and nothing else
	numbering    int  // the column that numbers the rows, or 0
	lastNumbered bool // the last item had its number

	problemText int
	problems    map[catalog.Text]catalog.Text // one copy of each, since rows tend to be wrong alike
}

// An entry is a record under the header.
type entry struct {
	record
	declared []cell // one for each of the header's columns
}

// own reports whether a declared cell has a value of its own.
func own(c cell) bool { return !c.empty() && !c.covered }

func (r *reading) isNumbered(e entry) bool {
	return r.numbering > 0 && hasDigit(e.at(r.numbering).text)
}

func (r *reading) hasRows() bool { return r.pending || len(r.rows) > 0 }

func (t *table) read(s *search) *reading {
	r := &reading{table: t, search: s, sums: newSums(len(t.columns)), marks: map[string]marks{}, problems: map[catalog.Text]catalog.Text{}}
	t.layout.HeaderRow = t.row
	r.numbering = t.numberColumn()
	err := r.all()
	if err == nil {
		err = r.placeResults()
	}
	r.weighTitles()
	refusals := slices.Concat(t.doubled, r.questions, r.hiddenColumns())
	if len(r.hidden) > 0 {
		refusals = append(refusals, catalog.SheetHiddenRows.With(shortList(r.hidden)))
	}
	if err != nil {
		r.pending = true
		refusals = append(refusals, cause(err))
	}
	if !r.hasRows() {
		refusals = append(refusals, catalog.Join(append([]catalog.Text{catalog.SheetNoRows.With(t.row)}, r.skippedRows()...)))
	}
	for _, refusal := range refusals {
		r.refusals = append(r.refusals, about(t.place(), refusal))
	}
	return r
}

func (r *reading) hiddenColumns() (refusals []catalog.Text) {
	if r.worksheet == nil {
		return nil
	}
	for _, c := range r.columns {
		if c.at > 0 && slices.ContainsFunc(r.worksheet.hiddenColumns, func(a area) bool { return a.hasColumn(c.at) }) {
			refusals = append(refusals, catalog.SheetHiddenColumn.With(c.Title(), columnName(c.at)))
		}
	}
	return refusals
}

func (r *reading) all() error {
	if r.worksheet != nil {
		if err := r.merges.read(r.worksheet, r.header); err != nil {
			return err
		}
	}
	e := entry{declared: make([]cell, len(r.columns))}
	for rec, err := range r.records {
		if err := cmp.Or(err, r.search.ctx.Err()); err != nil {
			return err
		}
		if rec.number < r.lines[0].number {
			r.titles = appendTitles(r.titles, rec)
		}
		if rec.number < r.row {
			continue
		}
		e.record = rec
		for i, c := range r.columns {
			e.declared[i] = rec.at(c.at)
		}
		r.markUsed(rec)
		r.merges.apply(rec.number, r.header, e.declared)
		if rec.number == r.row {
			continue
		}
		if err := cmp.Or(r.take(e), r.withinLimits()); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) take(e entry) error {
	// A row with no declared value is a gap, a footnote, or a form's line that holds only its number.
	if !slices.ContainsFunc(e.declared, own) && (len(r.columns) > 0 || len(e.cells) == 0) {
		r.noteExampleLabel(e)
		return nil
	}
	r.search.values++
	for _, c := range e.declared {
		r.search.text += len(c.text)
	}
	if repeated, err := r.isHeader(e.record); repeated {
		return err
	}
	row := Row{Number: e.number, Values: make(map[string]string, min(r.named, len(e.cells)))}
	status := label(e.at(r.status).text)
	if status == "completed" || status == "failed" {
		row.Prior = strings.Clone(status)
		r.repeatDittos(e)
		r.sums.add(r.amounts(e))
		r.rows = append(r.rows, row)
		return nil
	}
	v := r.judge(e, status == runStatus)
	switch {
	case v.skip != "":
		r.skip(e.number, v.skip)
		return nil
	case !v.ask.IsZero():
		r.note(&row, v.ask)
		r.above = nil
	case r.layout.Format == formatCSV && e.cells[len(e.cells)-1].column > r.width:
		r.note(&row, catalog.SheetLongRow)
		r.above = nil
	default:
		r.fill(&row, e)
	}
	if e.hidden {
		r.hidden = append(r.hidden, strconv.Itoa(e.number))
	}
	r.askAboutHeadings(e)
	r.lastNumbered = r.isNumbered(e)
	r.pending = true
	r.rows = append(r.rows, row)
	return nil
}

// isHeader knows the header when it comes again, as on each page of a report.
func (r *reading) isHeader(rec record) (bool, error) {
	for _, line := range r.lines {
		differs := func(c column) bool { return rec.at(c.at).text != line.at(c.at).text }
		if r.named > 0 && !slices.ContainsFunc(r.columns, differs) {
			return true, nil
		}
	}
	isMissing := func(c column) bool {
		return c.at > 0 && !slices.ContainsFunc(rec.cells, func(other cell) bool { return other.text == c.heading })
	}
	if r.named < 2 || slices.ContainsFunc(r.columns, isMissing) {
		return false, nil
	}
	return true, catalog.SheetSecondHeader.With(rec.number)
}

// askAboutHeadings asks once about each heading in doubt. One that is only similar to a name is another column
// unless its values are of the field's type, and any value would pass for text.
func (r *reading) askAboutHeadings(e entry) {
	r.doubts = slices.DeleteFunc(r.doubts, func(doubt column) bool {
		c := e.at(doubt.at)
		if c.empty() {
			return false
		}
		if doubt.fit == similar {
			_, err := c.value(doubt.Field, r.search.Locale)
			if err != nil || doubt.IsFreeText() {
				return true
			}
		}
		r.questions = append(r.questions, doubt.question())
		return true
	})
}

func (r *reading) fill(row *Row, e entry) {
	r.repeatDittos(e)
	amounts := make([]float64, len(r.columns))
	for i, c := range r.columns {
		v, err := e.declared[i].value(c.Field, r.search.Locale)
		if problem, wrong := errors.AsType[catalog.Text](err); wrong {
			r.note(row, problem)
			continue
		}
		if v == "" {
			continue
		}
		if len(row.Values) > 0 {
			r.search.values++ // the row itself was counted as one
		}
		row.Values[c.Name] = strings.Clone(v) // or it would keep the XML around it in memory
		r.search.text += max(0, len(v)-len(e.declared[i].text))
		if c.IsNumeric() {
			amounts[i], _ = strconv.ParseFloat(v, 64)
		}
	}
	r.sums.add(amounts)
}

func (r *reading) note(row *Row, problem catalog.Text) {
	if len(row.Problems) > 0 && r.problemText > maxProblemText {
		return
	}
	if _, seen := r.problems[problem]; !seen {
		r.problems[problem] = problem
		r.problemText += len(problem.EN) + len(problem.JA)
	}
	row.Problems = append(row.Problems, r.problems[problem])
}

func (r *reading) withinLimits() error {
	switch most := r.search.MaxRows; {
	case most > 0 && max(len(r.rows), len(r.layout.Skipped)-1) > most:
		return tooLarge(catalog.SheetLimitRows, most)
	case r.search.values > maxValues:
		return tooManyValues()
	case r.search.text > maxText:
		return tooMuchText()
	}
	return nil
}
