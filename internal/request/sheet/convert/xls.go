package convert

import (
	"context"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mailrun/mailrun/internal/compound"
	"github.com/mailrun/mailrun/internal/text/charset"
)

// IsXLS reports whether data is in Office's older container, or is the bare records that some systems write.
func IsXLS(data []byte) bool {
	if compound.Is(data) {
		return true
	}
	return len(data) > 8 && data[0] == 0x09 && data[1] <= 0x08 && data[2] >= 4 && data[2] <= 20 && data[3] == 0
}

// XLS converts a workbook of Excel 5 to 2003 (MS-XLS). Before Excel 97, text is in the code page that the file
// names, or else in unlabelled.
func XLS(ctx context.Context, data []byte, unlabelled encoding.Encoding) ([]byte, error) {
	stream, err := workbookStream(data)
	if err != nil {
		return nil, err
	}
	x := &xls{book: newBook(ctx), stream: stream, codePage: unlabelled, formats: map[int]string{}}
	x.read()
	return x.xlsx()
}

// workbookStream also knows an encrypted .xlsx, which comes in the same container (MS-OFFCRYPTO 2.3.4.4).
func workbookStream(data []byte) ([]byte, error) {
	if !compound.Is(data) {
		return data, nil
	}
	streams, err := compound.Open(data)
	if err != nil {
		return nil, err
	}
	var found *compound.Stream
	for _, stream := range streams {
		switch name := strings.ToLower(stream.Name); {
		case len(stream.Path) > 0: // part of a document that is embedded in this one
		case name == "encryptedpackage", strings.HasSuffix(name, "drmcontent"):
			return nil, ErrPassword
		case name == "workbook", name == "book" && found == nil:
			found = &stream
		}
	}
	if found == nil {
		return nil, errMalformed
	}
	return found.Read()
}

// An xls is the reading of one workbook stream.
type xls struct {
	*book
	stream   []byte
	walked   int  // bytes of records, which tabs that overlap would count again and again
	unicode  bool // Excel 97 or later
	codePage encoding.Encoding

	struckFonts []bool
	formats     map[int]string
	cellStyles  []int32
	shared      []cell
}

// A boundSheet says where a tab's records begin.
type boundSheet struct {
	offset int
	name   string
	hidden bool
}

// globalsStream is the kind of substream that a workbook begins with (MS-XLS 2.4.21).
const globalsStream = 0x05

func (x *xls) read() {
	first, _ := x.recordAt(0)
	if x.err == nil && first.id != recordBOF {
		x.fail(ErrTooOld)
	}
	x.unicode = first.uint16() == 0x0600
	if first.uint16() != globalsStream {
		x.addTab(onlyTab, false)
		x.readWorksheet(0)
		return
	}
	for _, sheet := range x.readGlobals() {
		x.addTab(sheet.name, sheet.hidden)
		x.readWorksheet(sheet.offset)
	}
}

func (x *xls) readGlobals() (sheets []boundSheet) {
	for r := range x.substream(0) {
		if r.id != recordBoundSheet {
			x.readGlobal(r)
			continue
		}
		sheet := boundSheet{offset: r.uint32(), hidden: r.uint8()&3 != 0}
		isWorksheet := r.uint8() == 0
		sheet.name = x.string(r, r.uint8())
		if isWorksheet {
			sheets = append(sheets, sheet)
		}
	}
	return sheets
}

// readGlobal reads a record that all tabs share.
func (x *xls) readGlobal(r *record) {
	switch r.id {
	case recordFilePass:
		x.fail(ErrPassword)
	case recordCodePage:
		x.codePage = charset.CodePage(r.uint16(), x.codePage)
	case recordDate1904:
		x.date1904 = r.uint16() == 1
	case recordFont:
		x.readFont(r)
	case recordFormat:
		x.readFormat(r)
	case recordXF:
		x.readStyle(r)
	case recordSST:
		x.readSharedStrings(r)
	}
}

func (x *xls) readFont(r *record) {
	r.skip(2)
	x.struckFonts = append(x.struckFonts, r.uint16()&0x08 != 0)
	if len(x.struckFonts) == 1 && r.left() > 8 {
		r.skip(8)
		x.fontCharset = r.uint8()
	}
}

// isStruck looks a font up by its number. There is no font 4 (MS-XLS 2.5.129).
func (x *xls) isStruck(font int) bool {
	if font > 4 {
		font--
	}
	return font < len(x.struckFonts) && x.struckFonts[font]
}

func (x *xls) readFormat(r *record) {
	id := r.uint16()
	if x.unicode {
		x.formats[id] = x.string(r, r.uint16())
	} else {
		x.formats[id] = x.string(r, r.uint8())
	}
}

func (x *xls) readStyle(r *record) {
	const lastBuiltIn = 81
	s := style{struck: x.isStruck(r.uint16())}
	id := r.uint16()
	s.code = x.formats[id]
	if s.code == "" && id <= lastBuiltIn {
		s.builtIn = id
	}
	x.cellStyles = append(x.cellStyles, x.style(s))
}
