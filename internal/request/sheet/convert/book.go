package convert

import (
	"context"
	"slices"
	"strconv"
)

// A book is a workbook in memory, which a reader fills in. Rows and columns count from 1. The first error is kept,
// and nothing is added after it, so a reader need only look at failed in its loops.
type book struct {
	tabs     []*tab
	texts    [][]run
	styles   []style
	styleIDs map[style]int32
	date1904 bool
	// fontCharset is Windows's number for the script of the default font. Some built-in dates depend on it.
	fontCharset int

	cells, textBytes int // against the limits
	stopped          func() error
	err              error
}

type tab struct {
	name          string
	hidden        bool
	cells         []cell
	hiddenRows    []area
	hiddenColumns []area
	merges        []area
}

// An area is a rectangle of cells, edges included.
type area struct{ left, top, right, bottom int }

type kind uint8

const (
	blank kind = iota
	numberCell
	textCell
	booleanCell
	errorCell
	uncalculated // a formula with no saved result
)

type cell struct {
	row, column, style int32
	kind               kind
	calculated         bool
	value              float64 // the number, or the index of the text or of the error
	sum                string  // the formula, if it is a plain sum
}

// A run is a stretch of a cell's text.
type run struct {
	text   string
	strike strike
}

type strike uint8

const (
	asTheCell strike = iota
	struck
	notStruck
)

func strikeOf(isStruck bool) strike {
	if isStruck {
		return struck
	}
	return notStruck
}

type style struct {
	builtIn int    // the id of a number format, where there is no code
	code    string // a number format
	struck  bool
}

// Built-in number formats (ECMA-376 part 1, 18.8.30).
const (
	percentFormat  = 10
	dateFormat     = 14
	timeFormat     = 21
	dateTimeFormat = 22
	hoursFormat    = 46
)

var errorNames = [...]string{"#VALUE!", "#NULL!", "#DIV/0!", "#REF!", "#NAME?", "#NUM!", "#N/A"}

func newBook(ctx context.Context) *book {
	return &book{stopped: ctx.Err, styles: []style{{}}, styleIDs: map[style]int32{{}: 0}}
}

func (b *book) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *book) failed() bool {
	b.fail(b.stopped())
	return b.err != nil
}

// addTab starts the tab that later cells go into.
func (b *book) addTab(name string, hidden bool) {
	if len(b.tabs) >= maxTabs {
		b.fail(errMalformed)
	}
	b.tabs = append(b.tabs, &tab{name: name, hidden: hidden})
}

func (b *book) tab() *tab { return b.tabs[len(b.tabs)-1] }

// admit counts one more thing towards the limit, and reports whether it may be added.
func (b *book) admit() bool {
	b.cells++
	if b.cells > MaxCells {
		b.fail(ErrTooManyCells)
	}
	return b.err == nil
}

func (b *book) add(row, column int, c cell) {
	if c.kind == blank || !b.admit() {
		return
	}
	if row < 1 || row > maxRows || column < 1 || column > maxColumns {
		b.fail(errMalformed)
		return
	}
	c.row = int32(row)
	c.column = int32(column)
	b.tab().cells = append(b.tab().cells, c)
}

func (b *book) merge(a area) {
	a.right = min(a.right, maxColumns)
	a.bottom = min(a.bottom, maxRows)
	ordered := a.left <= a.right && a.top <= a.bottom
	if ordered && (a.left < a.right || a.top < a.bottom) && b.admit() {
		b.tab().merges = append(b.tab().merges, a)
	}
}

func (b *book) hideRows(top, bottom int) {
	if b.admit() {
		b.tab().hiddenRows = append(b.tab().hiddenRows, area{top: top, bottom: bottom})
	}
}

func (b *book) hideColumns(left, right int) {
	if left <= min(right, maxColumns) && b.admit() {
		b.tab().hiddenColumns = append(b.tab().hiddenColumns, area{left: left, right: min(right, maxColumns)})
	}
}

// text stores a text once, and returns a cell that may be added any number of times.
func (b *book) text(runs ...run) cell {
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.text == "" })
	if len(runs) == 0 || b.err != nil {
		return cell{}
	}
	for _, r := range runs {
		b.textBytes += len(r.text) + 16
	}
	if b.textBytes > MaxText {
		b.fail(ErrTooMuchText)
	}
	b.texts = append(b.texts, runs)
	return cell{kind: textCell, value: float64(len(b.texts) - 1)}
}

func (b *book) style(s style) int32 {
	id, known := b.styleIDs[s]
	if !known {
		id = int32(len(b.styles))
		b.styles = append(b.styles, s)
		b.styleIDs[s] = id
	}
	return id
}

func number(n float64) cell { return cell{kind: numberCell, value: n} }

// writtenNumber reads a number as XML formats write it.
func writtenNumber(text string) cell {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return namedError("#NUM!")
	}
	return number(n)
}

func boolean(yes bool) cell {
	if yes {
		return cell{kind: booleanCell, value: 1}
	}
	return cell{kind: booleanCell}
}

// namedError gives #VALUE! for an error that Excel does not have.
func namedError(name string) cell {
	return cell{kind: errorCell, value: float64(max(0, slices.Index(errorNames[:], name)))}
}
