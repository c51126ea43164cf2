// Package sheet reads the rows of a mailed workbook or CSV file, and writes each row's outcome back into it.
//
// A fault in one row is that row's problem, and the others run. Whatever puts in doubt which rows were meant
// refuses the whole sheet. The habits of people who fill in sheets are small named rules: headingRules,
// skipRules, and the marks in marks.go.
//
// Workbooks are streamed, and edited by splicing their XML. excelize supplies display formats and cell names
// only: its row reader hides a cell's type and stops silently at damaged XML, and its editor holds a whole
// worksheet in memory and rewrites parts that it does not know.
package sheet

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/unzip"
	"github.com/mailrun/mailrun/internal/request/value"
)

// The columns that Annotate fills in.
const (
	statusName = "mailrun_status"
	resultName = "mailrun_result"
)

const (
	formatCSV  = "csv"
	formatXLSX = "xlsx"
)

// File is an attachment.
type File = unzip.File

// Spec is what a process expects of its sheet.
type Spec struct {
	Columns     []value.Field
	Locale      value.Locale
	Charset     encoding.Encoding // of a CSV with no byte-order mark; nil is UTF-8
	CharsetName string            // as the settings spell it
	MaxRows     int               // 0 is no limit
}

// Layout is all that Annotate needs to know. It is stored with the job, so its JSON names must not change.
// Rows and columns count from 1.
type Layout struct {
	File         string `json:"file"`                // the attachment
	Inner        string `json:"inner,omitempty"`     // the sheet's name, if the attachment is a zip
	Converted    bool   `json:"converted,omitempty"` // it is read, and goes back, as a workbook made from it
	Format       string `json:"format"`              // "csv" or "xlsx"
	Charset      string `json:"charset,omitempty"`   // csv, and converted text that names none
	Separator    string `json:"separator,omitempty"` // csv
	Worksheet    string `json:"worksheet,omitempty"` // xlsx: the name on its tab
	Part         string `json:"part,omitempty"`      // xlsx: the worksheet's path in the archive
	HeaderRow    int    `json:"header_row"`
	Width        int    `json:"width"` // the sender's column after which any are added
	StatusColumn int    `json:"status_column"`
	ResultColumn int    `json:"result_column"`
	// FirstColumn is the leftmost declared one. It tells the rows' own filter or table from one beside them.
	FirstColumn int `json:"first_column,omitempty"`
	// Bridge has a heading for each column between an Excel table and the added ones, which the table takes in too.
	Bridge  []string  `json:"bridge,omitempty"`
	Skipped []Skipped `json:"skipped,omitempty"` // from the top
}

// Skipped is a stretch of rows that are no items.
type Skipped struct {
	First  int    `json:"first"`
	Last   int    `json:"last"`
	Reason string `json:"reason"`
}

// Row is one item of work.
type Row struct {
	Number   int // as the spreadsheet numbers it
	Values   map[string]string
	Problems []catalog.Text // a wrong row; the others still run
	Prior    string         // "completed" or "failed" if the row arrived so: it is passed over, and has no values
}

// Sheet is the rows of one file, in order.
type Sheet struct {
	Layout Layout
	Rows   []Row
	// Notes say what the sender might not expect: which of several tabs was read, and what was passed over.
	Notes []catalog.Text
	// account is Notes with all that goes without saying: the file, the header and each column.
	account []catalog.Text
}

// Result is what became of a row.
type Result struct{ Status, Text string }

// Candidate reports whether Read needs the attachment of this name. Zips count, and so do formats that cannot be
// read, so that a refusal can name them.
func Candidate(name string) bool {
	return Is(name) || unzip.Is(name)
}

// Read finds the one file and tab that has rows under the columns, and reads them. The error is a catalog.Text, or
// the context's own if that has ended.
func Read(ctx context.Context, files []File, spec Spec) (*Sheet, error) {
	found, err := choose(files, newSearch(ctx, spec))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return found, err
}

// Annotate returns the sender's file with a status and a result on each row in results, which is keyed by
// Row.Number, and on each row that was passed over. Other rows keep what they had. A result never becomes a formula.
// The data is that of the attachment that the layout names. A format that cannot be written goes back as .xlsx.
func Annotate(data []byte, layout Layout, results map[int]Result, language string) (File, error) {
	annotated, err := notes{layout, results, language}.annotate(File{Name: layout.File, Data: data})
	if err != nil {
		// Not wrapped: a catalog.Text would blame the request, which Read has accepted.
		return File{}, fmt.Errorf("write results into %s: %s", layout.File, err.Error())
	}
	return annotated, nil
}

func (n notes) annotate(file File) (File, error) {
	if min(n.HeaderRow, n.Width, n.StatusColumn, n.ResultColumn) < 1 {
		return File{}, errors.New("its stored layout is incomplete")
	}
	file, err := n.reopen(file)
	if err != nil {
		return File{}, err
	}
	switch {
	case n.Format == formatCSV && namedAsText(file.Name):
		file.Data, err = annotateCSV(file.Data, n)
		return file, err
	case n.Format == formatCSV:
		file.Data, err = annotateAsWorkbook(file.Data, n)
	case n.Format == formatXLSX:
		file.Data, err = annotateXLSX(file.Data, n)
	default:
		err = fmt.Errorf("unknown format %q", n.Format)
	}
	if n.Converted || !namedAsWorkbook(file.Name) {
		file.Name = strings.TrimSuffix(file.Name, path.Ext(file.Name)) + ".xlsx"
	}
	return file, err
}
