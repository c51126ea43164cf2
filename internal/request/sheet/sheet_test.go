package sheet

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
)

func orders() Spec {
	return Spec{MaxRows: 100_000, Columns: []value.Field{
		{Name: "code", Aliases: []string{"番号"}, Required: true},
		{Name: "quantity", Aliases: []string{"数量"}, Type: value.Integer, Required: true},
		{Name: "price", Type: value.Number},
		{Name: "due_date", Type: value.Date},
		{Name: "urgent", Type: value.Boolean},
		{Name: "office"},
	}}
}

func read(t testing.TB, name string, data []byte, spec Spec) *Sheet {
	t.Helper()
	s, err := Read(t.Context(), []File{{Name: name, Data: data}}, spec)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// wantRows compares each row with "number value…", "number prior" or "number !a part of its problems".
func wantRows(t *testing.T, s *Sheet, want ...string) {
	t.Helper()
	var got []string
	for i, row := range s.Rows {
		text := fmt.Sprint(row.Number, " ", row.Prior)
		for _, f := range orders().Columns {
			if v, ok := row.Values[f.Name]; ok {
				text += v + " "
			}
		}
		if len(row.Problems) > 0 {
			problems := catalog.Join(row.Problems)
			wellWorded(t, problems)
			text = fmt.Sprint(row.Number, " !", problems.EN)
			if _, part, wrong := strings.Cut(want[min(i, len(want)-1)], "!"); wrong && strings.Contains(problems.EN, part) {
				text = fmt.Sprint(row.Number, " !", part)
			}
		}
		got = append(got, strings.TrimSpace(text))
	}
	equal(t, want, got)
}

func wantRefusal(t *testing.T, files []File, spec Spec, parts ...string) {
	t.Helper()
	_, err := Read(t.Context(), files, spec)
	refusal, _ := errors.AsType[catalog.Text](err)
	wellWorded(t, refusal)
	for _, part := range parts {
		if !strings.Contains(refusal.EN, part) {
			t.Errorf("want a refusal with %q, got %v", part, err)
		}
	}
}

func wellWorded(t *testing.T, text catalog.Text) {
	t.Helper()
	if text.EN == text.JA || strings.Contains(text.EN+text.JA, "%!") {
		t.Errorf("badly worded: %q, %q", text.EN, text.JA)
	}
}

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func annotate(t testing.TB, data []byte, layout Layout, results map[int]Result) []byte {
	t.Helper()
	annotated, err := Annotate(data, layout, results, "en")
	if err != nil {
		t.Fatal(err)
	}
	return annotated.Data
}

func TestChoosingAFile(t *testing.T) {
	good := File{Name: "Orders.CSV", Data: []byte("code,quantity\nA,1\n")}
	other := File{Name: "prices.csv", Data: []byte("code,price\nA,1\n")}
	s, err := Read(t.Context(), []File{other, {Name: "note.pdf", Data: nil}, good}, orders())
	if err != nil || s.Layout.File != good.Name {
		t.Errorf("got %v, %v", s, err)
	}
	wantRefusal(t, nil, orders(), "No sheet", "code, quantity")
	wantRefusal(t, []File{good, {Name: "more.csv", Data: good.Data}}, orders(), "More than one", "Orders.CSV, more.csv")
	wantRefusal(t, []File{good, {Name: "old.xlsb", Data: nil}}, orders(), "old.xlsb: the .xlsb format", ".xlsx")
	wantRefusal(t, []File{other, {Name: "a.ods", Data: nil}}, orders(), "a.ods: ", "prices.csv: ", "quantity")
}

func TestCandidate(t *testing.T) {
	for name, want := range map[string]bool{"a.xlsx": true, "A.XLSM": true, "a.tsv": true, "a.xls": true, "a.csv.pdf": false, "csv": false} {
		equal(t, want, Candidate(name))
	}
}

func TestStoredLayoutStillOpens(t *testing.T) {
	const stored = `{"file":"a.csv","format":"csv","charset":"utf-8","separator":";","header_row":1,"width":2,"status_column":3,"result_column":4}`
	var layout Layout
	if err := json.Unmarshal([]byte(stored), &layout); err != nil {
		t.Fatal(err)
	}
	equal(t, layout, read(t, "a.csv", []byte("code;quantity\nA;1\n"), orders()).Layout)
}

func TestAnnotateDoesNotBlameTheSender(t *testing.T) {
	_, err := Annotate([]byte("\xd0\xcf\x11\xe0"), Layout{Format: formatXLSX, HeaderRow: 1, Width: 1, StatusColumn: 2, ResultColumn: 3}, nil, "en")
	if _, blamed := errors.AsType[catalog.Text](err); err == nil || blamed {
		t.Errorf("got %v", err)
	}
}

// roundTrip holds for any file: it is refused with a cause, or each of its rows takes a status that Read finds again.
func roundTrip(t *testing.T, name string, data []byte, text string) {
	s, err := Read(t.Context(), []File{{Name: name, Data: data}}, orders())
	if err != nil {
		refusal, _ := errors.AsType[catalog.Text](err)
		wellWorded(t, refusal)
		return
	}
	results := map[int]Result{}
	var want []Row
	for _, row := range s.Rows {
		results[row.Number] = Result{"completed", text}
		want = append(want, Row{Number: row.Number, Values: map[string]string{}, Prior: "completed"})
	}
	back := must(Annotate(data, s.Layout, results, "en"))
	equal(t, want, read(t, back.Name, back.Data, orders()).Rows)
}
