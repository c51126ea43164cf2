package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
)

// Limits that no real file comes near.
const (
	maxNamedStyles = 200_000
	maxFormatCode  = 255
)

// odsStyles are a document's styles, by name.
type odsStyles struct {
	named    map[string]odsStyle
	numbers  map[string]numberStyle
	resolved map[string]style
}

type odsStyle struct {
	parent, number string
	strike         strike
	hidden         bool // a tab
}

// A numberStyle is a number format, in Excel's code.
type numberStyle struct {
	code        string
	isShortDate bool         // it follows the reader's computer
	cases       []numberCase // other styles that come first
}

type numberCase struct{ condition, style string }

func newODSStyles() odsStyles {
	return odsStyles{named: map[string]odsStyle{}, numbers: map[string]numberStyle{}, resolved: map[string]style{}}
}

func (o odsStyles) readStyle(s *xmlscan.Scanner, t xmlscan.Tag) {
	if family := t.Get("family"); family != "table-cell" && family != "text" && family != "table" {
		return
	}
	found := odsStyle{parent: t.Get("parent-style-name"), number: t.Get("data-style-name")}
	for properties := range s.Children {
		if line := properties.Get("text-line-through-style"); line != "" {
			found.strike = strikeOf(line != "none")
		}
		found.hidden = found.hidden || properties.Get("display") == "false"
	}
	o.named[t.Get("name")] = found
	if len(o.named) > maxNamedStyles {
		s.Fail(errMalformed)
	}
}

// cellStyle returns a style with what it inherits.
func (o odsStyles) cellStyle(name string) style {
	if known, ok := o.resolved[name]; ok {
		return known
	}
	found, exists := o.named[name]
	if !exists {
		return style{}
	}
	for range 20 { // styles may name each other in a ring
		parent := o.named[found.parent]
		found = odsStyle{parent: parent.parent, number: cmp.Or(found.number, parent.number), strike: cmp.Or(found.strike, parent.strike)}
	}
	resolved := style{struck: found.strike == struck}
	if format := o.numbers[found.number]; format.isShortDate {
		resolved.builtIn = dateFormat
	} else if code := o.fullCode(format); len(code) <= maxFormatCode {
		resolved.code = code
	}
	o.resolved[name] = resolved
	return resolved
}

// fullCode puts the cases in front. Those for positive, negative and zero need no condition in Excel.
func (o odsStyles) fullCode(format numberStyle) string {
	var sections []string
	for _, c := range format.cases {
		code := o.numbers[c.style].code
		if !slices.Contains([]string{">=0", ">0", "<0", "=0"}, c.condition) {
			code = "[" + c.condition + "]" + code
		}
		sections = append(sections, code)
	}
	return strings.Join(append(sections, format.code), ";")
}

// readNumberStyle translates the elements of OpenDocument 1.3 part 3, 16.29.
func (o odsStyles) readNumberStyle(s *xmlscan.Scanner, t xmlscan.Tag) {
	var format numberStyle
	elapsed := t.Get("truncate-on-overflow") == "false"
	plainDate := t.Is("date-style") && t.Flag("automatic-order")
	dateParts := 0
	for part := range s.Children {
		code := formatPart(s, part, t.Is("percentage-style"))
		switch part.Name {
		case "map":
			if len(format.cases) < 3 {
				condition := strings.TrimPrefix(part.Get("condition"), "value()")
				format.cases = append(format.cases, numberCase{condition, part.Get("apply-style-name")})
			}
		case "hours", "minutes", "seconds":
			if elapsed {
				code = "[" + code + "]"
			}
			elapsed = false
			plainDate = false
		case "year", "month", "day":
			dateParts++
			plainDate = plainDate && !part.Flag("textual")
		case "era", "day-of-week":
			plainDate = false
		}
		if len(format.code) <= maxFormatCode {
			format.code += code
		}
	}
	format.isShortDate = plainDate && dateParts == 3
	o.numbers[t.Get("name")] = format
	if len(o.numbers) > maxNamedStyles {
		s.Fail(errMalformed)
	}
}

func formatPart(s *xmlscan.Scanner, t xmlscan.Tag, percent bool) string {
	sized := func(short, long string) string {
		if t.Get("style") == "long" {
			return long
		}
		return short
	}
	switch t.Name {
	case "number":
		return digitsCode(s, t)
	case "scientific-number":
		return "0" + decimals(t) + "E+00"
	case "fraction":
		return "# ?/?"
	case "text", "currency-symbol":
		if percent {
			return strings.ReplaceAll(strings.ReplaceAll(quoted(s.Text()), "%", `"%"`), `""`, "")
		}
		return quoted(s.Text())
	case "text-content":
		return "@"
	case "era":
		return "[$-411]" + sized("g", "ggg")
	case "year":
		if t.Get("calendar") == "gengou" {
			return sized("e", "ee")
		}
		return sized("yy", "yyyy")
	case "month":
		if t.Flag("textual") {
			return sized("mmm", "mmmm")
		}
		return sized("m", "mm")
	case "day":
		return sized("d", "dd")
	case "day-of-week":
		return sized("ddd", "dddd")
	case "hours":
		return sized("h", "hh")
	case "minutes":
		return sized("m", "mm")
	case "seconds":
		return sized("s", "ss")
	case "am-pm":
		return "AM/PM"
	}
	return ""
}

func quoted(text string) string {
	if text == "" || text == ":" {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, "") + `"`
}

// digitsCode includes the text among the digits, such as the hyphen of a postal code.
func digitsCode(s *xmlscan.Scanner, t xmlscan.Tag) string {
	digits := min(t.Int("min-integer-digits", 1), 30)
	if t.Get("decimal-places") == "" && digits <= 1 && !t.Flag("grouping") {
		return "General"
	}
	places := strings.Split(cmp.Or(strings.Repeat("0", digits), "#"), "")
	for embedded := range s.Children {
		if at := len(places) - 1 - embedded.Int("position", 0); at >= 0 && len(places[at]) < maxFormatCode {
			places[at] += quoted(s.Text())
		}
	}
	code := strings.Join(places, "")
	if t.Flag("grouping") {
		code = "#," + strings.Repeat("#", max(0, 3-len(places))) + code
	}
	return code + decimals(t)
}

func decimals(t xmlscan.Tag) string {
	most := min(t.Int("decimal-places", 0), 30)
	least := min(t.Int("min-decimal-places", most), most)
	if most == 0 {
		return ""
	}
	return "." + strings.Repeat("0", least) + strings.Repeat("#", most-least)
}
