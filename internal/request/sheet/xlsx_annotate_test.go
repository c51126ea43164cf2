package sheet

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func annotatedOrders(t *testing.T) []byte {
	data := sample("orders.xlsx")
	return annotate(t, data, read(t, "a.xlsx", data, orders()).Layout,
		map[int]Result{4: {"completed", "=1+1"}, 5: {"failed", "<済> & _x0041_"}, 7: {"rejected", "no"}})
}

func TestAnnotateKeepsTheWorkbook(t *testing.T) {
	data := annotatedOrders(t)
	f := must(excelize.OpenReader(bytes.NewReader(data)))
	rows := must(f.GetRows("注文"))
	equal(t, []string{"office", statusName, resultName}, rows[2][5:])
	equal(t, []string{"007", "1,200", "1.234", "4/1/26", "TRUE", "東京", "completed", "=1+1"}, rows[3])
	equal(t, "<済> & _x0041_", rows[4][7])
	equal(t, "", must(f.GetCellFormula("注文", "H4")))
	equal(t, "B4/400", must(f.GetCellFormula("注文", "B5")))
	equal(t, must(f.GetCellStyle("注文", "F3")), must(f.GetCellStyle("注文", "H3")))
	equal(t, "A1:H8", must(f.GetSheetDimension("注文")))
	equal(t, "A3:H7", must(f.GetTables("注文"))[0].Range)

	before, after := must(openArchive(t.Context(), sample("orders.xlsx"), new(uint64))), must(openArchive(t.Context(), data, new(uint64)))
	var changed []string
	for _, part := range before.File {
		if after.part(part.Name).CRC32 != part.CRC32 {
			changed = append(changed, filepath.Base(part.Name))
		}
	}
	equal(t, 2, len(changed))
}

func TestResentWorkbookReusesItsColumns(t *testing.T) {
	data := annotatedOrders(t)
	s := read(t, "a.xlsx", data, orders())
	wantRows(t, s, "4 completed", "5 failed", "6 A-9 12 0.3 2026-05-01", "7 !#N/A")
	data = annotate(t, data, s.Layout, map[int]Result{7: {"completed", "yes"}})
	rows := must(must(excelize.OpenReader(bytes.NewReader(data))).GetRows("注文"))
	equal(t, [][]string{{statusName, resultName}, {"completed", "=1+1"}, {"completed", "yes"}}, [][]string{rows[2][6:], rows[3][6:], rows[6][6:]})
}

func TestResultsLandInFreeVisibleColumns(t *testing.T) {
	data := build([][]any{{"code", "quantity"}, {"A", 1, "a remark"}}, func(f *excelize.File) {
		check(f.SetColVisible("Sheet1", "D:G", false))
		check(f.AutoFilter("Sheet1", "A1:B2", nil))
	})
	data = annotate(t, data, read(t, "a.xlsx", data, orders()).Layout, map[int]Result{2: {"completed", "ok"}})
	f := must(excelize.OpenReader(bytes.NewReader(data)))
	equal(t, []string{"A", "1", "a remark", "completed", "ok"}, must(f.GetRows("Sheet1"))[1])
	equal(t, []bool{true, false}, []bool{must(f.GetColVisible("Sheet1", "E")), must(f.GetColVisible("Sheet1", "F"))})
	if xml, _ := f.Pkg.Load("xl/worksheets/sheet1.xml"); !bytes.Contains(xml.([]byte), []byte(`<autoFilter ref="A1:E2"`)) {
		t.Errorf("the filter leaves out the results: %s", xml)
	}
}

func TestLibreOfficeOpensTheResult(t *testing.T) {
	if _, err := exec.LookPath("soffice"); err != nil && os.Getenv("MAILRUN_TEST_REAL") != "1" {
		t.Skip("needs LibreOffice's soffice")
	}
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "orders.xlsx"), annotatedOrders(t), 0o600))
	profile := "-env:UserInstallation=file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/profile"
	convert := exec.CommandContext(t.Context(), "soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved", "orders.xlsx")
	convert.Dir = dir
	if out, err := convert.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	saved := must(os.ReadFile(filepath.Join(dir, "saved", "orders.xlsx")))
	wantRows(t, read(t, "a.xlsx", saved, orders()), "4 completed", "5 failed", "6 A-9 12 0.3 2026-05-01", "7 !#N/A")
	equal(t, "=1+1", must(must(excelize.OpenReader(bytes.NewReader(saved))).GetCellValue("注文", "H4")))
}

// returned annotates row 2 of a workbook, and opens the result.
func returned(t *testing.T, rows [][]any, edit func(*excelize.File)) *excelize.File {
	t.Helper()
	data := build(rows, edit)
	data = annotate(t, data, read(t, "a.xlsx", data, orders()).Layout, map[int]Result{2: {"completed", "ok"}})
	wantRows(t, read(t, "a.xlsx", data, orders()), "2 completed")
	return must(excelize.OpenReader(bytes.NewReader(data)))
}

func addTable(ref string) func(*excelize.File) {
	return func(f *excelize.File) { check(f.AddTable("Sheet1", &excelize.Table{Range: ref})) }
}

func TestFilterNeverComesToLieOverATable(t *testing.T) {
	for table, want := range map[string]string{"E1:E2": "A1:D2", "D1:D2": "A1:B2"} {
		f := returned(t, [][]any{{"code", "quantity"}, {"A", 1}}, func(f *excelize.File) {
			check(f.AutoFilter("Sheet1", "A1:B2", nil))
			addTable(table)(f)
		})
		xml, _ := f.Pkg.Load("xl/worksheets/sheet1.xml")
		if !strings.Contains(strings.ReplaceAll(string(xml.([]byte)), "$", ""), `<autoFilter ref="`+want+`"`) {
			t.Errorf("beside %s, want the filter on %s: %s", table, want, xml)
		}
		equal(t, table, must(f.GetTables("Sheet1"))[0].Range)
	}
}

func TestTableTakesInTheResultsDespiteANoteBesideIt(t *testing.T) {
	for _, c := range []struct {
		row      []any
		headings []string
	}{
		{[]any{"A", 1, nil, nil, "a note"}, []string{"code", "quantity", statusName, resultName}},
		{[]any{"A", 1, nil, "a note"}, []string{"code", "quantity", "Column3", "Column4", statusName, resultName}},
	} {
		f := returned(t, [][]any{{"code", "quantity"}, c.row}, addTable("A1:B2"))
		rows := must(f.GetRows("Sheet1"))
		equal(t, c.headings, rows[0])
		equal(t, "a note", rows[1][len(c.row)-1])
		equal(t, "A1:"+cellName(len(c.headings), 2), must(f.GetTables("Sheet1"))[0].Range)
		xml, _ := f.Pkg.Load("xl/tables/table1.xml")
		equal(t, len(c.headings), bytes.Count(xml.([]byte), []byte("<tableColumn ")))
	}
}

func TestHeadingsOfAnEarlierRunStayAsTheyAre(t *testing.T) {
	f := returned(t, [][]any{{"code", "quantity", "Mailrun_Status"}, {"A", 1}}, addTable("A1:C2"))
	equal(t, []string{"code", "quantity", "Mailrun_Status", resultName}, must(f.GetRows("Sheet1"))[0])
	equal(t, "A1:D2", must(f.GetTables("Sheet1"))[0].Range)
}
