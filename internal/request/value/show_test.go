package value

import (
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

func TestLabelIsAStringOrATable(t *testing.T) {
	for source, want := range map[string]catalog.Text{
		`label = "金額"`:                         {EN: "金額", JA: "金額"},
		`label = { en = "Amount", ja = "金額" }`: {EN: "Amount", JA: "金額"},
		`label.ja = "金額"`:                      {EN: "yen", JA: "金額"},
		"[label]\nja = \"金額\"":                 {EN: "yen", JA: "金額"},
	} {
		f := Field{Name: "yen"}
		if err := toml.NewDecoder(strings.NewReader(source)).DisallowUnknownFields().Decode(&f); err != nil || f.Title() != want {
			t.Errorf("%s: title = %#v, %v", source, f.Title(), err)
		}
		if _, found := Named([]Field{f}, "金額"); !found {
			t.Errorf("%s: the label is not a name", source)
		}
	}
}

func TestShownAmountsAreReadBack(t *testing.T) {
	for _, c := range []struct{ unit, locale, value, want string }{
		{"円", "", "600000", "600,000円"},
		{"$", "en-US", "-1234.5", "-$1,234.5"},
		{"kg", "de", "1234.5", "1.234,5 kg"},
		{"m²", "", "12", "12 m²"},
		{"%", "", "15", "15%"},
		{"千円", "ja", "1200", "1,200千円"},
		{"", "", "2026", "2026"},
	} {
		loc, _ := ParseLocale(c.locale)
		f := Field{Name: "n", Type: Number, Unit: catalog.Label{EN: c.unit, JA: c.unit}}
		if got := f.Show(c.value, "en", loc); got != c.want {
			t.Errorf("Show(%s) = %q, want %q", c.value, got, c.want)
		}
		if got, err := f.Parse(c.want, loc); got != c.value {
			t.Errorf("Parse(%s) = %q, %v", c.want, got, err)
		}
	}
}
