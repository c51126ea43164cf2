package sheet

import (
	"math"
	"strconv"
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
	display  display
}

// A format is how a stored number is shown.
type format struct {
	*formats
	id            int
	date, percent bool      // a time counts as a date
	sections      []section // none if excelize has the format built in
}

const (
	firstCustomFormat = 164
	maxFormatCode     = 1024 // Excel allows 255 characters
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
	described, parser := &format{formats: f, id: id, sections: sections(code)}, nfp.NumberFormatParser()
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
		sections: sections(map[int]string{0: "General", 5: "#,##0", 6: "#,##0", 7: "#,##0.00", 8: "#,##0.00", 20: "h:mm", 21: "h:mm:ss", 49: "@"}[id]),
		date:     within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58) || within(71, 81),
		percent:  within(9, 10),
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
