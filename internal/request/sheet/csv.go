package sheet

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/text/charset"
)

const byteOrderMark = "\ufeff"

// openCSV takes the separator under which the header names the most columns.
func openCSV(file File, s *search) (*table, error) {
	enc, name := markedCharset(file.Data)
	if enc == nil {
		enc, name = cmp.Or(s.Charset, unicode.UTF8), cmp.Or(s.CharsetName, "utf-8")
	}
	text, clean := charset.Decode(enc, file.Data)
	if !clean {
		return nil, undecodable(name)
	}
	if standard, err := htmlindex.Name(enc); err == nil {
		name = standard
	}
	_, declared, body := cutSeparatorLine(text)
	var best *table
	var unreadable error
	for _, separator := range separators(file.Name, declared) {
		h, err := s.find(csvRecords(body, separator))
		if err != nil && strings.Contains(body, separator) {
			unreadable = err
		}
		if h != nil && (best == nil || cmp.Or(h.named-best.named, best.row-h.row, h.width-best.width) > 0) {
			layout := Layout{File: file.Name, Format: formatCSV, Charset: name, Separator: separator}
			best = &table{header: h, layout: layout, records: csvRecords(body, separator)}
		}
	}
	if best == nil && s.nearest == nil {
		return nil, unreadable
	}
	return best, nil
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
	case extension(name) == ".tsv":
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
				if c := (cell{column: i + 1, text: unquote(field)}); !c.empty() {
					cells = append(cells, c)
				}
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
