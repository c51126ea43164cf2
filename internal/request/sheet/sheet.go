// Package sheet reads the rows of a mailed workbook or CSV file, and writes each row's outcome back into it.
//
// A fault in one row is that row's problem, and the others run. Whatever puts in doubt which rows were meant
// refuses the whole sheet.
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
	"slices"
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
	File         string `json:"file"`
	Format       string `json:"format"`              // "csv" or "xlsx"
	Charset      string `json:"charset,omitempty"`   // csv
	Separator    string `json:"separator,omitempty"` // csv
	Worksheet    string `json:"worksheet,omitempty"` // xlsx: the name on its tab
	Part         string `json:"part,omitempty"`      // xlsx: the worksheet's path in the archive
	HeaderRow    int    `json:"header_row"`
	Width        int    `json:"width"` // the sender's last column; any beyond it are added
	StatusColumn int    `json:"status_column"`
	ResultColumn int    `json:"result_column"`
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
	// Notes say where the rows came from and what was passed over, a line each.
	Notes []catalog.Text
}

// Result is what became of a row.
type Result struct{ Status, Text string }

// Candidate reports whether Read needs the attachment of this name. Formats that cannot be read count, so that
// a refusal can name them.
func Candidate(name string) bool {
	return opener(name) != nil
}

// Read finds the one file that has the columns, and reads its rows. The error is a catalog.Text, or the
// context's own if that has ended.
func Read(ctx context.Context, files []File, spec Spec) (*Sheet, error) {
	var found *Sheet
	t, err := choose(files, newSearch(ctx, spec))
	if err == nil {
		found, err = t.read(spec)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return found, err
}

// choose passes over files that lack the columns, but not one that cannot be read: it may be the one meant.
func choose(files []File, s *search) (*table, error) {
	var chosen *table
	var matches []string
	var unreadable, unfit []catalog.Text
	for _, file := range files {
		open := opener(file.Name)
		if open == nil {
			continue
		}
		s.nearest = nil
		switch t, err := open(file, s); {
		case err != nil:
			unreadable = append(unreadable, about(file.Name, err))
		case t == nil:
			unfit = append(unfit, about(file.Name, s.missing()))
		default:
			chosen, matches = t, append(matches, file.Name)
		}
	}
	switch {
	case len(matches) > 1:
		return nil, catalog.Join(append(unreadable, twoSheets(matches)))
	case chosen == nil && len(unreadable)+len(unfit) == 0:
		return nil, noSheet(s.wanted())
	case chosen == nil:
		return nil, catalog.Join(slices.Concat(unreadable, unfit))
	case len(unreadable) > 0:
		return nil, catalog.Join(unreadable)
	}
	return chosen, nil
}

// opener returns the function that looks for the header in a file. That function's table is nil if there is none.
func opener(name string) func(File, *search) (*table, error) {
	switch extension(name) {
	case ".csv", ".tsv":
		return openCSV
	case ".xlsx", ".xlsm":
		return openXLSX
	case ".xls", ".xlsb", ".xlt", ".xltx", ".xltm", ".ods", ".fods", ".numbers":
		return func(File, *search) (*table, error) { return nil, otherFormat(extension(name)) }
	}
	return nil
}

func extension(name string) string {
	return strings.ToLower(path.Ext(name))
}

// about names the file in front of a refusal. Any other error comes from unzipping or from XML.
func about(name string, err error) catalog.Text {
	cause, ok := errors.AsType[catalog.Text](err)
	if !ok {
		cause = damaged()
	}
	return catalog.New("%s: %s", "%s: %s", name, cause)
}

// Annotate returns the sender's file with a status and a result on each row in results, which is keyed by
// Row.Number. Other rows keep what they had. A result never becomes a formula.
func Annotate(data []byte, layout Layout, results map[int]Result, _ string) (File, error) {
	var annotated []byte
	var err error
	switch {
	case min(layout.HeaderRow, layout.Width, layout.StatusColumn, layout.ResultColumn) < 1:
		err = errors.New("its stored layout is incomplete")
	case layout.Format == formatCSV:
		annotated, err = annotateCSV(data, notes{layout, results})
	case layout.Format == formatXLSX:
		annotated, err = annotateXLSX(data, notes{layout, results})
	default:
		err = fmt.Errorf("unknown format %q", layout.Format)
	}
	if err != nil {
		// Not wrapped: a phrase.Text would blame the request, which Read has accepted.
		return File{}, fmt.Errorf("write results into %s: %s", layout.File, err.Error())
	}
	return File{Name: layout.File, Data: annotated}, nil
}
