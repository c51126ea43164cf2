package sheet

import (
	"math"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
)

// formats are a workbook's number formats and cell styles.
type formats struct {
	date1904 bool
	codes    map[int]string // the workbook's own, by id
	styles   []style
	culture  excelize.CultureName
	known    map[int]*format
	// A length of time is counted from no epoch, so it has a display of its own.
	display, lengths display
}

// A format is how a stored number is shown.
type format struct {
	*formats
	id            int
	date, percent bool      // a time counts as a date
	elapsed       bool      // a length of time, such as 36:00
	sections      []section // none if excelize has the format built in
}

const (
	shortDate         = 14
	firstCustomFormat = 164
	maxFormatCode     = 1024 // Excel allows 255 characters
)

// A style is what a cell's look says about its meaning.
type style struct {
	format int
	struck bool
}

type font struct {
	struck  bool
	charset int // Windows's number for its script
}

func readFont(s *xmlscan.Scanner) (f font) {
	for t := range s.Children {
		switch t.Name {
		case "strike":
			f.struck = t.Get("val") == "" || t.Flag("val")
		case "charset":
			f.charset = t.Int("val", 0)
		}
	}
	return f
}

func (f *formats) read(s *xmlscan.Scanner) {
	f.codes = map[int]string{}
	var fonts []font
	for list := range s.Top {
		for t := range s.Children {
			id := t.Int("numFmtId", 0)
			switch list.Name {
			case "numFmts":
				f.codes[id] = strings.Clone(t.Get("formatCode"))
			case "fonts":
				fonts = append(fonts, readFont(s))
			case "cellXfs":
				font := t.Int("fontId", 0)
				f.styles = append(f.styles, style{format: id, struck: font < len(fonts) && fonts[font].struck})
			}
			if len(f.codes) > maxFormats || max(len(f.styles), len(fonts)) > maxStyles || len(f.codes[id]) > maxFormatCode {
				s.Fail(errMalformed)
			}
		}
	}
	f.culture = cultureOf(fonts)
}

// cultureOf tells from its fonts which East Asian edition of Excel made a workbook. Each has its own built-in dates.
func cultureOf(fonts []font) excelize.CultureName {
	cultures := map[int]excelize.CultureName{
		128: excelize.CultureNameJaJP, 129: excelize.CultureNameKoKR, 134: excelize.CultureNameZhCN, 136: excelize.CultureNameZhTW,
	}
	for _, f := range fonts {
		if culture, ok := cultures[f.charset]; ok {
			return culture
		}
	}
	return excelize.CultureNameUnknown
}

func (f *formats) style(index int) style {
	if index >= len(f.styles) {
		return style{}
	}
	return f.styles[index]
}

// of returns the format with this id.
func (f *formats) of(id int) *format {
	if f.codes[id] == "" && id >= firstCustomFormat {
		id = 0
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
	described := &format{formats: f, id: id, sections: sections(code)}
	parser := nfp.NumberFormatParser()
	for _, section := range parser.Parse(code) {
		for _, token := range section.Items {
			described.date = described.date || token.TType == nfp.TokenTypeDateTimes || token.TType == nfp.TokenTypeElapsedDateTimes
			described.elapsed = described.elapsed || token.TType == nfp.TokenTypeElapsedDateTimes
			described.percent = described.percent || token.TType == nfp.TokenTypePercent
		}
	}
	return described
}

// builtIn knows the ids of ECMA-376 part 1, 18.8.30. Those from 27 to 36 and from 50 to 58 are East Asian dates.
func (f *formats) builtIn(id int) *format {
	within := func(low, high int) bool { return low <= id && id <= high }
	eraInJapan := within(27, 29) || id == 36 || within(50, 51) || id == 54 || within(57, 58)
	if eraInJapan && f.culture == excelize.CultureNameUnknown {
		id = shortDate
	}
	return &format{
		formats: f, id: id,
		sections: sections(map[int]string{0: "General", 5: "#,##0", 6: "#,##0", 7: "#,##0.00", 8: "#,##0.00", 20: "h:mm", 21: "h:mm:ss", 49: "@"}[id]),
		date:     within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58) || within(71, 81),
		elapsed:  id == 46,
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
