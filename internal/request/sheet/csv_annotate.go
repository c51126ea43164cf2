package sheet

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/request/sheet/convert"
	"github.com/mailrun/mailrun/internal/text/charset"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// annotateCSV leaves the sender's cells, quotes and line ends as they were. The result has a byte-order mark,
// by which both Excel and Read know its charset.
func annotateCSV(data []byte, n notes) ([]byte, error) {
	separatorLine, body, err := n.csvText(data)
	if err != nil {
		return nil, err
	}
	write := func(text string) string { return quote(defuse(text), n.Separator) }
	out := bytes.NewBufferString(byteOrderMark + separatorLine)
	added := make([]string, len(n.added()))
	for l, err := range csvLines(body, n.Separator) {
		if err != nil {
			return nil, err
		}
		out.WriteString(strings.Join(n.fields(l, added, write), n.Separator))
		out.WriteString(l.end)
	}
	// Excel splits on tabs only in UTF-16, and overlooks UTF-8's mark when a sep= line follows it.
	written := out.Bytes()[len(byteOrderMark):]
	if strings.HasPrefix(n.Charset, "utf-16") || separatorLine != "" && utf8.RuneCount(written) != len(written) {
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes(out.Bytes())
	}
	return out.Bytes(), nil
}

// annotateAsWorkbook is for text that came under a workbook's name, which Excel opens only after a warning.
func annotateAsWorkbook(data []byte, n notes) ([]byte, error) {
	_, body, err := n.csvText(data)
	if err != nil {
		return nil, err
	}
	var rows [][]string
	added := make([]string, len(n.added()))
	for l, err := range csvLines(body, n.Separator) {
		if err != nil {
			return nil, err
		}
		for i, field := range l.fields {
			l.fields[i] = unquote(field)
		}
		rows = append(rows, slices.Clone(n.fields(l, added, strings.Clone)))
	}
	return convert.Rows(context.Background(), rows)
}

func (n notes) csvText(data []byte) (separatorLine, body string, err error) {
	enc, ok := charset.Lookup(n.Charset)
	if !ok || len(n.Separator) != 1 {
		return "", "", fmt.Errorf("unknown charset %q or separator %q", n.Charset, n.Separator)
	}
	separatorLine, _, body = cutSeparatorLine(decodeCSV(enc, data))
	return separatorLine, body, nil
}

// fields keeps the surplus cells of a row that is too long beyond the results, so that the row is still seen
// to be too long if it comes back.
func (n notes) fields(l line, added []string, write func(string) string) []string {
	fields := l.fields
	cells := n.on(l.number)
	if cells == nil && (l.number < n.HeaderRow || len(fields) < n.Width) {
		return fields
	}
	for len(fields) > n.Width && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	fields = append(fields, make([]string, max(0, n.Width-len(fields)))...)
	fields = slices.Insert(fields, n.Width, added...)
	for _, c := range cells {
		fields[c.column-1] = write(c.text)
	}
	return fields
}

// A spreadsheet set to another separator starts a new cell inside ours, quoted or not.
var innerFormula = lazy.Regexp(`([,;\t\n]"*)(=|[-+@][^\s\d]|[-+][\d.]+[-+*/&^|])`)

// CSVCell makes text fit for a cell of a CSV file that a spreadsheet opens: short enough, and never a formula.
func CSVCell(text string) string { return defuse(cellText(text)) }

// defuse puts an apostrophe before whatever a spreadsheet would take for a formula.
func defuse(text string) string {
	if first, _ := utf8.DecodeRuneInString(text); strings.ContainsRune("=+-@＝＋－＠", first) {
		text = "'" + text
	}
	if !strings.ContainsAny(text, "=+-@") {
		return text
	}
	return innerFormula().ReplaceAllString(text, "$1'$2")
}

func quote(text, separator string) string {
	if !strings.ContainsAny(text, separator+",;\t\n\"") {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
