package sheet

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/charset"
)

const byteOrderMark = "\ufeff"

// openCSV takes the separator under which the header names the most columns. A fault in a file without the header
// is left in s.fault: such a file is not the sheet, and does not stop one that is.
func openCSV(file File, s *search) ([]*table, error) {
	enc, name, fault := s.charsetOf(file.Data)
	text := decodeCSV(enc, file.Data)
	if isGarbled(text) {
		fault = catalog.SheetCharset.With(name)
	}
	if standard, err := htmlindex.Name(enc); err == nil {
		name = standard
	}
	_, declared, body := cutSeparatorLine(text)
	var best *table
	for _, separator := range separators(file.Name, declared) {
		h, err := s.find(csvRecords(body, separator))
		if err != nil && strings.Contains(body, separator) {
			s.fault = err
		}
		if h != nil && (best == nil || cmp.Or(h.named-best.named, best.row-h.row, h.width-best.width) > 0) {
			layout := Layout{File: file.Name, Format: formatCSV, Charset: name, Separator: separator}
			best = &table{header: h, layout: layout, records: csvRecords(body, separator)}
		}
	}
	if best != nil {
		return []*table{best}, fault
	}
	if fault != nil || s.nearest != nil {
		s.fault = fault
	}
	return nil, nil
}

// charsetOf goes by the byte-order mark, and else by the process's charset. Google Sheets and most systems write
// UTF-8 with no mark, whatever the office's Excel does, and text in another charset is all but never valid UTF-8.
func (s *search) charsetOf(data []byte) (enc encoding.Encoding, name string, doubt error) {
	enc, name = markedCharset(data)
	if enc != nil {
		return enc, name, nil
	}
	enc = cmp.Or(s.Charset, unicode.UTF8)
	name = cmp.Or(s.CharsetName, "utf-8")
	hasFrom := func(lowest rune) bool { return bytes.ContainsFunc(data, func(r rune) bool { return r >= lowest }) }
	if enc == unicode.UTF8 || !utf8.Valid(data) || !hasFrom(utf8.RuneSelf) {
		return enc, name, nil
	}
	// The exception is a few pairs of bytes in an East Asian charset: "ﾃｽ" in Shift_JIS is "ý" in UTF-8.
	const firstOfThreeBytes = 0x800
	_, singleByte := enc.(*charmap.Charmap)
	if !singleByte && !hasFrom(firstOfThreeBytes) && !isGarbled(decodeCSV(enc, data)) {
		doubt = catalog.SheetTwoCharsets.With(name)
	}
	return unicode.UTF8, "utf-8", doubt
}

// decodeCSV drops the Ctrl-Z, and the padding, with which old systems end a file.
func decodeCSV(enc encoding.Encoding, data []byte) string {
	text, _ := charset.Decode(enc, data)
	body := strings.TrimRight(text, "\x1a\x00\r\n")
	return body + lineEnd(text[len(body):])
}

// isGarbled knows text that was decoded in the wrong charset, such as UTF-16 or ISO-2022-JP taken for UTF-8.
func isGarbled(text string) bool {
	undefined := func(r rune) bool { return r == utf8.RuneError || 0x80 <= r && r <= 0x9f }
	return strings.ContainsFunc(text, undefined) || strings.Contains(text[:min(len(text), 8)], "\x00") || strings.Contains(text, "\x1b$")
}

// controlCharacter refuses a row that holds one, other than white space.
func controlCharacter(row int, cells []cell) error {
	for _, c := range cells {
		if charset.Clean(c.text) {
			continue
		}
		for _, r := range c.text {
			if r != utf8.RuneError && !charset.Clean(string(r)) {
				return catalog.SheetControlCharacter.With(row, fmt.Sprintf("%U", r), columnName(c.column))
			}
		}
	}
	return nil
}

func markedCharset(data []byte) (encoding.Encoding, string) {
	for mark, name := range map[string]string{byteOrderMark: "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"} {
		if bytes.HasPrefix(data, []byte(mark)) {
			enc, _ := charset.Lookup(name)
			return enc, name
		}
	}
	return nil, ""
}

func separators(name, declared string) []string {
	switch {
	case declared != "":
		return []string{declared}
	case extension(name) != ".csv":
		return []string{"\t", ",", ";"}
	}
	return []string{",", ";", "\t"}
}

// cutSeparatorLine takes off the byte-order mark and Excel's "sep=;" line, which Excel does not count as a row.
func cutSeparatorLine(text string) (line, separator, body string) {
	text = strings.TrimLeft(text, byteOrderMark)
	end := strings.IndexAny(text, "\r\n")
	if end < 0 {
		return "", "", text
	}
	rest, ok := strings.CutPrefix(strings.ToLower(strings.Trim(text[:min(end, 100)], `"`)), "sep=")
	if !ok || rest == "" || rest[0] >= utf8.RuneSelf || rest[0] == '"' || strings.Trim(rest, rest[:1]+" ") != "" {
		return "", "", text
	}
	end += len(lineEnd(text[end:]))
	return text[:end], rest[:1], text[end:]
}

func csvRecords(body, separator string) records {
	return func(yield func(record, error) bool) {
		var cells []cell
		for l, err := range csvLines(body, separator) {
			cells = cells[:0]
			for i, field := range l.fields {
				if c := (cell{column: i + 1, text: tidy(unquote(field))}); !c.empty() {
					cells = append(cells, c)
				}
			}
			if err == nil {
				err = controlCharacter(l.number, cells)
			}
			if !yield(record{number: l.number, cells: slices.Clip(cells), width: len(l.fields)}, err) {
				return
			}
		}
	}
}

// unquote also undoes ="007", which programs write so that Excel keeps the zeros.
func unquote(field string) string {
	text := strings.Trim(field, " ")
	if strings.HasPrefix(text, `"`) {
		text = strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if strings.HasPrefix(text, `="`) && strings.HasSuffix(text, `"`) && strings.Count(text, `"`) == 2 {
		return text[2 : len(text)-1]
	}
	return text
}
