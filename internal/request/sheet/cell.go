package sheet

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/clip"
)

type kind uint8

const (
	typed         kind = iota // text, to be read as a parameter is
	stored                    // a workbook's number or date
	failed                    // an error such as #N/A
	uncalculated              // a formula with no saved result
	merged                    // covered by a merged cell whose value cannot be shared
	danglingDitto             // a ditto mark with no value above it
)

type cell struct {
	column        int
	text          string
	format        *format // of a stored number
	kind          kind
	struck        bool
	calculated    bool // it has a formula
	sharesFormula bool // that formula is written out in another cell
	sums          bool // its formula totals the cells above
	covered       bool // it lies under a merged cell, and has no value of its own
}

func (c cell) empty() bool { return c.kind == typed && c.text == "" }

// tidy trims a cell's text, and makes text with nothing to see empty.
func tidy(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) }) {
		return ""
	}
	return strings.TrimSpace(text)
}

// value returns the cell in the one form of f's type. The error is a catalog.Text.
func (c cell) value(f value.Field, loc value.Locale) (string, error) {
	switch {
	case c.empty():
		return f.Absent(loc)
	case c.struck:
		return "", f.Problem(catalog.CellStruck)
	case c.kind == danglingDitto:
		return "", f.Problem(catalog.CellDitto.With(c.text))
	case c.kind == failed, isError(c.text):
		return "", f.Problem(catalog.CellError.With(clip.Prefix(c.text, 20)))
	case c.kind == uncalculated:
		return "", f.Problem(catalog.CellNoResult)
	case c.kind == merged:
		return "", f.Problem(catalog.CellMerged)
	case c.kind == stored:
		return c.storedValue(f, loc)
	case meansNone(c.text, f):
		return f.Absent(loc)
	case f.Type != value.Number && isRounded(c.text):
		return "", f.Problem(catalog.CellRounded.With(c.text))
	}
	return f.Parse(c.text, loc)
}

// isRounded knows what Excel makes of a code of twelve digits or more when it saves a CSV: 1.23457E+11.
func isRounded(text string) bool {
	mantissa, exponent, _ := strings.Cut(text, "E+")
	power, err := strconv.Atoi(exponent)
	return err == nil && power >= 11 && len(mantissa) <= len("1.23457") && mantissa != "" && strings.Trim(mantissa, "0123456789.,") == ""
}

// isError knows the errors that are left behind as text by saving as CSV, or by pasting values.
func isError(text string) bool {
	switch text {
	case "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#NV", "#WERT!", "#BEZUG!":
		return true
	}
	return false
}

// storedValue needs no locale to read the number: the workbook holds it in one form, whatever it shows.
func (c cell) storedValue(f value.Field, loc value.Locale) (string, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(c.text), 64)
	switch {
	case err != nil, math.IsNaN(n), math.IsInf(n, 0):
		return "", f.Problem(catalog.CellError.With("#NUM!"))
	case math.Abs(n) >= 1e15 && f.Type != value.Number:
		return "", f.Problem(catalog.CellLostDigits)
	case f.Type == value.Date && c.format.date:
		if day, ok := c.format.day(n); ok {
			return f.Accept(day.Format(time.DateOnly), loc)
		}
	case !f.IsNumeric():
		return cell{text: tidy(c.format.show(n))}.value(f, loc)
	case c.format.date, c.format.percent && f.Type == value.Integer:
	case f.Type == value.Integer:
		return f.Parse(loc.Spell(value.Field{Type: value.Number}, digits(n)), loc)
	default:
		return f.Accept(digits(n), loc)
	}
	return "", f.Problem(catalog.CellWrongFormat.With(c.format.show(n), f.Hint()))
}

// digits rounds to the 15 digits that a spreadsheet shows, so that 0.1 + 0.2 is 0.3.
func digits(n float64) string {
	if n == 0 {
		return "0"
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'e', 14, 64), 64)
	if math.IsInf(rounded, 0) {
		rounded = n
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
