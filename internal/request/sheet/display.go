package sheet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// A section is a format code and the numbers that it is for. excelize gets conditions wrong, and Japanese Excel's
// postal code has them, so the section is picked here.
type section struct {
	code     string
	operator string // "" takes every number
	bound    float64
}

var (
	sectionForm   = lazy.Regexp(`(?:"[^"]*"|[\\_*].|[^;])+`)
	conditionForm = lazy.Regexp(`\[([<>=]{1,2})(-?[\d.]+)\]`)
	generalForm   = lazy.Regexp(`(?i)^((?:"[^"]*"|\\.)*)general((?:"[^"]*"|\\.)*)$`)
)

func sections(code string) (all []section) {
	if code == "" {
		return nil
	}
	if strings.Contains(code, "aaa") && !strings.Contains(code, "[$") {
		code = "[$-411]" + code // the weekday in Japanese, where this code is used
	}
	if !conditionForm().MatchString(code) {
		return []section{{code: code}}
	}
	for _, code := range sectionForm().FindAllString(code, 3) {
		s := section{code: conditionForm().ReplaceAllString(code, "")}
		if m := conditionForm().FindStringSubmatch(code); m != nil {
			s.operator = m[1]
			s.bound, _ = strconv.ParseFloat(m[2], 64)
		}
		all = append(all, s)
	}
	return all
}

func (s section) takes(n float64) bool {
	has := func(sign string) bool { return strings.Contains(s.operator, sign) }
	return s.operator == "" || has("<") && n < s.bound || has("=") && n == s.bound || has(">") && n > s.bound
}

// show returns n as its cell shows it, but with every digit where Excel would shorten it to 4.9E+12.
func (f *format) show(n float64) string {
	key := styleKey{id: f.id}
	if i := slices.IndexFunc(f.sections, func(s section) bool { return s.takes(n) }); i >= 0 {
		key = styleKey{code: f.sections[i].code}
	}
	if m := generalForm().FindStringSubmatch(key.code); m != nil {
		return literal(m[1]) + digits(n) + literal(m[2])
	}
	if key.code == "@" {
		return digits(n)
	}
	d := &f.display
	if f.elapsed {
		d = &f.lengths
	}
	d.culture = cmp.Or(f.culture, excelize.CultureNameJaJP)
	shown, err := d.show(digits(n), key, f.date1904 && !f.elapsed)
	if err != nil {
		return digits(n)
	}
	return shown
}

func literal(code string) string {
	return strings.ReplaceAll(strings.ReplaceAll(code, `"`, ""), `\`, "")
}

// A display is a workbook of one cell, in which excelize shows a number: it has no other way to apply a format.
type display struct {
	culture excelize.CultureName
	file    *excelize.File
	styles  map[styleKey]int
}

// A styleKey is a built-in format's id, or a code.
type styleKey struct {
	id   int
	code string
}

func (d *display) show(number string, key styleKey, date1904 bool) (string, error) {
	const sheet, cell = "Sheet1", "A1"
	style, err := d.style(key, date1904)
	if err == nil {
		err = d.file.SetCellDefault(sheet, cell, number)
	}
	if err == nil {
		err = d.file.SetCellStyle(sheet, cell, cell, style)
	}
	if err != nil {
		return "", err
	}
	return d.file.GetCellValue(sheet, cell)
}

func (d *display) style(key styleKey, date1904 bool) (id int, err error) {
	if d.file == nil {
		// The short date follows the reader's computer, not the file, so it gets the one form of dates.
		d.file = excelize.NewFile(excelize.Options{CultureInfo: d.culture, ShortDatePattern: "yyyy-mm-dd"})
		d.styles = map[styleKey]int{}
		err = d.file.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904})
	}
	if id, known := d.styles[key]; known || err != nil {
		return id, err
	}
	style := &excelize.Style{NumFmt: key.id}
	if key.code != "" {
		style.CustomNumFmt = &key.code
	}
	d.styles[key], err = d.file.NewStyle(style)
	return d.styles[key], err
}
