package value

import (
	"errors"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// A want that starts with "!" is a word that the refusal must hold.
type parseCase struct{ kind, locale, typed, want string }

func parseCases() []parseCase {
	var all []parseCase
	add := func(kind, locale string, pairs ...string) {
		for i := 0; i < len(pairs); i += 2 {
			all = append(all, parseCase{kind, locale, pairs[i], pairs[i+1]})
		}
	}
	add("", "", " ４月　", "４月", "007", "007", "\u200ba  b\u200e", "a  b", "a\x00b", "!NUL", strings.Repeat("あ", 10001), "!longer")
	add(Integer, "", "12000", "12000", "１２，０００円", "12000", "¥12,000-", "12000", `\1,200`, "1200", "007", "7", "1.200", "1200",
		"12 000", "12000", "12\u202f000 €", "12000", "1'200", "1200", "12,34,567", "1234567", "1,200.00", "1200", "12.0", "12", "-0", "0",
		"▲1,200", "-1200", "(1,200)", "-1200", "($5)", "-5", "−5", "-5", "-$5", "-5", "$-5", "-5", "+5", "5", "12,- €", "12", "JPY 500", "500",
		"12万円", "120000", "1.5万", "15000", "1億2,000万", "120000000", "1万2千", "12000", "3千万", "30000000", "1万500", "10500",
		"12.000", "!12000 or 12", "1.5", "!whole", "twelve", "!not a number", "1,2,3", "!not a number", "12 34", "!not a number",
		"1200-", "!sign", "-$-5", "!sign", "1.2E+11", "!scientific", "9223372036854775808", "!too large", "10²", "!not a number",
		"5 kg", "!not a number", "1万万", "!not a number", "1-2", "!not a number", ",", "!not a number", "1,200,", "!not a number")
	add(Integer, "de", "12.000", "12000", "1,200", "!whole")
	add(Integer, "ja", "12,000", "12000", "1.200", "!whole")
	add(Number, "", "1,234.5", "1234.5", "1.234,5", "1234.5", "1234.50", "1234.5", "1,5", "1.5", "0,123", "0.123", ".5", "0.5",
		"1234.567", "1234.567", "1.2340", "1.234", "1,234,567", "1234567", "1 234,567", "1234.567", "¥1,234", "1234", "CHF 1’234.50", "1234.5",
		"12345678901234567890.12", "12345678901234567890.12", "1,234", "!1234 or 1.234", "1.234", "!1234 or 1.234", "15%", "!percentage",
		"1.234.5", "!not a number", "1,23.4", "!not a number", "-1.999E+01", "-19.99", "1,5e-3", "0.0015", "0e0", "0", "NaN", "!not a number", "0x10", "!not a number")
	add(Number, "de", "1,234", "1.234", "1.234", "1234", "1234.5", "1234.5")
	add(Number, "de-CH", "1.234", "1.234")
	add(Number, "fr", "1,234", "1.234")
	add(Number, "en", "1,234", "1234", "1.234", "1.234")
	for _, typed := range []string{"2026-04-01", "2026/4/1", "2026.04.01", "２０２６／４／１", "2026年4月1日", "2026年 4月 1日（水）", "2026年4月1日水曜日",
		"20260401", "令和8年4月1日", "R8.4.1", "R08/04/01", "㋿8年4月1日", "1 Apr 2026", "1-Apr-26", "01APR2026", "April 1st, 2026", "1st of April 2026",
		"Wednesday, April 1, 2026", "Wed 1 Apr 2026", "2026/4/1 (Wed)", "1. April 2026", "1er avril 2026", "1 de abril de 2026", "2026-Apr-01",
		"2026. 4. 1.", "2026-04-01 00:00:00", "2026-04-01T00:00:00Z", "2026/4/1 9:30", "2026/4/1(水) 9:30"} {
		add(Date, "", typed, "2026-04-01")
	}
	add(Date, "", "25.12.2026", "2026-12-25", "12/25/2026", "2026-12-25", "4/4/2026", "2026-04-04", "令和元年5月1日", "2019-05-01", "S60.1.2", "1985-01-02",
		"03/04/2026", "!2026-04-03 or 2026-03-04", "2026-02-30", "!calendar", "13/13/2026", "!calendar", "26/04/01", "!four digits", "4月1日", "!year",
		"April 2026", "!year", "tomorrow", "!year", "46113", "!year", "2026/4/1(木)", "!Wednesday", "2026-04-01T23:00:00Z", "!year", "1 jui 2026", "!year")
	add(Date, "en-US", "03/04/2026", "2026-03-04", "3/4/26", "2026-03-04", "25/12/2026", "2026-12-25")
	add(Date, "en-GB", "03/04/2026", "2026-04-03")
	add(Date, "en", "03/04/2026", "!ambiguous")
	add(Date, "de", "03/04/2026", "2026-04-03", "3.4.85", "1985-04-03")
	add(Date, "ja", "26/04/01", "2026-04-01", "08/04/01", "!four digits", "03/04/2026", "!ambiguous")
	add(Boolean, "", "Yes", "true", "ＮＯ", "false", "はい。", "true", "不要です", "false", "○", "true", "×", "false", "WAHR", "true", "x", "!neither", "yes?", "!neither")
	for _, typed := range []string{"ken@Example.com", "ｋｅｎ＠example.com", "Ken <ken@example.com>", `"Sato, Ken" <ken@example.com>`, "佐藤（ken@example.com）",
		"ken@example.com<mailto:ken@example.com>", "Ken <ken@example.com<mailto:ken@example.com>>", "mailto:ken@example.com", "ken@example.com.",
		"'ken@example.com' <ken@example.com>", "Ken [mailto:ken@example.com]", "ken@example.com (Ken)"} {
		add(Email, "", typed, "ken@example.com")
	}
	add(Email, "", "a..b.@docomo.ne.jp", "a..b.@docomo.ne.jp", "ken", "!not a mail", "ken sato@example.com", "!not a mail", "jörg@example.com", "!not a mail",
		"a@example.com, b@example.com", "!more than one", "a@example.com<mailto:b@example.com>", "!more than one", "ken@example", "!not a mail")
	return all
}

func locale(t testing.TB, tag string) Locale {
	t.Helper()
	loc, err := ParseLocale(tag)
	if err != nil {
		t.Fatal(err)
	}
	return loc
}

func checkParse(t *testing.T, f Field, loc Locale, typed, want string) {
	t.Helper()
	got, err := f.Parse(typed, loc)
	cause, refused := strings.CutPrefix(want, "!")
	if !refused {
		if got != want || err != nil {
			t.Errorf("%s %q = %q, %v; want %q", f.Type, typed, got, err, want)
		}
		return
	}
	problem, _ := errors.AsType[catalog.Text](err)
	if !strings.HasPrefix(problem.EN, f.Name+": ") || !strings.Contains(problem.EN, cause) ||
		!strings.Contains(problem.JA, f.Name) || strings.Contains(problem.EN+problem.JA, "%!") {
		t.Errorf("%s %.40q = %q, %+v; want a refusal with %q", f.Type, typed, got, []string{problem.EN, problem.JA}, cause)
	}
}

func TestParse(t *testing.T) {
	for _, c := range parseCases() {
		checkParse(t, Field{Name: "field", Type: c.kind}, locale(t, c.locale), c.typed, c.want)
	}
}

func TestChoicesAndPatterns(t *testing.T) {
	office := Field{Name: "office", Choices: []string{"Tokyo", "Osaka"}}
	checkParse(t, office, Locale{}, "ｔｏｋｙｏ", "Tokyo")
	checkParse(t, office, Locale{}, "Kyoto", "!one of: Tokyo, Osaka")
	checkParse(t, Field{Name: "size", Type: Integer, Choices: []string{"1,000"}}, Locale{}, "１０００", "1000")
	code := Field{Name: "code", Pattern: `INV-\d+|none`}
	checkParse(t, code, Locale{}, "ＩＮＶ－１２", "INV-12")
	checkParse(t, code, Locale{}, "INV-12x", "!INV-")
	checkParse(t, code, Locale{}, "xnone", "!INV-")
}

func TestParseLocaleSaysWhatToWrite(t *testing.T) {
	for _, tag := range []string{"german", "xx", "und", "en US"} {
		if _, err := ParseLocale(tag); err == nil || !strings.Contains(err.Error(), `"en-US"`) {
			t.Errorf("%q: %v", tag, err)
		}
	}
}

// Whatever is accepted is in the one form: reading it again, with a decimal point, changes nothing.
func FuzzParse(f *testing.F) {
	for _, c := range parseCases() {
		f.Add(c.typed[:min(len(c.typed), 100)])
	}
	locales := []Locale{{}, locale(f, "en-US"), locale(f, "de"), locale(f, "ja")}
	f.Fuzz(func(t *testing.T, typed string) {
		for _, kind := range []string{Text, Integer, Number, Date, Boolean, Email} {
			for _, loc := range locales {
				field := Field{Name: "field", Type: kind}
				v, err := field.Parse(typed, loc)
				if err != nil || len(v) > maxNumberLength {
					continue
				}
				if again, err := field.Parse(v, locales[1]); again != v || err != nil {
					t.Errorf("%s %q became %q, and then %q, %v", kind, typed, v, again, err)
				}
			}
		}
	})
}

func TestAUnitOfThousandsTakesNoOtherUnit(t *testing.T) {
	field := Field{Name: "budget", Type: Integer, Unit: catalog.Label{JA: "千円"}}
	for typed, want := range map[string]string{"5": "5", "5,000千円": "5000", "5,000円": "", "5万円": "", "¥5,000": "", "5千": ""} {
		if got, err := field.Parse(typed, Locale{}); got != want || (err == nil) != (want != "") {
			t.Errorf("%s gave %q, %v", typed, got, err)
		}
	}
}
