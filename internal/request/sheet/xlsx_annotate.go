package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"io"
	"strconv"
	"strings"
)

// annotateXLSX copies every part untouched but the worksheet and the table that its header heads.
func annotateXLSX(data []byte, n notes) ([]byte, error) {
	a, err := openArchive(data, new(uint64))
	if err != nil {
		return nil, err
	}
	if a.part(n.Part) == nil {
		return nil, errMalformed
	}
	edits := map[*zip.File]func(*editor){a.part(n.Part): (*editor).worksheet}
	if part := a.tableToWiden(n); part != nil {
		edits[part] = (*editor).table
	}
	out := bytes.NewBuffer(make([]byte, 0, len(data)+len(data)/2))
	w := zip.NewWriter(out)
	w.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, 4) })
	for _, part := range a.File {
		if edit := edits[part]; edit != nil {
			err = rewrite(w, part, n, edit)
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
	*scanner
	notes
	out *bufio.Writer
}

func rewrite(w *zip.Writer, part *zip.File, n notes, edit func(*editor)) error {
	dest, err := w.CreateHeader(&zip.FileHeader{Name: part.Name, Method: zip.Deflate, Modified: part.Modified})
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(dest, 64<<10)
	if err := scan(part, func(s *scanner) { edit(&editor{s, n, out}) }); err != nil {
		return err
	}
	return out.Flush()
}

// Write errors surface in Flush.
func (e *editor) write(text string) { _, _ = e.out.WriteString(text) }
func (e *editor) keep()             { _, _ = e.out.Write(e.raw) }

// replace writes t in place of the start tag just read.
func (e *editor) replace(t tag) { e.write(t.open(e.selfClosing())) }

// each copies the inside of the element just opened, but leaves the start tag of each child to the caller, and
// the element's own end tag too.
func (e *editor) each(yield func(tag) bool) {
	for depth := e.depth; e.next() && e.depth >= depth; {
		if t, ok := e.start(); !ok || e.depth > depth+1 {
			e.keep()
		} else if !yield(t) {
			return
		}
	}
}

// inside copies the element just opened, and has edit write the start of each child.
func (e *editor) inside(edit func(tag)) {
	e.keep()
	for t := range e.each {
		edit(t)
	}
	e.keep()
}

func (e *editor) worksheet() {
	sized := len(e.added()) == 0
	for range e.each {
		e.inside(func(t tag) {
			switch {
			case t.is("dimension"):
				e.replace(e.widen(t))
			case t.is("autoFilter") && e.heads(t):
				e.replace(e.widen(t))
			case t.is("cols") && !sized:
				e.columns(t)
				sized = true
			case t.is("sheetData"):
				if !sized {
					e.write(t.sibling("cols").around(e.newColumns(t)))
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
	e.inside(func(t tag) {
		if t.is("row") {
			row = nextRow(e.scanner, t, row)
		}
		if cells := e.on(row); t.is("row") && cells != nil {
			e.row(t, row, cells)
		} else {
			e.keep()
		}
	})
}

// row puts cells in their places. Each keeps the style of the cell that it replaces, and a new heading takes
// that of its neighbour.
func (e *editor) row(start tag, row int, cells []cell) {
	e.write(start.with("spans", "").open(false))
	column, neighbour := 0, ""
	flush := func(before int) {
		for ; len(cells) > 0 && cells[0].column < before; cells = cells[1:] {
			e.cell(start, row, cells[0], neighbour)
		}
	}
	for t := range e.each {
		if !t.is("c") {
			flush(maxColumns + 1)
			e.keep()
			continue
		}
		column = nextColumn(e.scanner, t, column)
		flush(column)
		if row == e.HeaderRow && column <= e.Width {
			neighbour = t.get("s")
		}
		if len(cells) == 0 || cells[0].column != column {
			e.keep()
			continue
		}
		e.skip()
		e.cell(start, row, cells[0], t.get("s"))
		cells = cells[1:]
	}
	flush(maxColumns + 1)
	e.write("</" + qualified(start.Name) + ">")
}

// cell writes an inline string, which no spreadsheet takes for a formula.
func (e *editor) cell(in tag, row int, c cell, style string) {
	text := escape(protect(c.text))
	t := in.sibling("c").with("r", cellName(c.column, row), "s", style, "t", "inlineStr")
	e.write(t.around(in.sibling("is").around(in.sibling("t").around(text))))
}

// columns makes room among the column widths for the added columns, which may lie in a hidden range.
func (e *editor) columns(list tag) {
	first, last := e.Width+1, e.Width+len(e.added())
	fresh := e.newColumns(list)
	e.write(list.open(false))
	for t := range e.children {
		span := columnRange(t)
		if span.left < first {
			e.write(t.with("max", strconv.Itoa(min(span.right, first-1))).open(true))
		}
		if span.right > last {
			e.write(fresh + t.with("min", strconv.Itoa(max(span.left, last+1))).open(true))
			fresh = ""
		}
	}
	e.write(fresh + "</" + qualified(list.Name) + ">")
}

func (e *editor) newColumns(in tag) (text string) {
	for i, name := range e.added() {
		at, width := strconv.Itoa(e.Width+1+i), "18"
		if name == resultName {
			width = "60"
		}
		text += in.sibling("col").with("min", at, "max", at, "width", width, "customWidth", "1").open(true)
	}
	return text
}
