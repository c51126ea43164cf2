package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/request/sheet/convert"
	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
)

// annotateXLSX copies every part untouched but the worksheet and the table that its header heads.
func annotateXLSX(data []byte, n notes) ([]byte, error) {
	a, err := openArchive(context.Background(), data, new(uint64))
	if err != nil {
		return nil, err
	}
	if a.part(n.Part) == nil {
		return nil, errMalformed
	}
	tables := a.tables(n.Part)
	edits := map[*zip.File]func(*editor){a.part(n.Part): func(e *editor) { e.worksheet(tables) }}
	if at := slices.IndexFunc(tables, n.widens); at >= 0 {
		edits[tables[at].part] = (*editor).table
	}
	out := bytes.NewBuffer(make([]byte, 0, len(data)+len(data)/2))
	w := zip.NewWriter(out)
	w.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, 4) })
	for _, part := range a.File {
		if edit := edits[part]; edit != nil {
			err = a.rewrite(w, part, n, edit)
		} else if !strings.HasSuffix(part.Name, "/") {
			err = w.Copy(part)
		}
		if err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return out.Bytes(), err
}

// An editor copies XML token by token, and splices the notes in.
type editor struct {
	*xmlscan.Scanner
	notes
	out *bufio.Writer
}

func (a *archive) rewrite(w *zip.Writer, part *zip.File, n notes, edit func(*editor)) error {
	dest, err := w.CreateHeader(&zip.FileHeader{Name: part.Name, Method: zip.Deflate, Modified: part.Modified})
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(dest, 64<<10)
	if err := a.scan(part, func(s *xmlscan.Scanner) { edit(&editor{s, n, out}) }); err != nil {
		return err
	}
	return out.Flush()
}

// Write errors surface in Flush.
func (e *editor) write(text string) { _, _ = e.out.WriteString(text) }
func (e *editor) keep()             { e.write(e.Raw()) }

// replace writes t in place of the start tag just read.
func (e *editor) replace(t xmlscan.Tag) {
	if e.SelfClosing() {
		e.write(t.Empty())
	} else {
		e.write(t.Open())
	}
}

// each copies the inside of the element just opened, but leaves the start tag of each child to the caller, and
// the element's own end tag too.
func (e *editor) each(yield func(xmlscan.Tag) bool) {
	for depth := e.Depth(); e.Next() && e.Depth() >= depth; {
		if t, ok := e.Start(); !ok || e.Depth() > depth+1 {
			e.keep()
		} else if !yield(t) {
			return
		}
	}
}

// inside copies the element just opened, and has edit write the start of each child.
func (e *editor) inside(edit func(xmlscan.Tag)) {
	e.keep()
	for t := range e.each {
		edit(t)
	}
	e.keep()
}

func (e *editor) worksheet(tables []excelTable) {
	sized := len(e.added()) == 0
	for range e.each {
		e.inside(func(t xmlscan.Tag) {
			switch {
			case t.Is("dimension"):
				e.replace(e.widen(t))
			case t.Is("autoFilter") && e.widensFilter(t, tables):
				e.replace(e.widen(t))
			case t.Is("cols") && !sized:
				e.columns(t)
				sized = true
			case t.Is("sheetData"):
				if !sized {
					e.write(t.Sibling("cols").Around(e.newColumns(t)))
				}
				e.rows()
			default:
				e.keep()
			}
		})
	}
}

func (e *editor) rows() {
	row := 0
	e.inside(func(t xmlscan.Tag) {
		if t.Is("row") {
			row = nextRow(e.Scanner, t, row)
		}
		if cells := e.on(row); t.Is("row") && len(cells) > 0 {
			e.row(t, row, cells)
		} else {
			e.keep()
		}
	})
}

// row puts cells in their places. Each keeps the style of the cell that it replaces, and a new heading takes
// that of its neighbour.
func (e *editor) row(start xmlscan.Tag, row int, cells []cell) {
	e.write(start.With("spans", "").Open())
	column := 0
	neighbour := ""
	flush := func(before int) {
		for ; len(cells) > 0 && cells[0].column < before; cells = cells[1:] {
			e.cell(start, row, cells[0], neighbour)
		}
	}
	for t := range e.each {
		if !t.Is("c") {
			flush(maxColumns + 1)
			e.keep()
			continue
		}
		column = nextColumn(e.Scanner, t, column)
		flush(column)
		if row == e.HeaderRow && column <= e.Width {
			neighbour = t.Get("s")
		}
		if len(cells) == 0 || cells[0].column != column {
			e.keep()
			continue
		}
		e.Skip()
		e.cell(start, row, cells[0], t.Get("s"))
		cells = cells[1:]
	}
	flush(maxColumns + 1)
	e.write(start.Close())
}

// cell writes an inline string, which no spreadsheet takes for a formula.
func (e *editor) cell(in xmlscan.Tag, row int, c cell, style string) {
	text := convert.Text(c.text)
	t := in.Sibling("c").With("r", cellName(c.column, row), "s", style, "t", "inlineStr")
	e.write(t.Around(in.Sibling("is").Around(in.Sibling("t").Around(text))))
}

// columns makes room among the column widths for the added columns, which may lie in a hidden range.
func (e *editor) columns(list xmlscan.Tag) {
	first := e.Width + 1
	last := e.Width + len(e.added())
	fresh := e.newColumns(list)
	e.write(list.Open())
	for t := range e.Children {
		span := columnRange(t)
		if span.left < first {
			e.write(t.With("max", strconv.Itoa(min(span.right, first-1))).Empty())
		}
		if span.right > last {
			e.write(fresh + t.With("min", strconv.Itoa(max(span.left, last+1))).Empty())
			fresh = ""
		}
	}
	e.write(fresh + list.Close())
}

func (e *editor) newColumns(in xmlscan.Tag) (text string) {
	for i, name := range e.added() {
		at := strconv.Itoa(e.Width + 1 + i)
		width := "18"
		if name == resultName {
			width = "60"
		}
		text += in.Sibling("col").With("min", at, "max", at, "width", width, "customWidth", "1").Empty()
	}
	return text
}
