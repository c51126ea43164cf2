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
