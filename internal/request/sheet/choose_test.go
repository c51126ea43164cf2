package sheet

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/charset"
)

// tabs makes a workbook from "name=rows" for each tab. A name that ends in "*" is the open tab.
func tabs(all ...string) File {
	return File{Name: "a.xlsx", Data: build(nil, func(f *excelize.File) {
		for _, tab := range all {
			name, rows, _ := strings.Cut(tab, "=")
			name, open := strings.CutSuffix(name, "*")
			index := must(f.NewSheet(name))
			for i, row := range strings.Split(rows, "|") {
				check(f.SetSheetRow(name, cellName(1, i+1), new(strings.Split(row, ","))))
			}
			if open {
				f.SetActiveSheet(index)
			}
		}
	})}
}

func TestWhichTab(t *testing.T) {
	const header, meant = "code,quantity", "Meant=code,quantity|A,1"
	for name, file := range map[string]File{
		"blank":         tabs("Form*="+header, meant),
		"only examples": tabs("Form="+header+"|e.g. Z,1", meant),
		"example tab":   tabs("記入例*="+header+"|Z,1", meant, "Sample 2="+header+"|Y,1"),
		"done before":   tabs("March*="+header+",mailrun_status|Z,1,completed", meant),
		"price list":    tabs("Stock="+header+"|Z,1", "Meant*="+header+",price|A,1"),
	} {
		s := read(t, file.Name, file.Data, orders())
		if s.Layout.Worksheet != "Meant" || !strings.Contains(catalog.Join(s.Notes).EN, `tab "Meant"`) {
			t.Errorf("%s: read %s, with notes %v", name, s.Layout.Worksheet, s.Notes)
		}
	}
	wantRefusal(t, []File{tabs("March="+header+"|Z,1", "April*="+header+"|A,1")}, orders(), `"March", "April"`, "hide or delete")
	wantRefusal(t, []File{tabs("Example="+header+"|Z,1", "Form="+header)}, orders(), `tab "Form"`, "no rows")
	wantRefusal(t, []File{tabs("Example="+header+"|Z,1", "Form=code,qty|A,1")}, orders(), "missing a required column")
	wantRefusal(t, []File{tabs("March="+header+",price|Z,1,2", "April*=code,qty,price|A,1,2")}, orders(), "missing a required column")
	wantRows(t, read(t, "a.xlsx", tabs("Prices*=code,price|Z,1", "How to fill in="+header+"|Z,1", meant).Data, orders()), "2 A 1")
	wantRows(t, read(t, "a.xlsx", tabs("sample="+header+"|A,1").Data, orders()), "2 A 1")
}

func TestFilesBesideTheSheet(t *testing.T) {
	good := csvFile("code,quantity|A,1")
	for _, other := range []File{
		{Name: "prices.xls", Data: []byte("<table><tr><td>code<td>price</table>")},
		{Name: "prices.csv", Data: encode(t, "cp932", "品名,価格\n机,1\n")},
		{Name: "empty.csv"},
		{Name: "blank form.csv", Data: []byte("code,quantity\n")},
		{Name: "~$a.xlsx", Data: []byte("Ken")},
		{Name: "receipts.zip", Data: []byte("not a zip")},
		{Name: "last month.zip", Data: zipped(map[string]string{"b.csv": "code,quantity\nZ,1\n"})},
	} {
		s, err := Read(t.Context(), []File{other, good}, orders())
		if err != nil || s.Layout.File != good.Name {
			t.Errorf("beside %s: %v", other.Name, err)
		}
	}
}

const flatODS = `<?xml version="1.0"?><office:document><office:automatic-styles><style:style style:name="s" style:family="table-cell">
<style:text-properties style:text-line-through-style="solid"/></style:style></office:automatic-styles><office:body><office:spreadsheet><table:table table:name="T">
<table:table-row><table:table-cell office:value-type="string"><text:p>code</text:p></table:table-cell><table:table-cell office:value-type="string"><text:p>quantity</text:p></table:table-cell></table:table-row>
<table:table-row><table:table-cell office:value-type="string"><text:p>007</text:p></table:table-cell><table:table-cell office:value-type="float" office:value="4"/></table:table-row>
<table:table-row><table:table-cell table:style-name="s" table:number-columns-repeated="2" office:value-type="float" office:value="9"/></table:table-row>
<table:table-row table:number-rows-repeated="1048000"><table:table-cell table:number-columns-repeated="16384"/></table:table-row>
</table:table></office:spreadsheet></office:body></office:document>`

const excelXML = `<?xml version="1.0"?><Workbook><Worksheet ss:Name="T"><Table><Row><Cell><Data ss:Type="String">code</Data></Cell><Cell><Data ss:Type="String">quantity</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">007</Data></Cell><Cell ss:Index="2"><Data ss:Type="Number">4</Data></Cell></Row></Table></Worksheet></Workbook>`

const htmlExport = "<html><style>.xl65, .void {text-decoration: line-through}</style><table><tr><th>番号<th>数量<tr><td>007<td>4<tr><td><s>9</s><td><del>9</del><tr><td class=xl65>8<td class=xl65>8</table>"

func TestOtherFormatsGoBackAsWorkbooks(t *testing.T) {
	spec := orders()
	spec.Charset, _ = charset.Lookup("cp932")
	for name, data := range map[string][]byte{
		"flat.fods":    []byte(flatODS),
		"zipped.ods":   zipped(map[string]string{"content.xml": flatODS}),
		"2003.xls":     []byte(excelXML),
		"page.xls":     encode(t, "cp932", htmlExport),
		"unicode.xls":  encode(t, "utf-16le", "\ufeff"+htmlExport),
		"tabs.xls":     encode(t, "cp932", "番号\t数量\r\n=\"007\"\t4\r\n"),
		"misnamed.xls": build([][]any{{"code", "quantity"}, {"007", 4}}, nil),
		"inner.zip":    zipped(map[string]string{"folder/inner.xls": htmlExport, "readme.txt": "hello"}),
	} {
		t.Run(name, func(t *testing.T) {
			s := read(t, name, data, spec)
			wantRows(t, s, "2 007 4")
			equal(t, name, s.Layout.File)
			back := must(Annotate(data, s.Layout, map[int]Result{2: {"completed", "=済"}}, "en"))
			equal(t, strings.TrimSuffix(name, extension(name))+".xlsx", back.Name)
			f := must(excelize.OpenReader(bytes.NewReader(back.Data)))
			equal(t, []string{"007", "4", "completed", "=済"}, must(f.GetRows(f.GetSheetName(0)))[1])
			wantRows(t, read(t, back.Name, back.Data, spec), "2 completed")
		})
	}
}

func TestOlderFormatsReadLikeXLSX(t *testing.T) {
	want := read(t, "a.xlsx", sample("orders.xlsx"), orders())
	got := read(t, "a.xls", sample("orders.xls"), orders())
	equal(t, want.Rows, got.Rows)
	equal(t, want.Layout.Skipped, got.Layout.Skipped)
}

func TestZipRefusals(t *testing.T) {
	const rows = "code,quantity\nA,1\n"
	wantRefusal(t, []File{{Name: "a.zip", Data: zipped(map[string]string{"a.csv": rows, "b.csv": rows})}}, orders(), "a.csv, b.csv")
	wantRefusal(t, []File{{Name: "a.zip", Data: zipped(map[string]string{"a.pdf": ""})}}, orders(), "No sheet")
	wantRefusal(t, []File{{Name: "a.zip", Data: []byte(rows)}}, orders(), "a.zip: ", "damaged")
}

func TestUnmarkedUTF8UnderAnotherCharset(t *testing.T) {
	for label, office := range map[string]string{"windows-1252": "Müller", "shift_jis": "東京"} {
		spec := orders()
		spec.Charset, _ = charset.Lookup(label)
		wantRows(t, read(t, "a.csv", []byte("code,quantity,office\nA,1,"+office), spec), "2 A 1 "+office)
	}
	spec := orders()
	spec.Charset, _ = charset.Lookup("shift_jis")
	wantRefusal(t, []File{{Name: "a.csv", Data: encode(t, "shift_jis", "code,quantity\nﾃｽ,1\n")}}, spec, "both as")
}

func TestControlCharacters(t *testing.T) {
	wantRows(t, readCSV(t, "code,quantity|A,1|\x1a\x00\x00"), "2 A 1")
	wantRefusal(t, []File{csvFile("code,quantity|A,1|B,2\x01")}, orders(), "row 3", "U+0001", "column B")
	wantRefusal(t, []File{{Name: "a.csv", Data: encode(t, "utf-16le", "code,quantity\nA,1\n")}}, orders(), "charset")
}

func TestBuiltInDatesFollowTheEdition(t *testing.T) {
	for fontCharset, want := range map[int]string{128: "R8.4.1", 134: "2026年4月", 0: "2026-04-01"} {
		f := formats{culture: cultureOf([]font{{charset: fontCharset}})}
		equal(t, want, f.of(57).show(46113))
	}
}

func TestLengthOfTimeHasNoEpoch(t *testing.T) {
	f := formats{date1904: true, codes: map[int]string{164: "[h]:mm"}}
	equal(t, []string{"1904-03-02", "36:00", "36:00:00"}, []string{f.of(14).show(61), f.of(164).show(1.5), f.of(46).show(1.5)})
}

func TestReadingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, file := range []File{large(formatCSV, 10), large(formatXLSX, 10), {Name: "a.xls", Data: sample("orders.xls")}} {
		if _, err := Read(ctx, []File{file}, orders()); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", file.Name, err)
		}
	}
}

func FuzzOtherFormats(f *testing.F) {
	for _, data := range []string{flatODS, excelXML, htmlExport, "code\tquantity\nA\t1\n", string(sample("orders.xls"))} {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) { roundTrip(t, "a.xls", data, "ok") })
}
