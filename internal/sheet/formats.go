package sheet

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// formats are a workbook's number formats.
type formats struct {
	date1904 bool
	codes    map[int]string // the workbook's own, by id
	styles   []int          // each style's format id
	known    map[int]*format
	// scratch has one cell, in which excelize shows a number: it has no other way to apply a format.
	scratch *excelize.File
}

// A format is how a stored number is shown.
type format struct {
	*formats
	id            int
	code          string // "" for one that is built in
	date, percent bool   // a time counts as a date
	style         int    // in scratch; 0 until needed
}

const (
	scratchSheet, scratchCell = "Sheet1", "A1"
	firstCustomFormat         = 164
	maxFormatCode             = 1024 // Excel allows 255 characters
)

func (f *formats) read(s *scanner) {
	f.codes = map[int]string{}
	for list := range s.top {
		for t := range s.children {
			id, _ := strconv.Atoi(t.get("numFmtId"))
			if list.is("numFmts") {
				f.codes[id] = t.get("formatCode")
			} else if list.is("cellXfs") {
				f.styles = append(f.styles, id)
			}
			if len(f.codes) > maxFormats || len(f.styles) > maxStyles || len(f.codes[id]) > maxFormatCode {
				s.fail(errMalformed)
			}
		}
	}
}

// of returns the format of the style that a cell names.
func (f *formats) of(style string) *format {
	id := 0
	if i, _ := strconv.Atoi("0" + style); i < len(f.styles) {
		id = f.styles[i]
	}
	if f.known == nil {
		f.known = map[int]*format{}
	}
	if f.known[id] == nil {
		f.known[id] = f.describe(id)
	}
	return f.known[id]
}

func (f *formats) describe(id int) *format {
	code := f.codes[id]
	if code == "" {
		return f.builtIn(id)
	}
	described, parser := &format{formats: f, id: id, code: code}, nfp.NumberFormatParser()
	for _, section := range parser.Parse(code) {
		for _, token := range section.Items {
			described.date = described.date || token.TType == nfp.TokenTypeDateTimes || token.TType == nfp.TokenTypeElapsedDateTimes
			described.percent = described.percent || token.TType == nfp.TokenTypePercent
		}
	}
	return described
}

// builtIn knows the ids of ECMA-376 part 1, 18.8.30. Those from 27 to 36 and from 50 to 58 are East Asian dates.
func (f *formats) builtIn(id int) *format {
	within := func(low, high int) bool { return low <= id && id <= high }
	if id < 0 || id >= firstCustomFormat {
		id = 0
	}
	return &format{
		formats: f, id: id,
		code:    map[int]string{5: "#,##0", 6: "#,##0", 7: "#,##0.00", 8: "#,##0.00", 20: "h:mm", 21: "h:mm:ss"}[id],
		date:    within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58) || within(71, 81),
		percent: within(9, 10),
	}
}

// day returns the date of a serial number. It refuses the first days of each epoch, which are a bare time or a
// small number in the wrong format, and which programs count differently (1900 was no leap year).
func (f *format) day(serial float64) (time.Time, bool) {
	const lastDay = 2958465 // 9999-12-31
	if serial < 61 || serial > lastDay {
		return time.Time{}, false
	}
	day, err := excelize.ExcelDateToTime(math.Floor(serial+0.5/86400), f.date1904)
	return day, err == nil && day.Year() <= 9999
}

// show returns n as its cell shows it, but with every digit where Excel would shorten it to 4.9E+12.
func (f *format) show(n float64) string {
	if f.code == "" && (f.id == 0 || f.id == 49) || f.code == "@" || strings.EqualFold(f.code, "general") {
		return digits(n)
	}
	shown, err := f.apply(n)
	if err != nil {
		return digits(n)
	}
	return shown
}

func (f *format) apply(n float64) (string, error) {
	if err := f.prepare(); err != nil {
		return "", err
	}
	if err := f.scratch.SetCellDefault(scratchSheet, scratchCell, digits(n)); err != nil {
		return "", err
	}
	if err := f.scratch.SetCellStyle(scratchSheet, scratchCell, scratchCell, f.style); err != nil {
		return "", err
	}
	return f.scratch.GetCellValue(scratchSheet, scratchCell)
}

func (f *format) prepare() (err error) {
	if f.scratch == nil {
		// The short date follows the reader's computer, not the file, so it gets the one form of dates.
		f.scratch = excelize.NewFile(excelize.Options{CultureInfo: excelize.CultureNameJaJP, ShortDatePattern: "yyyy-mm-dd"})
		err = f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.date1904})
	}
	if err == nil && f.style == 0 {
		style := &excelize.Style{NumFmt: f.id}
		if f.code != "" {
			style = &excelize.Style{CustomNumFmt: &f.code}
		}
		f.style, err = f.scratch.NewStyle(style)
	}
	return err
}
