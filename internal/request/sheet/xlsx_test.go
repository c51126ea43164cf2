package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
	"github.com/mailrun/mailrun/internal/request/value"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func sample(name string) []byte { return must(os.ReadFile("testdata/" + name)) }

// build makes a workbook with excelize, from rows and then from edit.
func build(rows [][]any, edit func(*excelize.File)) []byte {
	f := excelize.NewFile()
	for i, row := range rows {
		check(f.SetSheetRow("Sheet1", cellName(1, i+1), &row))
	}
	if edit != nil {
		edit(f)
	}
	return must(f.WriteToBuffer()).Bytes()
}

// handMade makes a workbook around a worksheet's XML, for what excelize would not write. Style 1 has the format code.
func handMade(worksheet, code string) []byte {
	link := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id=%q Type="http://purl.oclc.org/ooxml/officeDocument/relationships/%s" Target=%q/>`, id, kind, target)
	}
	return zipped(map[string]string{
		"_rels/.rels":            "<Relationships>" + link("a", "officeDocument", "xl/book.xml") + "</Relationships>",
		"xl/_rels/book.xml.rels": "<Relationships>" + link("a", "worksheet", "/xl/One.xml") + link("b", "sharedStrings", "s.xml") + link("c", "styles", "f.xml") + "</Relationships>",
		"xl/book.xml":            `<workbook><sheets><sheet name="One" r:id="a"/></sheets><calcPr fullCalcOnLoad="1"/></workbook>`,
		"xl/s.xml":               `<sst><si><t>番号</t><rPh><t>バンゴウ</t></rPh></si><si><r><t>数</t></r><r><rPr><b/></rPr><t>量</t></r></si></sst>`,
		"xl/f.xml":               `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="` + xmlscan.Escape(code) + `"/></numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs></styleSheet>`,
		"xl/One.xml":             worksheet,
	})
}

func zipped(parts map[string]string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: name})), parts[name]))
	}
	check(w.Close())
	return out.Bytes()
}

// terse has a prefix, no cell names, and the formulas of libraries that cannot calculate.
const terse = `<?xml version="1.0"?><x:worksheet xmlns:x="http://purl.oclc.org/ooxml/spreadsheetml/main"><x:cols><x:col min="3" max="16384" hidden="1"/></x:cols><x:sheetData>
<x:row><x:c t="s"><x:v>0</x:v></x:c><x:c t="s"><x:v>1</x:v></x:c></x:row><x:row/>
<x:row spans="1:2"><x:c t="inlineStr"><x:is><x:t>a_x000D_&#10;_x005F_x0041_</x:t></x:is></x:c><x:c s="1"><x:v>1.1999999999999998E3</x:v></x:c><x:c/></x:row>
<x:row r="7"><x:c s="1"><x:v>7</x:v></x:c><x:c><x:f>1+1</x:f><x:v/></x:c></x:row>
<x:row><x:c s="1"><x:v>8</x:v></x:c><x:c><x:f>1+1</x:f><x:v>0</x:v></x:c></x:row>
<x:row hidden="1"><x:c t="str"><x:f>""</x:f><x:v></x:v></x:c></x:row>
</x:sheetData><x:mergeCells><x:mergeCell ref="A20:B21"/></x:mergeCells></x:worksheet>`

func TestHandMadeWorkbook(t *testing.T) {
	wantRows(t, read(t, "a.xlsx", handMade(terse, "000"), orders()), "3 a\n_x0041_ 1200", "7 !no saved result", "8 !no saved result")
}

func TestSavedByLibreOffice(t *testing.T) {
	for _, name := range []string{"orders.xlsx", "orders-1904.xlsx"} {
		for _, tag := range []string{"", "de"} {
			spec := orders()
			spec.Locale = must(value.ParseLocale(tag))
			wantRows(t, read(t, name, sample(name), spec), "4 007 1200 1.234 2026-04-01 true 東京", "5 00042 3 0.15 2026-03-04 false 東京",
				"6 A-9 12 0.3 2026-05-01", "7 !#N/A")
		}
	}
}

func TestStoredNumbers(t *testing.T) {
	for _, c := range []struct {
		kind   string
		stored float64
		format any // a built-in id, or a code
		want   string
	}{
		{value.Text, 4901234567894, 0, "4901234567894"}, {value.Text, 1234567890123450, 0, "!15 digits"},
		{value.Text, 1000001, "000-0000", "100-0001"}, {value.Text, 1234.5, 4, "1,234.50"}, {value.Text, 0.15, 9, "15%"},
		{value.Text, 46113, 14, "2026-04-01"}, {value.Text, 46113, `yyyy"年"m"月"`, "2026年4月"}, {value.Text, 46113, 55, "2026年4月"}, {value.Text, 46113, 57, "2026-04-01"},
		{value.Text, 0.395833333333333, 20, "9:30"}, {value.Text, 46113, `[$-411]ggge"年"m"月"d"日"`, "令和8年4月1日"},
		{value.Integer, 1200, `"¥"#,##0;[Red]"¥"\-#,##0`, "1200"}, {value.Integer, 5, `0" days"`, "5"}, {value.Integer, 1.234, 3, "!whole"},
		{value.Integer, 1, 9, "!100%"}, {value.Integer, 46113, 16, "!1-Apr"},
		{value.Number, -1234.567, 4, "-1234.567"}, {value.Number, 1e-7, 11, "0.0000001"}, {value.Number, 0.5, 46, "!format"},
		{value.Date, 46113.99, 22, "2026-04-01"}, {value.Date, 46112.99999999999, 14, "2026-04-01"}, {value.Date, 46113, 57, "2026-04-01"},
		{value.Date, 20260401, 0, "2026-04-01"}, {value.Date, 46113, 0, "!not a date"}, {value.Date, 0.5, 20, "!format"},
		{value.Text, 46113, `[<=999]000;[<=9999]000\-00;000\-0000`, "004-6113"}, {value.Text, 7, `[<=999]000;000\-0000`, "007"},
		{value.Text, 7, `"A-"General`, "A-7"}, {value.Text, 46113, `m"月"d"日"\(aaa\)`, "4月1日(水)"},
		{value.Boolean, 1, 0, "true"},
	} {
		data := build([][]any{{"code"}, {c.stored}}, func(f *excelize.File) {
			style := &excelize.Style{}
			if code, ok := c.format.(string); ok {
				style.CustomNumFmt = &code
			} else {
				style.NumFmt = c.format.(int)
			}
			check(f.SetCellStyle("Sheet1", "A2", "A2", must(f.NewStyle(style))))
		})
		wantRows(t, read(t, "a.xlsx", data, Spec{Columns: []value.Field{{Name: "code", Type: c.kind}}}), "2 "+c.want)
	}
}

func TestMergedCells(t *testing.T) {
	rows := [][]any{{"code", "quantity"}, {}, {"A", 1}, {nil, 2}, {"B", 3}, {"C"}, {"Osaka office"}, {"D", 4}, {}}
	data := build(rows, func(f *excelize.File) {
		for _, ref := range []string{"A1:A2", "B1:B2", "A3:A4", "B5:B6", "A7:D7", "A8:A9", "B8:B9"} {
			from, to, _ := strings.Cut(ref, ":")
			check(f.MergeCell("Sheet1", from, to))
		}
	})
	s := read(t, "a.xlsx", data, orders())
	wantRows(t, s, "3 A 1", "4 A 2", "5 B 3", "6 !merged", "7 !merged", "8 D 4")
	equal(t, 5, s.Layout.StatusColumn)
}

func TestHiddenTabsAndTabsWithOtherColumnsAreNotRead(t *testing.T) {
	data := build([][]any{{"code", "price"}}, func(f *excelize.File) {
		for _, name := range []string{"Old", "New"} {
			must(f.NewSheet(name))
			check(f.SetSheetRow(name, "B2", &[]any{"code", "quantity"}))
			check(f.SetSheetRow(name, "B3", &[]any{name, 1}))
		}
		check(f.SetSheetVisible("Old", false))
	})
	wantRows(t, read(t, "a.xlsx", data, orders()), "3 New 1")
}

func TestSumsAbove(t *testing.T) {
	for formula, want := range map[string]bool{
		"SUM(B2:B8)": true, "SUBTOTAL(9,$B$2:$B$8)": true, "SUBTOTAL(109,Orders[quantity])": true,
		"SUM(C9:E9)": false, "SUM(A$2:A8)": false, "SUM(Stock!B2:B8)": false, "SUM(Orders[@[a]:[b]])": false, "SUM(B2:B8)+1": false,
	} {
		if sumsAbove(formula, 2, 9) != want {
			t.Errorf("%s: want %v", formula, want)
		}
	}
}

func TestHiddenCellsRefuseTheSheet(t *testing.T) {
	data := build([][]any{{"code", "quantity", "memo", "番号"}, {"A", 1}, {"B", 2}, {"C", 3}}, func(f *excelize.File) {
		check(f.SetRowVisible("Sheet1", 3, false))
		check(f.SetRowVisible("Sheet1", 9, false))
		check(f.SetColVisible("Sheet1", "B:C", false))
	})
	wantRefusal(t, []File{{Name: "a.xlsx", Data: data}}, orders(), "filtered out (3)", "quantity (B) is hidden", "code appears twice")
}

func TestUnreadableWorkbooks(t *testing.T) {
	good := sample("orders.xlsx")
	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	must(w.CreateRaw(&zip.FileHeader{Name: "xl/sharedStrings.xml", Method: zip.Deflate, UncompressedSize64: 1 << 40}))
	check(w.Close())
	for want, all := range map[string][][]byte{
		"password":             {must(excelize.Encrypt(good, &excelize.Options{Password: "secret"}))},
		"256 MB when unzipped": {bomb.Bytes()},
		"4 MB in one cell":     {handMade(strings.Replace(terse, "a_x", strings.Repeat("a", 2*xmlscan.MaxToken), 1), "")},
		"damaged": {
			nil, []byte("code,quantity\nA,1\n"), good[:len(good)/2], zipped(map[string]string{"a": ""}),
			handMade(terse[:strings.Index(terse, `<x:row r="7"`)], ""),
			handMade(strings.Replace(terse, `r="7"`, `r="2"`, 1), ""),
			bytes.Replace(handMade(terse, ""), []byte("98E3"), []byte("98E4"), 1),
		},
	} {
		for _, data := range all {
			wantRefusal(t, []File{{Name: "a.xlsx", Data: data}}, orders(), want)
		}
	}
}

func FuzzXLSX(f *testing.F) {
	f.Add(terse, "000", "=1+1")
	saved := must(openArchive(f.Context(), sample("orders.xlsx"), new(uint64))).part("xl/worksheets/sheet2.xml")
	f.Add(string(must(io.ReadAll(must(saved.Open())))), "m/d/yy", "<&\x00")
	f.Fuzz(func(t *testing.T, worksheet, code, result string) {
		roundTrip(t, "a.xlsx", handMade(worksheet, code), result)
	})
}

func FuzzFormat(f *testing.F) {
	for _, code := range []string{"000-0000", `[$-411]ggge"年"m"月"d"日"(aaa)`, "# ??/??", `#,##0.00_);[Red]\(#,##0.00\)`, "[h]:mm:ss.00 AM/PM", "0.0E+00%", "[>5]0,,;[DBNum1]@"} {
		f.Add(code, 46113.5)
	}
	f.Fuzz(func(t *testing.T, code string, n float64) {
		cells := fmt.Sprintf(`<c s="1"><v>%v</v></c>`, n)
		roundTrip(t, "a.xlsx", handMade(`<w><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row><row>`+cells+cells+`</row></sheetData></w>`, code), "")
	})
}
