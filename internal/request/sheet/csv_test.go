package sheet

import (
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/charset"
)

func encode(t testing.TB, label, text string) []byte {
	t.Helper()
	enc, _ := charset.Lookup(label)
	data, err := enc.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func csvCases() map[string][]string {
	return map[string][]string{
		"\ufeffcode,quantity\r\n007,1200\r\nÄ2,3\r\n":                           {"2 007 1200", "3 Ä2 3"},
		"Code;Quantity;Memo, if any\n007;1.200;a,b":                             {"2 007 1200"},
		"数量\tｃｏｄｅ\r1200\t007\r":                                                 {"2 007 1200"},
		"sep=|\ncode|quantity\nA,B|1\n":                                         {"2 A,B 1"},
		"\"April\",\n,\n code , QUANTITY\n007, \"1,200\"\n\nB,3\n,\n":           {"4 007 1200", "6 B 3"},
		"code,quantity\n\"a\r\n\"\"b\"\"\",1\n5\" disk,2\n=\"007\",3":           {"2 a\n\"b\" 1", `3 5" disk 2`, "4 007 3"},
		"code,quantity,office\nA,1\nB\nC,1,200,Tokyo\nD,2,,,\n":                 {"2 A 1", "3 !missing", "4 !more cells", "5 D 2"},
		"no,code,quantity\n1,A,1\n2,,\nno,code,quantity\n3,B,2\nNote":           {"2 A 1", "5 B 2"},
		"code,quantity\nA,1\n#N/A,2\n合　計,3\n":                                   {"2 A 1", "3 !#N/A"},
		"code,quantity,office\nTotal,1,Paris\n":                                 {"2 Total 1 Paris"},
		"code,quantity,mailrun_status\nA,x,Completed\nB,1,failed\nC,1,rejected": {"2 completed", "3 failed", "4 C 1"},
	}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	for text, want := range csvCases() {
		wantRows(t, read(t, "a.csv", []byte(text), orders()), want...)
	}
}

func TestCSVCharsets(t *testing.T) {
	const text = "番号,数量\n髙,1\n"
	spec := orders()
	wantRefusal(t, []File{{Name: "a.csv", Data: encode(t, "cp932", text)}}, spec, "utf-8")
	spec.Charset, _ = charset.Lookup("cp932")
	for _, data := range [][]byte{encode(t, "cp932", text), []byte("\ufeff" + text), encode(t, "utf-16le", "\ufeff"+text), encode(t, "utf-16be", "\ufeff"+text)} {
		s := read(t, "a.csv", data, spec)
		wantRows(t, s, "2 髙 1")
		wantRows(t, read(t, "a.csv", annotate(t, data, s.Layout, map[int]Result{2: {"rejected", "한"}}), spec), "2 髙 1")
	}
}

func TestCSVRefusals(t *testing.T) {
	spec := orders()
	spec.MaxRows = 2
	for text, want := range map[string]string{
		"":                                                "header row with: code, quantity",
		"Orders\ncode,price\nA,1\n":                       "row 2 is missing a required column: quantity",
		"code,quantity\n,\n":                              "no rows",
		"code,quantity,数量\nA,1,2\n":                       "quantity appears twice, in columns B and C",
		"code,quantity\nA,1\nB,1\nC,1\n":                  "limit is 2 rows",
		"code,quantity\n\"A,1\nB,2\n":                     "row 2 is not closed",
		"code,quantity\n\"A,1\n\"B\",2\n":                 "row 2 is not closed",
		"code,quantity\nA,1\nquantity,code\n":             "row 3 is a second header",
		"code,quantity" + strings.Repeat(",", maxColumns): "16384 columns",
	} {
		wantRefusal(t, []File{{Name: "a.csv", Data: []byte(text)}}, spec, "a.csv: ", want)
	}
}

func TestDefaultsStandInForCellsAndColumns(t *testing.T) {
	spec := Spec{Columns: []value.Field{{Name: "code"}, {Name: "quantity", Default: "1"}, {Name: "office", Required: true, Default: "Tokyo"}}}
	wantRows(t, read(t, "a.csv", []byte("Title\ncode,quantity\nA,\nB,2\n"), spec), "3 A 1 Tokyo", "4 B 2 Tokyo")
}

func TestAnnotateCSV(t *testing.T) {
	data := []byte("Orders\r\ncode;quantity;memo\r\n\"007\";1\r\n\r\nB;2;x;y\r\nC;3;\r\nD;4;z")
	s := read(t, "a.csv", data, orders())
	data = annotate(t, data, s.Layout, map[int]Result{3: {"completed", "=1+1\n"}, 5: {"rejected", "a; \"b\"\r\nc\x1b"}, 7: {"failed", "a,=B1"}})
	const head = "\ufeffOrders\r\ncode;quantity;memo;mailrun_status;mailrun_result\r\n\"007\";1;;completed;'=1+1\r\n\r\nB;2;x;rejected;\"a; \"\"b\"\"\nc\";y\r\n"
	equal(t, head+"C;3;;;\r\nD;4;z;failed;\"a,'=B1\"", string(data))

	s = read(t, "a.csv", data, orders())
	wantRows(t, s, "3 completed", "5 !more cells", "6 C 3", "7 failed")
	equal(t, head+"C;3;;completed;ok\r\nD;4;z;failed;\"a,'=B1\"", string(annotate(t, data, s.Layout, map[int]Result{6: {"completed", "ok"}})))
}

func TestSeparatorLineGoesBack(t *testing.T) {
	data := []byte("sep=;\ncode;quantity\nA;1\n")
	layout := read(t, "a.csv", data, orders()).Layout
	const head = "\ufeffsep=;\ncode;quantity;mailrun_status;mailrun_result\nA;1;completed;"
	equal(t, head+"ok\n", string(annotate(t, data, layout, map[int]Result{2: {"completed", "ok"}})))
	equal(t, encode(t, "utf-16le", head+"済\n"), annotate(t, data, layout, map[int]Result{2: {"completed", "済"}}))
}

func TestLongResultFitsACell(t *testing.T) {
	equal(t, strings.Repeat("😀", maxResult/2)+"…", cellText(strings.Repeat("😀", maxResult)))
}

func FuzzCSV(f *testing.F) {
	for text := range csvCases() {
		f.Add([]byte(text), "=1+1;\"\r\xff")
	}
	f.Fuzz(func(t *testing.T, data []byte, result string) { roundTrip(t, "a.csv", data, result) })
}
