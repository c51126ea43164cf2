// Package convert turns spreadsheets that mailrun cannot write into .xlsx workbooks, so that one reader and one
// writer of results serve them all. The same input always gives the same rows in the same places.
//
// It keeps what decides a row's meaning: values, number formats, struck-out text, merged cells, and what is hidden.
// Of a formula it keeps the result, and the formula only if that is a plain sum or gave nothing.
//
// The Go libraries for .xls tell neither struck-out nor hidden cells, so its records are read here. The container
// around them is read by mscfb, and HTML by x/net.
package convert

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/text/charset"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// The limits on one file.
const (
	MaxCells = 2_000_000 // cells with something in them, hidden rows and merged areas, together
	MaxText  = 64 << 20
	maxTabs  = 5_000

	// The size of a worksheet.
	maxRows    = excelize.TotalRows
	maxColumns = excelize.MaxColumns
)

// Why a file is not converted. Any other error means that it is damaged, or that the context ended.
var (
	ErrPassword     = errors.New("the workbook is encrypted")
	ErrTooOld       = errors.New("the workbook is older than Excel 5")
	ErrCharset      = errors.New("the text does not decode")
	ErrTooManyCells = errors.New("the workbook has too many cells")
	ErrTooMuchText  = errors.New("the workbook has too much text")

	errMalformed = errors.New("malformed workbook")
)

var (
	markupStart   = lazy.Regexp(`(?i)^\s*<(?:[?!]|(?:html|head|body|meta|style|table|div|title|link|h\d|p|center|font|b|span|br|form|script|(?:\w+:)?workbook)\b)`)
	charsetLabel  = lazy.Regexp(`(?i)<(?:meta|\?xml)[^>]*\b(?:charset|encoding)\s*=\s*["']?([\w-]+)`)
	excelXMLStart = lazy.Regexp(`<(?:\w+:)?Workbook\b`)
)

// headLength is how much of a file is searched for what it says of itself.
const headLength = 4096

// IsMarkup reports whether data is HTML or XML.
func IsMarkup(data []byte) bool {
	head, _ := charset.Decode(unicode.UTF8, data[:min(len(data), headLength)])
	return markupStart().MatchString(head)
}

// Markup converts a page of HTML tables, Excel 2003's XML or a flat OpenDocument file. The text is in the charset
// that the file names, or else in unlabelled.
func Markup(ctx context.Context, data []byte, unlabelled encoding.Encoding) ([]byte, error) {
	enc := unlabelled
	head := data[:min(len(data), headLength)]
	if bytes.HasPrefix(head, []byte("<?xml")) {
		enc = unicode.UTF8
	}
	if label := charsetLabel().FindSubmatch(head); label != nil {
		// A label that could be read as ASCII is not in UTF-16, whatever it says.
		named, known := charset.Lookup(string(label[1]))
		if known && !strings.HasPrefix(strings.ToLower(string(label[1])), "utf-16") {
			enc = named
		}
	}
	text, _ := charset.Decode(enc, data)
	if strings.Contains(text, "\ufffd") {
		return nil, ErrCharset
	}
	b := newBook(ctx)
	switch start := text[:min(len(text), headLength)]; {
	case strings.Contains(start, "<office:document"):
		b.fail(newODS(b).read(ctx, strings.NewReader(text)))
	case excelXMLStart().MatchString(start):
		b.fail(readExcelXML(ctx, b, text))
	default:
		readHTML(b, text)
	}
	return b.xlsx()
}

// Rows makes a workbook of one tab, whose cells are all text.
func Rows(ctx context.Context, rows [][]string) ([]byte, error) {
	b := newBook(ctx)
	b.addTab(onlyTab, false)
	for row, texts := range rows {
		for column, text := range texts {
			b.add(row+1, column+1, b.text(run{text: text}))
		}
	}
	return b.xlsx()
}

// onlyTab names the tab of a format that has no tabs.
const onlyTab = "Sheet1"
