package sheet

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
)

// shop has a column of each kind that the rules tell apart.
func shop() Spec {
	spec := orders()
	spec.Columns[2].Aliases = []string{"単価"}
	spec.Columns[3].Aliases = []string{"due", "納期"}
	spec.Columns[5].Aliases = []string{"note", "備考"}
	return spec
}

// csvFile takes rows with "|" between them, and "⏎" for a line break in a cell.
func csvFile(rows string) File {
	return File{Name: "a.csv", Data: []byte(strings.NewReplacer("|", "\n", "⏎", "\n").Replace(rows))}
}

func readCSV(t *testing.T, rows string) *Sheet {
	t.Helper()
	return read(t, "a.csv", csvFile(rows).Data, shop())
}

func TestHeadingRules(t *testing.T) {
	for rule, headings := range map[string][]string{
		"withoutOrnaments": {"3. Price", "③単価", "★単価", "Price?", "Price†", "＠単価", "税抜単価"},
		"withoutRemarks":   {"Price (EUR)", "単価（円）", "Price [€]", "単価\n(税抜)", "【単価】", "単価 ※半角", "単価必須", "Price - optional", "値段 (price)", "Price (max 1000)"},
		"eachLanguage":     {"単価\nPrice", "値段\nprice", "Price 値段", "Preis / Price", "Preis\nPrice", "単価\nUnit cost (JPY)", "Price/kg"},
		"withoutUnit":      {"Price EUR", "Price in €", "単価 円", "単価円", "Price\nper unit", "price_usd", "Price – EUR", "Price excl. VAT"},
		"withoutEnding":    {"Prices", "単価欄"},
	} {
		for _, heading := range headings {
			m := newSearch(t.Context(), shop()).match(cell{text: heading})
			if m.field.Name != "price" || m.fit != remarked {
				t.Errorf("%s: %q gave %q with fit %d", rule, heading, m.field.Name, m.fit)
			}
		}
	}
}

func TestHeadingsThatAreNotSimplyTheName(t *testing.T) {
	for want, headings := range map[fit][]string{
		doubtful:  {"単価（千円）", "Price (thousands)", "Price ('000)", "Price (kEUR)", "Price per 100 (x1000)", "Price (old)", "単価(前回)", "Total\nPrice", "数量（ダース）"},
		similar:   {"Unit price", "Unit\nprice", "希望納期", "Price net", "Price1", "Supplier code", "Code date", "Price / quantity"},
		unrelated: {"Barcode", "Total price", "前回単価", "Unit (quantity)", "Denote", "Priceless"},
	} {
		for _, heading := range headings {
			if m := newSearch(t.Context(), shop()).match(cell{text: heading}); m.fit != want && (want != doubtful || m.fit != similar) {
				t.Errorf("%q: want fit %d, got %d", heading, want, m.fit)
			}
		}
	}
}

func TestRemarksAgainstTheSettings(t *testing.T) {
	yen := value.Field{Name: "price", Type: value.Number, Unit: catalog.Label{JA: "円"}}
	thousands := value.Field{Name: "price", Type: value.Number, Unit: catalog.Label{JA: "千円"}}
	day := value.Field{Name: "due", Type: value.Date}
	for _, c := range []struct {
		field  value.Field
		remark string
		want   fit
	}{
		{yen, "(jpy)", remarked}, {yen, "(円/kg)", remarked}, {yen, "(税込)", remarked}, {yen, "(usd)", doubtful},
		{thousands, "(千円)", remarked}, {thousands, "(円)", doubtful},
		{value.Field{Name: "yen", Type: value.Integer}, "(€)", doubtful}, {value.Field{Name: "unit_price", Type: value.Number}, "(€)", remarked},
		{day, "(dd.mm.yyyy)", remarked}, {day, "(yyyy/mm/dd)", remarked}, {day, "(mm/dd/yyyy)", doubtful},
	} {
		if got := fitWith(c.remark, c.field, must(value.ParseLocale("de"))); got != c.want {
			t.Errorf("%+v %s: want %d, got %d", c.field, c.remark, c.want, got)
		}
	}
}

func TestHeadersThatAreRead(t *testing.T) {
	for rows, want := range map[string][]string{
		"Code,Quantities (pcs),Notes|A,1,x":                                    {"2 A 1 x"},
		"code,quantity,Price (last year),price|A,1,2,3":                        {"2 A 1 3"},
		"code,quantity,Price (old),Price (new)|A,1,2,3":                        {"2 A 1 3"},
		"code,quantity,Supplier code,Total price,Internal note|A,1,S,9,x":      {"2 A 1"},
		"code,quantity,Price list,Unit price,単価(千円)|A,1,Spring,,":              {"2 A 1"},
		"code,quantity,Price checked by|A,1,Ken":                               {"2 A 1"},
		"code,quantity,Terms,|,,price,due|A,1,3,2026-05-20":                    {"3 A 1 3 2026-05-20"},
		"code,Order,,note|,quantity,price,|A,1,3,x":                            {"3 A 1 3 x"},
		"Item,,note|code,quantity,|A,1,x":                                      {"3 A 1 x"},
		"code,Order,|,Goods,|,quantity,price|A,1,3":                            {"4 A 1 3"},
		"code,quantity,price|,pcs,(EUR)|A,1,3":                                 {"3 A 1 3"},
		"code,quantity,due|必須,半角数字,YYYY/MM/DD|A,1,":                            {"3 A 1"},
		"番号,数量,値段|code,quantity,price|A,1,3|番号,数量,値段|code,quantity,price|B,2,": {"3 A 1 3", "6 B 2"},
		"備考,Urgent order|Name,code,quantity|Ken,A,1":                           {"3 A 1"},
		"code,quantity,note|A,1,note":                                          {"2 A 1 note"},
		"code,quantity,note,kind|A,many,x,price":                               {"2 !not a number"},
	} {
		t.Run(rows, func(t *testing.T) { wantRows(t, readCSV(t, rows), want...) })
	}
}

func TestHeadersThatAreAskedAbout(t *testing.T) {
	for rows, want := range map[string]string{
		"code,quantity,Unit price|A,1,3":                  `whether column C, "Unit price", holds`,
		"code,quantity,単価（千円）|A,1,3":                      "another unit",
		"code,quantity,price|,,(千円)|A,1,3":                "another unit",
		"code,quantity,千円|,,price|A,1,3":                  "another unit",
		"code,quantity,Price (net),Price (gross)|A,1,3,4": "appears twice",
		"code,quantity,price,|,,net,gross|A,1,3,4":        `"price net"`,
	} {
		t.Run(rows, func(t *testing.T) { wantRefusal(t, []File{csvFile(rows)}, shop(), want) })
	}
}

func TestTitleIsNotTheHeader(t *testing.T) {
	spec := Spec{Columns: []value.Field{{Name: "code"}, {Name: "office"}}}
	for _, rows := range []string{"Codes||code|A", "office,Tokyo||code,office|A"} {
		wantRows(t, read(t, "a.csv", csvFile(rows).Data, spec), "4 A")
	}
}

func TestNotesSayOnlyWhatMaySurprise(t *testing.T) {
	plain := readCSV(t, "code,quantity|A,1")
	equal(t, 0, len(plain.Notes))
	notes := catalog.Join(readCSV(t, "code,Quantity (pcs),prise|A,1,2|B,2,2|Total,3,4").Notes)
	wellWorded(t, notes)
	for _, want := range []string{`Column B, "Quantity (pcs)", was read as`, `not read: "prise"`, "as a total: row 4"} {
		if !strings.Contains(notes.EN, want) {
			t.Errorf("want %q in %s", want, notes.EN)
		}
	}
}

func TestReadTable(t *testing.T) {
	rows := "Staff|Address (work),Manager,Cost centre|a@example.com,-,7|b@example.com,a@example.com,〃"
	equal(t, &Table{
		Headings: []string{"address", "manager", "Cost centre"},
		Rows:     []TableRow{{3, []string{"a@example.com", "", "7"}}, {4, []string{"b@example.com", "a@example.com", "7"}}},
	}, must(ReadTable("a.csv", csvFile(rows).Data, "", "address", "manager")))
}

func TestReadTableRepeatsAMergedCell(t *testing.T) {
	rows := [][]any{{"address", "groups"}, {"a@example.com", "finance"}, {"b@example.com"}, {"c@example.com"}}
	data := build(rows, func(f *excelize.File) { check(f.MergeCell("Sheet1", "B2", "B3")) })
	want := []TableRow{{2, []string{"a@example.com", "finance"}}, {3, []string{"b@example.com", "finance"}}, {4, []string{"c@example.com", ""}}}
	equal(t, want, must(ReadTable("a.xlsx", data, "", "address")).Rows)
}

func TestWhatStandsAboveTheTable(t *testing.T) {
	spec := shop()
	spec.Columns[2].Unit.JA = "円"
	const rows = "||code,quantity,price|A,1,3"
	for above, want := range map[string]string{"納期：2026/5/20": "cell A1 gives", "Order,7,Due,2026-05-20": "cell C1 gives", ",,（単位：千円）": "in full"} {
		wantRefusal(t, []File{csvFile(above + rows)}, spec, want)
	}
	for above, notes := range map[string]int{"納期：": 0, "Due: see each row": 0, "Quantity,1": 0, "単位：円": 0, "千葉支店": 0, "Note: fill in all columns": 1, "in thousands of pieces": 1} {
		s := read(t, "a.csv", csvFile(above+rows).Data, spec)
		wantRows(t, s, "4 A 1 3")
		equal(t, notes, len(s.Notes))
	}
}

func TestExplain(t *testing.T) {
	lines := catalog.Join(readCSV(t, "code,数量|A,1|B,").Explain())
	wellWorded(t, lines)
	for _, want := range []string{"from a.csv", `Column B, "数量"`, "to run: 1. Wrong: 1.", "Row 3: "} {
		if !strings.Contains(lines.EN, want) {
			t.Errorf("want %q in %s", want, lines.EN)
		}
	}
}
