package sheet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/sheet/convert"
	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
	"github.com/mailrun/mailrun/internal/request/unzip"
	"github.com/mailrun/mailrun/internal/text/charset"
)

// A name says whether a file is looked at. Its content says how it is read, since systems export anything as .xls.

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func namedAs(name string, extensions ...string) bool {
	return slices.Contains(extensions, extension(name))
}

func namedAsText(name string) bool { return namedAs(name, ".csv", ".tsv") }

func namedAsWorkbook(name string) bool { return namedAs(name, ".xlsx", ".xlsm", ".xltx", ".xltm") }

func namedAsUnsupported(name string) bool { return namedAs(name, ".xlsb", ".numbers", ".gsheet") }

// Is reports whether a file is named as a sheet. It is false of the files that Excel and macOS keep beside an open workbook.
func Is(name string) bool {
	if strings.HasPrefix(name, "~$") || strings.HasPrefix(name, "._") {
		return false
	}
	return namedAsText(name) || namedAsWorkbook(name) || namedAsUnsupported(name) || namedAs(name, ".xls", ".xlt", ".ods", ".ots", ".fods")
}

func isZip(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// open returns a table for each visible tab that has the header. With none, s.missing says why.
func (s *search) open(file File) ([]*table, error) {
	s.nearest = nil
	s.fault = nil
	switch {
	case namedAsUnsupported(file.Name):
		return nil, catalog.SheetOtherFormat.With(extension(file.Name))
	case isZip(file.Data), convert.IsXLS(file.Data), convert.IsMarkup(file.Data) && !namedAsText(file.Name):
		return s.openTabs(file)
	case bytes.HasPrefix(file.Data, []byte("MIME-Version:")):
		return nil, catalog.SheetOtherFormat.With("MHTML")
	case namedAsWorkbook(file.Name), namedAs(file.Name, ".ods", ".ots", ".fods"):
		return nil, errMalformed
	}
	return openCSV(file, s)
}

func (s *search) openTabs(file File) ([]*table, error) {
	unlabelled := cmp.Or(s.Charset, unicode.UTF8)
	if !isZip(file.Data) && !convert.IsXLS(file.Data) {
		unlabelled, _, _ = s.charsetOf(file.Data)
	}
	layout := Layout{File: file.Name, Format: formatXLSX}
	data, converted, err := asXLSX(s.ctx, file.Data, unlabelled, &s.unzipped)
	if errors.Is(err, convert.ErrCharset) {
		return nil, catalog.SheetCharset.With(cmp.Or(s.CharsetName, "utf-8"))
	}
	if err != nil {
		return nil, err
	}
	if converted {
		layout.Converted = true
		layout.Charset, _ = htmlindex.Name(unlabelled) // it came from that index
	}
	a, err := openArchive(s.ctx, data, &s.unzipped)
	if err != nil {
		return nil, err
	}
	book, err := openWorkbook(a)
	if err != nil {
		return nil, err
	}
	var tables []*table
	var nearOnOpenTab *header
	for _, w := range book.visible {
		nearest := s.nearest
		h, err := s.find(w.records)
		if err != nil {
			return nil, err
		}
		if w.open && h == nil && s.nearest != nearest {
			nearOnOpenTab = s.nearest
		}
		if h != nil {
			layout.Worksheet = w.name
			layout.Part = w.part
			tables = append(tables, &table{header: h, layout: layout, records: w.records, worksheet: w})
		}
	}
	// Last month's tab must not run because the one that was filled in has a wrong heading.
	if nearOnOpenTab != nil && slices.ContainsFunc(tables, func(t *table) bool { return nearOnOpenTab.isTwinOf(t.header) }) {
		s.nearest = nearOnOpenTab
		return nil, nil
	}
	return tables, nil
}

// asXLSX converts a workbook, unless it is one already. An .ods adds its size to unzipped.
func asXLSX(ctx context.Context, data []byte, unlabelled encoding.Encoding, unzipped *uint64) (xlsx []byte, converted bool, err error) {
	switch {
	case convert.IsXLS(data):
		xlsx, err = convert.XLS(ctx, data, unlabelled)
	case !isZip(data):
		xlsx, err = convert.Markup(ctx, data, unlabelled)
	default:
		size := *unzipped
		var a *archive
		a, err = openArchive(ctx, data, &size)
		if err != nil || a.part("content.xml") == nil {
			return data, false, err
		}
		*unzipped = size
		xlsx, err = convert.ODS(ctx, a.Reader)
	}
	return xlsx, true, err
}

// reopen makes of an attachment what Read made of it: the file in its zip, converted.
func (l Layout) reopen(file File) (File, error) {
	ctx := context.Background()
	if l.Inner != "" {
		files, err := unzip.All(ctx, []File{file})
		if err != nil {
			return File{}, err
		}
		at := slices.IndexFunc(files, func(f File) bool { return f.Name == l.Inner })
		if at < 0 {
			return File{}, fmt.Errorf("it holds no %s", l.Inner)
		}
		file = files[at]
	}
	if !l.Converted {
		return file, nil
	}
	unlabelled, ok := charset.Lookup(l.Charset)
	if !ok {
		return File{}, fmt.Errorf("unknown charset %q", l.Charset)
	}
	data, _, err := asXLSX(ctx, file.Data, unlabelled, new(uint64))
	return File{Name: file.Name, Data: data}, err
}

// about puts a file's name, or its tab's, in front of why it is refused.
func about(place any, err error) catalog.Text {
	return catalog.AboutSheetOrZip.With(place, cause(err))
}

// cause words an error. One that has no words of its own comes from unzipping or from XML.
func cause(err error) catalog.Text {
	if text, ok := errors.AsType[catalog.Text](err); ok {
		return text
	}
	switch {
	case errors.Is(err, convert.ErrPassword):
		return catalog.SheetPassword
	case errors.Is(err, convert.ErrTooOld):
		return catalog.SheetOtherFormat.With("Excel 2–4")
	case errors.Is(err, convert.ErrTooManyCells):
		return tooLarge(catalog.SheetLimitValues, convert.MaxCells)
	case errors.Is(err, convert.ErrTooMuchText):
		return tooMuchText()
	case errors.Is(err, xmlscan.ErrLongToken):
		return tooLarge(catalog.SheetLimitCellText, xmlscan.MaxToken>>20)
	}
	return catalog.SheetDamaged
}
