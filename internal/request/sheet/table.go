package sheet

import (
	"errors"
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// A table is a worksheet or CSV file whose header has been found.
type table struct {
	*header
	layout   Layout
	records  records // from the top of the file
	merges   merges
	refusals []catalog.Text // those known from the header alone
}

// A reading is the state of one pass over a table's records.
type reading struct {
	*table
	spec   Spec
	rows   []Row
	hidden []int
	// What the rows hold so far, against the limits.
	values, text, problemText int
	problems                  map[catalog.Text]catalog.Text // one copy of each, since rows tend to be wrong alike
}

func (t *table) read(spec Spec) (*Sheet, error) {
	r := reading{table: t, spec: spec, problems: map[catalog.Text]catalog.Text{}}
	t.layout.HeaderRow, t.layout.Width = t.row, max(t.width, t.merges.right)
	err := r.all()
	if err == nil {
		err = r.placeResults()
	}
	var refusals []catalog.Text
	for _, refusal := range slices.Concat(t.doubled, t.refusals) {
		refusals = append(refusals, about(t.layout.File, refusal))
	}
	if len(r.hidden) > 0 {
		refusals = append(refusals, about(t.layout.File, hiddenRows(r.hidden)))
	}
	if err != nil {
		refusals = append(refusals, about(t.layout.File, err))
	}
	if len(refusals) > 0 {
		return nil, catalog.Join(refusals)
	}
	return &Sheet{Layout: t.layout, Rows: r.rows}, nil
}

func (r *reading) all() error {
	for rec, err := range r.records {
		if err == nil && rec.number >= r.row {
			err = r.take(rec)
		}
		if err != nil {
			return err
		}
	}
	if len(r.rows) == 0 {
		return noRows(r.layout)
	}
	return nil
}

func (r *reading) take(rec record) error {
	if r.layout.Format == formatXLSX {
		r.layout.Width = max(r.layout.Width, rec.width)
	}
	cells, filled := r.cellsOf(rec)
	if !filled {
		return nil
	}
	if rec.hidden {
		r.hidden = append(r.hidden, rec.number)
	}
	if repeated, err := r.isHeader(rec); repeated {
		return err
	}
	r.rows = append(r.rows, r.parse(rec, cells))
	return r.withinLimits()
}

// cellsOf returns a cell for each declared column, and whether the row has a value of its own in any. A row
// without one is a gap, a footnote, or a form's line that holds only its number.
func (r *reading) cellsOf(rec record) (cells []cell, filled bool) {
	cells = make([]cell, len(r.columns))
	for i, c := range r.columns {
		if c.at > 0 {
			cells[i] = rec.at(c.at)
		}
	}
	r.merges.apply(rec.number, r.header, cells)
	own := func(c cell) bool { return !c.empty() && !c.covered }
	return cells, slices.ContainsFunc(cells, own) || len(r.columns) == 0 && len(rec.cells) > 0
}

// isHeader knows the header when it comes again, as on each page of a report.
func (r *reading) isHeader(rec record) (bool, error) {
	if rec.number == r.row {
		return true, nil
	}
	moved := false
	for _, c := range r.columns {
		if c.at == 0 || rec.at(c.at).text == c.heading {
			continue
		}
		if moved = true; r.named < 2 || !slices.ContainsFunc(rec.cells, func(other cell) bool { return other.text == c.heading }) {
			return false, nil
		}
	}
	if moved {
		return true, secondHeader(rec.number)
	}
	return r.named > 0, nil
}

func (r *reading) parse(rec record, cells []cell) Row {
	row := Row{Number: rec.number, Values: make(map[string]string, min(r.named, len(rec.cells)))}
	switch status := fold.String(rec.at(r.status).text); {
	case status == "completed", status == "failed":
		row.Prior = status
	case r.layout.Format == formatCSV && rec.cells[len(rec.cells)-1].column > r.width:
		r.note(&row, longRow())
	case isTotal(rec, r.columns, cells):
		r.note(&row, totalsRow())
	default:
		for i, c := range r.columns {
			r.fill(&row, c.Field, cells[i])
		}
	}
	return row
}

func (r *reading) fill(row *Row, f value.Field, c cell) {
	v, err := c.value(f, r.spec.Locale)
	if problem, wrong := errors.AsType[catalog.Text](err); wrong {
		r.note(row, problem)
	} else if v != "" {
		row.Values[f.Name] = v
		r.values, r.text = r.values+1, r.text+len(v)
	}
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
	switch {
	case r.spec.MaxRows > 0 && len(r.rows) > r.spec.MaxRows:
		return tooLarge(r.spec.MaxRows, "rows", "行")
	case r.values > maxValues:
		return tooLarge(maxValues, "values", "個の値")
	case r.text > maxText:
		return tooMuchText()
	}
	return nil
}

// placeResults reuses the columns of an earlier run, or takes the first free ones.
func (r *reading) placeResults() error {
	last := r.layout.Width
	place := func(column int) int {
		if column > 0 {
			return column
		}
		last++
		return last
	}
	r.layout.StatusColumn, r.layout.ResultColumn = place(r.status), place(r.result)
	if last > maxColumns {
		return tooWide()
	}
	return nil
}
