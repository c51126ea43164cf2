package sheet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/request/value"
)

// outline has a word for each row under the header: run, wrong, or why it was passed over.
func outline(s *Sheet) string {
	byRow := map[int]string{}
	for _, row := range s.Rows {
		byRow[row.Number] = cmp.Or(row.Prior, "run")
		if len(row.Problems) > 0 {
			byRow[row.Number] = "wrong"
		}
	}
	for _, skipped := range s.Layout.Skipped {
		for row := skipped.First; row <= skipped.Last; row++ {
			byRow[row] = skipped.Reason
		}
	}
	var all []string
	for _, row := range slices.Sorted(maps.Keys(byRow)) {
		all = append(all, byRow[row])
	}
	return strings.Join(all, " ")
}

func wantOutlines(t *testing.T, header string, cases map[string]string) {
	t.Helper()
	for rows, want := range cases {
		if got := outline(readCSV(t, header+"|"+rows)); got != want {
			t.Errorf("%s: want %q, got %q", rows, want, got)
		}
	}
}

func TestExampleRule(t *testing.T) {
	wantOutlines(t, "No.,code,quantity,note,kind", map[string]string{
		"Example,Z,1|1,A,4":                                  "example run",
		"記入例,Z,1|（例２）,Y,1|1,A,4":                             "example example run",
		"Sample,Z,1|1,A,4|e.g.,Z,1":                          "example run example",
		"1,例）Z-0,1|2,e.g. Z,1|3,Z (example),1|4,A,4":         "example example example run",
		"1,Z,1,←記入例|2,A,4":                                   "example run",
		"1,Z,1,Example - delete this row|2,A,4":              "example run",
		"1,Z,1,この行は記入例です|2,A,4":                              "example run",
		"1,SAMPLE,1|2,A,4":                                   "wrong run",
		",【記入例】|,Z,1|,A,4":                                   "example wrong run",
		"記入例⇒,Z,1|入力サンプル,Z,1|For example,Z,1|Demo,Z,1|1,A,4": "example example example example run",
		"0,Z,1,Please delete this sample row|0,Z,1,サンプルです|0,Z,1,←このように入力してください|1,A,4": "example example example run",
		"1,XXXX,1|2,A,4":                           "wrong run",
		"1,○○商事,1|2,A,4":                           "wrong run",
		"1,EXAMPLE-001,1|2,A,4":                    "wrong run",
		"1,サンプル商事,1|2,XXXL,4":                      "run run",
		"例,,|1,A,4":                                "run",
		"1,A,4,sample,Sample|2,B,1,example":        "run run",
		"1,A,4,e.g. at the door|2,B,1,記入例を参照":      "run run",
		"1,EX-1,4|2,Example Ltd,1|3,例会費,2|4,EX1,9": "run run run run",
	})
}

func TestTotalRule(t *testing.T) {
	wantOutlines(t, "code,quantity,note,memo", map[string]string{
		"A,4|Osaka subtotal,4|B,6|Kobe Sub-total,7|Grand total,10": "run total run total total",
		"A,4|大阪 小計,4|B,6|4月合計,6|【合　計】,10":                          "run total run total total",
		"A,4|B,5|大阪計,9|C,1|D,2|Total Kobe,3":                       "run run total run run total",
		"A,4|Osaka total,4|B,1|Total (2 items),5":                  "run total run total",
		"A,4|B,5|,9":              "run run total",
		"A,4|B,5|,9,Total":        "run run total",
		"A,4|B,5|Total,9,2 items": "run run total",
		"A,4|Osaka,4,subtotal":    "run total",
		"A,4|Subtotal,4,Osaka":    "run total",
		"A,4|Total Care,4":        "run wrong",
		"A,4|Total Care,3|Colgate Total,2|温度計,9|時計,18": "run run run run run",
		"A,4|B,4,in total|C,8,,total|D,3,see subtotal": "run run run run",
		"A,4|B,5|C,9|SUM-1,7|Summer,25":                "run run run run run",
		"A,1|SUM-100,1|Osaka total,7":                  "run run wrong",
		"A,4|,4":                                       "run wrong",
	})
}

func TestARowWithoutItsNumberMayBeATotal(t *testing.T) {
	wantOutlines(t, "No.,code,quantity", map[string]string{
		"1,A,2|2,B,5|,All items,7": "run run wrong",
		"1,A,2|2,B,5|,Average,3":   "run run total",
		"1,A,2|2,B,5|3,C,7|,D,1":   "run run run run",
		"1,A,2|2,以下余白":             "run remark",
	})
}

func TestATotalThatPicksItsCells(t *testing.T) {
	for formula, want := range map[string]bool{"SUM(C2:C8)": true, "C4+C8": true, "SUM(C2:C3,$C$6:$C$7)": true, "C8+D9": false, "C8+1": false, "C8": false} {
		if sumsAbove(formula, 3, 9) != want {
			t.Errorf("%s in C9: want %t", formula, want)
		}
	}
}

func TestInstructionsRule(t *testing.T) {
	wantOutlines(t, "code,quantity", map[string]string{
		"品番を入力,数量を入力してください|A,1":             "remark run",
		"Enter the code,Enter a number|A,1": "remark run",
		"Enter the Dragon,1|B,many":         "run wrong",
	})
}

func TestUnfilledRule(t *testing.T) {
	wantOutlines(t, "code,quantity,price,urgent", map[string]string{
		"A,4|0,0|,,0.00|,,,FALSE|-,-|,,#N/A": "run unfilled unfilled unfilled unfilled unfilled",
		"A,0|0,4|000,0|#REF!,#REF!":          "run run run wrong",
	})
	wantRows(t, read(t, "a.csv", []byte("code\n0\n"), Spec{Columns: orders().Columns[:1]}), "2 0")
	zero := `<c><f>Data!A9</f><v>0.0</v></c>`
	data := handMade(`<w><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row><row><c><v>7</v></c>`+zero+`</row><row>`+zero+zero+`</row></sheetData></w>`, "")
	equal(t, "run unfilled", outline(read(t, "a.xlsx", data, orders())))
}

func TestRemarkRule(t *testing.T) {
	wantOutlines(t, "code,quantity", map[string]string{
		"A,4|以下余白|※納期は別途|* prices exclude tax|Note: call first|-- END --": "run remark remark remark remark remark",
		"A,4|B|#1042|Endive": "run wrong wrong wrong",
	})
}

func TestStruckOutRule(t *testing.T) {
	rows := [][]any{{"code", "quantity", "office"}, {"A", 1}, {"B", 2, "x"}, {"C", 3, "cancelled"}, {"D", 4}, {"E"}, {nil, 6}}
	data := build(rows, func(f *excelize.File) {
		font := &excelize.Font{Strike: true}
		struck := must(f.NewStyle(&excelize.Style{Font: font}))
		for _, ref := range [][2]string{{"A3", "C3"}, {"A4", "B4"}, {"B5", "B5"}, {"B7", "B7"}} {
			check(f.SetCellStyle("Sheet1", ref[0], ref[1], struck))
		}
		check(f.SetCellRichText("Sheet1", "B6", []excelize.RichTextRun{{Text: "5", Font: font}, {Text: " 50"}}))
		check(f.SetCellRichText("Sheet1", "A7", []excelize.RichTextRun{{Text: "F", Font: font}}))
		check(f.SetRowVisible("Sheet1", 3, false))
	})
	s := read(t, "a.xlsx", data, orders())
	equal(t, "run struck struck wrong run struck", outline(s))
	wantRows(t, s, "2 A 1", "5 !struck out", "6 E 50")
}

func TestSumBesideAnItem(t *testing.T) {
	row := `<row><c><v>7</v></c><c><v>1</v></c>%s</row>`
	rows := fmt.Sprintf(row+row, "", `<c><f>SUM(C1:C2)</f><v>5</v></c>`)
	data := handMade(`<w><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>`+rows+`</sheetData></w>`, "")
	equal(t, "run run", outline(read(t, "a.xlsx", data, orders())))
}

func TestDashesAndDittoMarks(t *testing.T) {
	for rows, want := range map[string][]string{
		"A,1,-,ー|B,2,n/a,none|-,3":             {"2 A 1", "3 B 2 none", "4 !missing"},
		"A,1,-5,a-b":                           {"2 A 1 -5 a-b"},
		"A,1,2,Osaka|B,〃,同上,Ditto|C,3,,〃":      {"2 A 1 2 Osaka", "3 B 1 2 Osaka", "4 C 3 Osaka"},
		"A,1|Total Care,1|〃,3":                 {"2 A 1", "3 !total", "4 !ditto"},
		"A,1,,〃|B,2|C,3,,〃":                    {"2 !ditto", "3 B 2", "4 !ditto"},
		"例) Z,1,,Osaka|A,2,,〃":                 {"3 !ditto"},
		"A,1,,Osaka,completed|B,2,,〃,rejected": {"2 completed", "3 B 2 Osaka"},
	} {
		t.Run(rows, func(t *testing.T) { wantRows(t, readCSV(t, "code,quantity,price,note,mailrun_status|"+rows), want...) })
	}
	signs := Spec{Columns: []value.Field{{Name: "code", Choices: []string{"+", "-"}}, {Name: "quantity", Type: value.Integer, Default: "1"}}}
	wantRows(t, read(t, "a.csv", []byte("code,quantity\n-,2\n+,-\n"), signs), "2 - 2", "3 !quantity")
}

func TestSkippedRowsSaySoAndStaySkipped(t *testing.T) {
	file := csvFile("code,quantity|例) Z,1|A,4|B,5|大阪計,9|※注記")
	s := read(t, file.Name, file.Data, shop())
	back := must(Annotate(file.Data, s.Layout, map[int]Result{3: {"completed", "ok"}, 4: {"rejected", "no"}}, "ja"))
	if !strings.Contains(string(back.Data), "大阪計,9,skipped,合計行のため") {
		t.Errorf("got %s", back.Data)
	}
	equal(t, "example completed run total remark", outline(read(t, back.Name, back.Data, shop())))
	insisted := strings.Replace(string(back.Data), "9,skipped", "9,Run", 1)
	equal(t, "example completed run run remark", outline(read(t, back.Name, []byte(insisted), shop())))
}

func TestOnlyAnExampleIsNoRequest(t *testing.T) {
	wantRefusal(t, []File{csvFile("code,quantity|例) Z,1")}, shop(), "no rows", "as an example: row 2")
}
