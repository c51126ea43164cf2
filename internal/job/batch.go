package job

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Batch is a request's sheet.
type Batch struct {
	// Total counts its rows, Passed those that arrived completed or failed, and Wrong those that will not run.
	Total  int `json:"total"`
	Passed int `json:"passed,omitempty"`
	Wrong  int `json:"wrong,omitempty"`
	// Totals has the sum of each column of numbers, over the rows that will run.
	Totals map[string]string `json:"totals,omitzero"`
	// Only, if set, has the numbers of the only rows to run, in order. The others count as Passed.
	Only []int `json:"only,omitempty"`

	// Sheet and Layout are set once every row has been made a job.
	Sheet  *queue.File     `json:"sheet,omitempty"`
	Layout json.RawMessage `json:"layout,omitempty"`
	// Steps names the per_row steps that the rows were given. Once is set if any was not repeatable.
	Steps []string `json:"steps,omitempty"`
	Once  bool     `json:"once,omitempty"`
	// Reopen asks the next worker to queue the failed rows again, and Discard to delete an earlier sheet's rows.
	Reopen  bool `json:"reopen,omitempty"`
	Discard bool `json:"discard,omitempty"`
	// Told is how many failed rows people have last been told of.
	Told int `json:"told,omitempty"`
	// Failed is set once an outcome has gone out with failed rows, so that the requester has the sheet already.
	Failed bool `json:"failed,omitempty"`
	// Resent has, by row number, the later request in which a rejected row has come again.
	Resent map[int]string `json:"resent,omitempty"`
}

// Reading is what came of reading a request's sheet: its rows, or the problem with it. It is zero without a sheet.
type Reading struct {
	Sheet   *sheet.Sheet
	Problem catalog.Text
}

// takes reports whether a row is to become a job.
func (b *Batch) takes(row sheet.Row) bool {
	_, chosen := slices.BinarySearch(b.Only, row.Number)
	return row.Prior == "" && (b.Only == nil || chosen)
}

// countSheet notes the figures of the job's sheet.
func (j *Job) countSheet(s *sheet.Sheet) {
	if j.Progress.Batch == nil {
		j.Progress.Batch = &Batch{}
	}
	j.Progress.Batch.count(s, j.Spec.Columns)
}

func (b *Batch) count(s *sheet.Sheet, columns []value.Field) {
	b.Total = len(s.Rows)
	b.Passed = 0
	b.Wrong = 0
	var good []sheet.Row
	for _, row := range s.Rows {
		switch {
		case !b.takes(row):
			b.Passed++
		case len(row.Problems) > 0:
			b.Wrong++
		default:
			good = append(good, row)
		}
	}
	b.Totals = map[string]string{}
	for _, column := range columns {
		if column.IsNumeric() {
			b.Totals[column.Name] = sum(good, column.Name)
		}
	}
}

// sum adds up a column exactly, to as many decimals as its longest cell has.
func sum(rows []sheet.Row, column string) string {
	var total, cell big.Rat
	decimals := 0
	for _, row := range rows {
		if _, isNumber := cell.SetString(row.Values[column]); isNumber {
			total.Add(&total, &cell)
			_, fraction, _ := strings.Cut(row.Values[column], ".")
			decimals = max(decimals, len(fraction))
		}
	}
	return total.FloatString(decimals)
}

func (b *Batch) keepSheet(file queue.File, layout *sheet.Layout) (err error) {
	b.Sheet = &file
	b.Layout, err = json.Marshal(layout)
	return err
}

// describeBatch is what a notice says of the job's sheet.
func (j *Job) describeBatch(language string) *notice.Batch {
	batch := j.Progress.Batch
	if batch == nil {
		return nil
	}
	described := &notice.Batch{
		Total: batch.Total, Passed: batch.Passed, Wrong: batch.Wrong, Repeats: j.HeldRows, Resent: len(batch.Resent), Rows: j.Rows,
	}
	if j.Spec == nil {
		return described
	}
	for _, column := range j.Spec.Columns {
		if total, summed := batch.Totals[column.Name]; summed {
			described.Totals = append(described.Totals, notice.Param{Name: column.Spelling(language), Value: column.Show(total, language, j.Spec.Locale)})
		}
	}
	return described
}

// withSheet has a notice return the sender's sheet with each row's outcome.
func (j *Job) withSheet(c notice.Content) notice.Content {
	if batch := j.Progress.Batch; batch != nil {
		c.Batch.Sheet = batch.Sheet
		c.Batch.Layout = batch.Layout
	}
	return c
}
