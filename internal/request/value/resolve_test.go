package value

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func invoiceFields() []Field {
	return []Field{
		{Name: "month", Aliases: []string{"対象月"}, Required: true},
		{Name: "yen", Aliases: []string{"金額"}, Type: Integer},
		{Name: "rate", Type: Number},
		{Name: "due_date", Type: Date},
		{Name: "urgent", Type: Boolean, Default: "no"},
	}
}

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func aprilLines() []string {
	return []string{"month: April", " Month : April\r", "MONTH=April", "対象月：April", "対　象　月　＝　April", "・対象月：April", "- month: April",
		"■ 対象月: April", "【対象月】April", "■【対象月】：April", "[month] April", "1. month: April", "①対象月：April", "*Month:* April", "*Month: *April",
		"**month**: April", "*month: April*", "* month: April", "対象月（必須）：April", "ｍｏｎｔｈ：April"}
}

func TestLines(t *testing.T) {
	for _, line := range aprilLines() {
		if got := Lines("Hi,\n"+line+"\nThanks", invoiceFields()); !cmp.Equal(got, []Pair{{Name: "month", Value: "April"}}) {
			t.Errorf("%q gave %q", line, got)
		}
	}
	text := "month:\nlast month: May\n> yen: 1\n金額（千円）: 5\nDue Date: 2026/4/1\rmonth = https://example.com/a?b=c\n- yen: -5\n【rate】"
	equal(t, []Pair{{Name: "due_date", Value: "2026/4/1"}, {Name: "month", Value: "https://example.com/a?b=c"}, {Name: "yen", Value: "-5"}}, Lines(text, invoiceFields()))
}

func FuzzLines(f *testing.F) {
	for _, line := range aprilLines() {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, pair := range Lines(text, invoiceFields()) {
			if field, _ := Named(invoiceFields(), pair.Name); field.Name != pair.Name || pair.Value == "" || !strings.Contains(text, pair.Value) {
				t.Errorf("%q gave %q", text, pair)
			}
		}
	})
}

func TestResolveListsEveryProblem(t *testing.T) {
	r := Resolve(invoiceFields(), nil, []Pair{{Name: "size", Value: "1"}, {Name: "yen", Value: "1"}, {Name: "金額", Value: "2"}, {Name: "rate", Value: "1,234"}, {Name: "urgent", Value: "maybe"}}, Locale{})
	var named []string
	for _, problem := range r.Problems {
		name, _, _ := strings.Cut(problem.EN, ":")
		named = append(named, name)
	}
	equal(t, []string{"size", "month", "yen", "rate", "urgent"}, named)
	equal(t, map[string]string{}, r.Values)
	equal(t, map[string]string{"yen": "", "rate": "1,234", "urgent": "maybe"}, r.Wrong)
}

func TestResolveCorrects(t *testing.T) {
	known := map[string]string{"month": "April", "rate": "1.234", "yen": "5", "due_date": "2026-04-01"}
	r := Resolve(invoiceFields(), known, []Pair{{Name: "yen", Value: "1.200"}, {Name: "yen", Value: "１２００"}, {Name: "due_date", Value: ""}}, locale(t, "de"))
	equal(t, Result{Values: map[string]string{"month": "April", "rate": "1.234", "yen": "1200", "urgent": "false"}, Wrong: map[string]string{}}, r)
	equal(t, "5", known["yen"])
}

func TestWrongCorrectionDoesNotKeepTheOldValue(t *testing.T) {
	r := Resolve(invoiceFields(), map[string]string{"month": "April", "yen": "5"}, []Pair{{Name: "yen", Value: "six"}}, Locale{})
	equal(t, map[string]string{"month": "April", "urgent": "false"}, r.Values)
}

func TestTyped(t *testing.T) {
	equal(t, map[string]any{"yen": 12000, "rate": 1.5, "due_date": "2026-04-01", "urgent": true},
		Typed(invoiceFields(), map[string]string{"yen": "12000", "rate": "1.5", "due_date": "2026-04-01", "urgent": "true", "other": "x"}))
}

func TestValidate(t *testing.T) {
	if err := Validate(invoiceFields(), Locale{}); err != nil {
		t.Error(err)
	}
	for want, fields := range map[string][]Field{
		`"Month": name`:     {{Name: "Month"}},
		`"1st": name`:       {{Name: "1st"}},
		`"a": aliases`:      {{Name: "a", Aliases: []string{" "}}},
		`"a": type`:         {{Name: "a", Type: "int"}},
		`"a": pattern`:      {{Name: "a", Pattern: "a)(b"}},
		`"a": choices: "X"`: {{Name: "a", Choices: []string{"x", "X"}}},
		`"a": choices: a`:   {{Name: "a", Type: Integer, Choices: []string{"x"}}},
		`"a": default`:      {{Name: "a", Choices: []string{"x"}, Default: "y"}},
		`"A" also names`:    {{Name: "a"}, {Name: "b", Aliases: []string{"A"}}},
		`"a" also names`:    {{Name: "a"}, {Name: "a"}},
	} {
		if err := Validate(fields, Locale{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}
