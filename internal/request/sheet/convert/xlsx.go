package convert

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

const (
	mainSpace    = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	linkSpace    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageSpace = "http://schemas.openxmlformats.org/package/2006/"
	contentType  = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// A writer writes a book as .xlsx (ECMA-376 part 1, 12.3). Write errors surface when a part is flushed.
type writer struct {
	*book
	zip *zip.Writer
	out *bufio.Writer
}

func (b *book) xlsx() ([]byte, error) {
	if len(b.tabs) == 0 {
		b.fail(errMalformed)
	}
	var file bytes.Buffer
	w := writer{book: b, zip: zip.NewWriter(&file), out: bufio.NewWriterSize(nil, 64<<10)}
	packer, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	w.zip.RegisterCompressor(zip.Deflate, func(part io.Writer) (io.WriteCloser, error) {
		packer.Reset(part)
		return packer, nil
	})
	w.part("[Content_Types].xml", w.contentTypes)
	w.part("_rels/.rels", w.packageLinks)
	w.part("xl/workbook.xml", w.workbook)
	w.part("xl/_rels/workbook.xml.rels", w.workbookLinks)
	w.part("xl/styles.xml", w.styleSheet)
	w.part("xl/sharedStrings.xml", w.sharedStrings)
	for i, t := range b.tabs {
		w.part(fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1), func() { w.worksheet(t) })
	}
	b.fail(w.zip.Close())
	if b.failed() {
		return nil, b.err
	}
	return file.Bytes(), nil
}

func (w writer) part(name string, write func()) {
	if w.failed() {
		return
	}
	part, err := w.zip.Create(name)
	if err != nil {
		w.fail(err)
		return
	}
	w.out.Reset(part)
	w.write(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>`, "\n")
	write()
	w.fail(w.out.Flush())
}

func (w writer) write(texts ...string) {
	for _, text := range texts {
		_, _ = w.out.WriteString(text)
	}
}

func (w writer) printf(format string, args ...any) { _, _ = fmt.Fprintf(w.out, format, args...) }

func (w writer) contentTypes() {
	const override = `<Override PartName="/xl/%s.xml" ContentType="` + contentType + `%s+xml"/>`
	w.write(`<Types xmlns="`, packageSpace, `content-types"><Default Extension="xml" ContentType="application/xml"/>`,
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`)
	w.printf(override, "workbook", "sheet.main")
	w.printf(override, "styles", "styles")
	w.printf(override, "sharedStrings", "sharedStrings")
	for i := range w.tabs {
		w.printf(override, "worksheets/sheet"+strconv.Itoa(i+1), "worksheet")
	}
	w.write("</Types>")
}

func (w writer) link(id int, kind, target string) {
	w.printf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s.xml"/>`, id, linkSpace, kind, target)
}

func (w writer) packageLinks() {
	w.write(`<Relationships xmlns="`, packageSpace, `relationships">`)
	w.link(1, "officeDocument", "xl/workbook")
	w.write("</Relationships>")
}

func (w writer) workbookLinks() {
	w.write(`<Relationships xmlns="`, packageSpace, `relationships">`)
	for i := range w.tabs {
		w.link(i+1, "worksheet", "worksheets/sheet"+strconv.Itoa(i+1))
	}
	w.link(len(w.tabs)+1, "styles", "styles")
	w.link(len(w.tabs)+2, "sharedStrings", "sharedStrings")
	w.write("</Relationships>")
}

func (w writer) workbook() {
	firstVisible := slices.IndexFunc(w.tabs, func(t *tab) bool { return !t.hidden })
	w.printf(`<workbook xmlns="%s" xmlns:r="%s"><workbookPr date1904="%t"/>`, mainSpace, linkSpace, w.date1904)
	w.printf(`<bookViews><workbookView activeTab="%d"/></bookViews><sheets>`, max(firstVisible, 0))
	taken := map[string]bool{}
	for i, t := range w.tabs {
		name := tabName(t.name, "")
		for n := i + 1; name == "" || taken[strings.ToLower(name)]; n += len(w.tabs) {
			name = tabName(t.name, "("+strconv.Itoa(n)+")")
		}
		taken[strings.ToLower(name)] = true
		state := "visible"
		if t.hidden {
			state = "hidden"
		}
		w.printf(`<sheet name="%s" sheetId="%d" state="%s" r:id="rId%[2]d"/>`, xmlscan.Escape(name), i+1, state)
	}
	w.write("</sheets></workbook>")
}

// tabName keeps to what Excel allows, which is less than LibreOffice does.
func tabName(name, suffix string) string {
	var letters []rune
	for _, r := range name {
		if r < ' ' || r > 0xffff || strings.ContainsRune(`:\/?*[]`, r) {
			r = '_'
		}
		if len(letters)+len(suffix) < excelize.MaxSheetNameLength {
			letters = append(letters, r)
		}
	}
	return strings.Trim(string(letters), "'") + suffix
}

func (w writer) styleSheet() {
	const firstCustomFormat = 164
	var formats, cells strings.Builder
	ids := map[string]int{}
	for _, s := range w.styles {
		if s.code != "" && ids[s.code] == 0 {
			ids[s.code] = firstCustomFormat + len(ids)
			fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, ids[s.code], xmlscan.Escape(s.code))
		}
		font := 0
		if s.struck {
			font = 1
		}
		fmt.Fprintf(&cells, `<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`,
			cmp.Or(ids[s.code], s.builtIn), font)
	}
	w.write(`<styleSheet xmlns="`, mainSpace, `">`)
	if len(ids) > 0 {
		w.printf(`<numFmts count="%d">%s</numFmts>`, len(ids), &formats)
	}
	face := fmt.Sprintf(`<sz val="11"/><name val="Calibri"/><charset val="%d"/>`, w.fontCharset)
	w.write(`<fonts count="2"><font>`, face, `</font><font><strike/>`, face, `</font></fonts>`,
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>`,
		`<borders count="1"><border/></borders><cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`)
	w.printf(`<cellXfs count="%d">%s</cellXfs></styleSheet>`, len(w.styles), &cells)
}

func (w writer) sharedStrings() {
	w.write(`<sst xmlns="`, mainSpace, `">`)
	for _, runs := range w.texts {
		if w.failed() {
			return
		}
		w.write("<si>")
		for _, r := range runs {
			text := `<t xml:space="preserve">` + Text(r.text) + "</t>"
			switch {
			case r.strike != asTheCell:
				w.printf(`<r><rPr><strike val="%t"/><sz val="11"/></rPr>%s</r>`, r.strike == struck, text)
			case len(runs) > 1:
				w.write("<r>", text, "</r>")
			default:
				w.write(text)
			}
		}
		w.write("</si>")
	}
	w.write("</sst>")
}

var needsCode = lazy.Regexp(`_x[0-9A-Fa-f]{4}|[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]`)

// Text returns text as a workbook's XML holds it. A character that XML forbids is written as in _x001B_, and so is
// the underscore of text that only looks like that (ECMA-376 part 1, 22.9.2.19).
func Text(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '_' || r < ' ' || r == 0xfffe || r == 0xffff }) {
		text = needsCode().ReplaceAllStringFunc(text, func(match string) string {
			letters := []rune(match)
			return fmt.Sprintf("_x%04X_%s", letters[0], string(letters[1:]))
		})
	}
	return xmlscan.Escape(text)
}

func (w writer) worksheet(t *tab) {
	w.write(`<worksheet xmlns="`, mainSpace, `"><sheetFormatPr defaultColWidth="16" defaultRowHeight="15"/>`)
	w.columns(t.hiddenColumns)
	w.write("<sheetData>")
	w.rows(t)
	w.write("</sheetData>")
	if len(t.merges) > 0 {
		w.printf(`<mergeCells count="%d">`, len(t.merges))
		for _, a := range t.merges {
			w.write(`<mergeCell ref="`, a.String(), `"/>`)
		}
		w.write("</mergeCells>")
	}
	w.write("</worksheet>")
}

// columns writes each hidden column once: Excel takes ranges that overlap for damage.
func (w writer) columns(hidden []area) {
	if len(hidden) == 0 {
		return
	}
	slices.SortFunc(hidden, func(a, b area) int { return a.left - b.left })
	w.write("<cols>")
	last := 0
	for _, a := range hidden {
		if a.right > last {
			w.printf(`<col min="%d" max="%d" width="16" hidden="1"/>`, max(a.left, last+1), a.right)
			last = a.right
		}
	}
	w.write("</cols>")
}

// rows writes the rows that have cells. Of two cells in one place the later counts, as in Excel.
func (w writer) rows(t *tab) {
	byPlace := func(a, b cell) int { return int(cmp.Or(a.row-b.row, a.column-b.column)) }
	if !slices.IsSortedFunc(t.cells, byPlace) {
		slices.SortStableFunc(t.cells, byPlace)
	}
	hidden := t.hiddenRows
	slices.SortFunc(hidden, func(a, b area) int { return a.top - b.top })
	for cells := t.cells; len(cells) > 0 && !w.failed(); {
		row := int(cells[0].row)
		for len(hidden) > 0 && hidden[0].bottom < row {
			hidden = hidden[1:]
		}
		w.write(`<row r="`, strconv.Itoa(row))
		if len(hidden) > 0 && hidden[0].top <= row {
			w.write(`" hidden="1`)
		}
		w.write(`">`)
		for ; len(cells) > 0 && int(cells[0].row) == row; cells = cells[1:] {
			if len(cells) == 1 || byPlace(cells[0], cells[1]) != 0 {
				w.cell(cells[0])
			}
		}
		w.write("</row>")
	}
}

func (w writer) cell(c cell) {
	if math.IsNaN(c.value) || math.IsInf(c.value, 0) {
		c.kind = errorCell
		c.value = 0
	}
	kind := "n"
	value := strconv.FormatFloat(c.value, 'G', -1, 64)
	if c.value == math.Trunc(c.value) && math.Abs(c.value) < 1e15 {
		value = strconv.FormatInt(int64(c.value), 10)
	}
	switch c.kind {
	case textCell:
		kind = "s"
	case booleanCell:
		kind = "b"
	case errorCell:
		kind = "e"
		value = errorNames[int(c.value)]
	}
	w.write(`<c r="`, cellName(int(c.column), int(c.row)), `" s="`, strconv.Itoa(int(c.style)), `" t="`, kind, `">`)
	switch {
	case c.kind == uncalculated:
		w.write("<f>NA()</f></c>")
		return
	case c.kind == numberCell && c.sum != "":
		w.write("<f>", c.sum, "</f>")
	case c.calculated && (c.kind == errorCell || c.kind == numberCell && c.value == 0):
		w.write("<f>", value, "</f>") // a formula filled down past the data stays one
	}
	w.write("<v>", value, "</v></c>")
}

func cellName(column, row int) string {
	name, _ := excelize.ColumnNumberToName(column) // the column was checked when it was added
	return name + strconv.Itoa(row)
}

func (a area) String() string { return cellName(a.left, a.top) + ":" + cellName(a.right, a.bottom) }

// sumAbove returns the formula by which the cell in row adds up a range above it, or "" if the range is not above it.
func sumAbove(column, top, bottom, row int) string {
	if top < 1 || top > bottom || bottom >= row || column > maxColumns {
		return ""
	}
	return "SUM(" + area{column, top, column, bottom}.String() + ")"
}
