package layout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// maxCells is the most cells in a row that is read as one.
const maxCells = 100

// row is a line of a table.
type row struct {
	at     int
	cells  []string
	labels map[int]label // by column
}

func (w row) cell(column int) string {
	if column >= len(w.cells) {
		return ""
	}
	return w.cells[column]
}

// A splitter cuts a line into cells. It gives fewer than two for a line that is no row.
type splitter func(line string) []string

func byTabs(line string) []string { return strings.SplitN(line, "\t", maxCells) }

const barMarks = "|│┃｜"

var bars = strings.NewReplacer("│", "|", "┃", "|", "｜", "|")

func byBars(line string) []string {
	line = bars.Replace(trim(line))
	return strings.SplitN(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|", maxCells)
}

var wideGap = lazy.Regexp(`[ \x{a0}\x{3000}]{2,}|\x{3000}`)

func byGaps(line string) []string { return wideGap().Split(trim(line), maxCells) }

func by(mark string) splitter {
	return func(line string) []string { return strings.SplitN(trim(line), mark, maxCells) }
}

// splitterFor says what divides the cells of a table that begins at a line, or nil if none does. Spaces and commas
// are in prose too, so they count only between names of fields.
func (r *reader) splitterFor(at int) splitter {
	line := r.words(at)
	if _, typed, found := r.labelled(line); found && typed != "" && !r.isEmptyLabels(typed) {
		if first, _, _ := strings.Cut(line, "\t"); !strings.HasSuffix(trim(first), ":") && !strings.HasSuffix(trim(first), "：") ||
			strings.Count(line, "\t") < 2 || strings.Contains(line, "\t\t") {
			return nil
		}
	}
	switch {
	case strings.Contains(strings.TrimLeft(r.lines[at], " \t"), "\t"):
		return byTabs
	case strings.ContainsAny(line, barMarks):
		return byBars
	case len(line) > maxLabel:
		return nil
	case (strings.Contains(line, "  ") || strings.Contains(line, "\u3000")) && len(r.row(at, byGaps).labels) >= 2:
		return byGaps
	}
	if _, _, named := r.cutName(line); named {
		for _, mark := range [...]string{",", ";", "、", " / ", "／", " "} {
			if strings.Contains(line, mark) && r.row(at, by(mark)).isAllNames() {
				return by(mark)
			}
		}
	}
	return nil
}

// isEmptyLabels reports whether what follows a label is only more labels, as in "month:  yen:".
func (r *reader) isEmptyLabels(typed string) bool {
	_, named := r.label(firstWord(typed))
	return named && strings.ContainsRune(":：", lastRune(firstWord(typed))) && strings.ContainsRune(":：", lastRune(typed))
}

func (r *reader) row(at int, split splitter) row {
	w := row{at: at, cells: split(r.lines[at]), labels: map[int]label{}}
	for column, cell := range w.cells {
		w.cells[column] = trim(cell)
		if l, found := r.label(cell); found {
			w.labels[column] = l
		}
	}
	return w
}

// rows returns the rows of the table that begins at a line. A blank line or a ruled one between them is passed over.
func (r *reader) rows(at int, split splitter) (rows []row) {
	for blanks := 0; at < len(r.lines) && blanks < 2; at++ {
		switch line := r.words(at); {
		case line == "":
			blanks++
		case isDivider(line):
		case len(rows) > 0 && r.endsTable(at, split, rows[len(rows)-1], blanks > 0):
			return rows
		default:
			rows = append(rows, r.row(at, split))
			blanks = 0
		}
	}
	return rows
}

func (r *reader) endsTable(at int, split splitter, above row, afterBlank bool) bool {
	cells := split(r.lines[at])
	sameShape := len(cells) == len(above.cells)
	isTabbedRow := sameShape && strings.Contains(r.lines[at], "\t")
	if _, typed, found := r.labelled(r.lines[at]); found && typed != "" && r.splitterFor(at) == nil && !isTabbedRow {
		return true
	}
	if !strings.ContainsAny(r.lines[at], "\t"+barMarks) && (endsSentence(r.words(at)) || isGreeting(r.words(at))) {
		return true
	}
	if len(cells) < 2 { // A row whose other cells are empty has lost its tabs.
		_, named := r.label(cells[0])
		return named || !above.hasHeadingsSideBySide() || afterBlank || r.endsValue(at) || isSentence(r.words(at))
	}
	restOfCell := len(cells) == 2 && trim(cells[0]) == "" && len(above.labels) == 1 && !r.isLabelLine(at)
	return restOfCell && above.onlyLabel().IsFreeText() && above.labels[len(above.cells)-1].Name == "" || afterBlank && !sameShape
}

// isAllNames is false for one field's name in two languages.
func (w row) isAllNames() bool {
	return len(w.labels) == len(w.cells) && w.labels[0].Name != w.labels[1].Name
}

func (w row) onlyLabel() (only label) {
	for _, l := range w.labels {
		only = l
	}
	return only
}

func (w row) hasHeadingsSideBySide() bool {
	for column := range w.labels {
		if _, found := w.labels[column+1]; found {
			return true
		}
	}
	return false
}

// table reads a pasted table, with its names across the top or down the side.
func (r *reader) table(at int) int {
	split := r.splitterFor(at)
	if split == nil {
		return 0
	}
	rows := r.rows(at, split)
	if len(rows) == 0 {
		return 0
	}
	end := rows[len(rows)-1].at + 1
	var header row
	for i := 0; i < len(rows); i++ {
		w := rows[i]
		below := rows[i+1:]
		if i == 0 && len(below) > 0 {
			r.doubtLongerHeadings(w, below[0])
		}
		switch {
		case isFormHeader(w, below):
			header = w
		case len(w.labels) == 0:
			r.rowWithoutName(w)
		case r.headsColumns(w, below, i == 0):
			i += r.across(w, below)
		default:
			end = max(end, r.down(w, header, len(below) == 0))
		}
	}
	return end - at
}

// doubtLongerHeadings asks about a heading that has a field's name among other words, and a value under it.
func (r *reader) doubtLongerHeadings(headings, below row) {
	for column, cell := range headings.cells {
		_, named := headings.labels[column]
		if !named && !slices.ContainsFunc(headings.cells, hasDigit) && len(below.labels) == 0 {
			r.doubtLongerLabel(cell, below.cell(column), headings.at)
		}
	}
}

// rowWithoutName gives the other rules a row in which no cell is just a name. It may be a line that has a tab or a
// bar in it for another reason.
func (r *reader) rowWithoutName(w row) {
	read := false
	for _, cell := range w.cells {
		if l, typed, found := r.labelled(cell); found && typed != "" && !r.inSignature(l.Field, w.at) {
			r.take(l, typed, w.at, "several on a line")
			read = true
		}
	}
	if !read && r.longerLabel(w.at) == 0 {
		r.mention(w.at)
	}
}

var (
	itemHeading  = lazy.Regexp(`^(?:items?|fields?|parameters?|label|key|question|(?:入力|申請|設定)?項目名?)$`)
	valueHeading = lazy.Regexp(`^(?:(?:your |new )?(?:values?|answers?|entry|input)|値|(?:入力|記入|申請|設定)(?:値|欄|内容)?|内容|回答欄?)$`)
	hintHeading  = lazy.Regexp(`how to|hint|help|example|sample|e\.g|format|note|remark|comment|descri|expla|required|type|unit|例|説明|備考|方法|注意|形式|必須|単位|補足|要領`)
	requiredMark = lazy.Regexp(`^(?:[:=*※]|\(?(?:required|optional|必須|任意)\)?)$`)
)

// isFormHeader recognises the "Item, Value, Remarks" above a table that has its names down the side.
func isFormHeader(w row, below []row) bool {
	if len(below) == 0 || slices.ContainsFunc(w.cells, hasDigit) {
		return false
	}
	for column := range below[0].labels {
		_, named := w.labels[column]
		if itemHeading().MatchString(fold.String(w.cell(column))) && (!named || valueHeading().MatchString(fold.String(w.cell(column+1)))) {
			return true
		}
	}
	return len(w.labels) == 0 && slices.ContainsFunc(w.cells[1:], func(cell string) bool { return valueHeading().MatchString(fold.String(cell)) })
}

// headsColumns decides whether a row's values are below it, and not beside its names.
func (r *reader) headsColumns(w row, below []row, first bool) bool {
	if w.hasHeadingsSideBySide() && !slices.ContainsFunc(w.cells, hasDigit) {
		return len(w.cells) > 2 || len(below) == 0 || below[0].labels[0].Name == "" // Otherwise a value happens to be a name.
	}
	if len(below) == 0 || len(below[0].labels) > 0 {
		return false
	}
	for column, l := range w.labels {
		beside := w.cell(column + 1)
		under := below[0].cell(column)
		if r.fits(l.Field, beside) {
			return false
		}
		if first && (r.fits(l.Field, under) || column > 0 && column == len(w.cells)-1 && w.cells[column-1] != "") {
			return !slices.ContainsFunc(w.cells, hasDigit)
		}
	}
	return w.hasHeadingsSideBySide()
}

// across reads the one row of values under a row of headings, and returns how many rows it has dealt with.
func (r *reader) across(headings row, below []row) int {
	if next := slices.IndexFunc(below, row.hasHeadingsSideBySide); next >= 0 {
		below = below[:next]
	}
	var filled []row
	for _, w := range below {
		if isExampleRow(w) {
			r.passOver(r.place(w.at), catalog.IsExample)
		} else {
			filled = append(filled, w)
		}
	}
	for column := range headings.cells {
		l, named := headings.labels[column]
		if !named || !slices.ContainsFunc(filled, func(w row) bool { return w.cell(column) != "" || !r.linesUp(w, headings) }) {
			continue
		}
		switch {
		case len(filled) > 1:
			r.ask(l.Field, catalog.TableHasRows.With(r.place(headings.at).Text, len(filled)))
		case !r.linesUp(filled[0], headings):
			r.ask(l.Field, catalog.TableUnclear.With(r.place(headings.at).Text))
		default:
			r.take(l, filled[0].cell(column), filled[0].at, "table, names across")
		}
	}
	if len(below) == 0 {
		r.doubtHeadings(headings)
	}
	return len(below)
}

// doubtHeadings asks about headings whose values, if there are any, did not come as a row.
func (r *reader) doubtHeadings(headings row) {
	if r.endsValue(r.nextWords(headings.at + 1)) {
		return
	}
	for column := range headings.cells {
		if l, named := headings.labels[column]; named {
			r.doubt(l.Field, headings.at, catalog.TableUnclear.With(r.place(headings.at).Text))
		}
	}
}

// linesUp reports whether each cell is under its heading. Only tabs keep the place of an empty cell, except at the end.
func (r *reader) linesUp(w, headings row) bool {
	for column := 1; column < len(headings.cells) && len(w.cells) < len(headings.cells); column++ {
		if headings.cells[column] == "" && w.cell(column) != "" { // The headings were spaced out with more tabs.
			return false
		}
	}
	return len(w.cells) == len(headings.cells) || len(w.cells) < len(headings.cells) && strings.Contains(r.lines[headings.at], "\t")
}

// exampleMark leaves alone "Sample kit" and "Example Corp", which may be what is asked for.
var exampleMark = lazy.Regexp(`^\(?(?:(?:example|sample)(?: row| \d)?(?:$| ?[:)])|(?:e\.g\.|ex\.|(?:記入|入力)?例)(?:$|[ :)]))`)

func isExampleRow(w row) bool {
	return slices.ContainsFunc(w.cells, func(cell string) bool { return exampleMark().MatchString(fold.String(cell)) })
}

// down reads each name in a row with the value beside it, and returns the index of the first line that it has not dealt
// with. The last value of a table's last row may run on below.
func (r *reader) down(w, header row, last bool) (end int) {
	end = w.at + 1
	for column := 0; column < len(w.cells); column++ {
		l, named := w.labels[column]
		if !named {
			continue
		}
		var beside []int
		for ; column+1 < len(w.cells) && !endsCells(w, header, column+1); column++ {
			beside = append(beside, column+1)
		}
		typed, certain := r.valueAmong(l, w, header, beside)
		switch {
		case r.inSignature(l.Field, w.at) && (r.given[l.Name] || len(w.cells) > 2):
			r.passOver(r.place(w.at), catalog.IsSignature)
		case !certain:
			r.ask(l.Field, catalog.CellsUnclear.With(r.place(w.at).Text))
		case typed != "" && last && column == len(w.cells)-1:
			end = w.at + r.takeWithRest(l, typed, w.at, "table, names down")
		case typed != "":
			r.take(l, typed, w.at, "table, names down")
		}
	}
	return end
}

// endsCells reports whether a cell begins the row's next name and value. In a column of values, a word that happens to
// be a name is a value.
func endsCells(w, header row, column int) bool {
	_, named := w.labels[column]
	_, afterName := w.labels[column-1]
	return named && !afterName && !hintHeading().MatchString(fold.String(header.cell(column)))
}

// valueAmong picks a field's value from the cells beside its name. The others must be known for hints.
func (r *reader) valueAmong(l label, w, header row, columns []int) (typed string, certain bool) {
	var candidates []string
	for i, column := range columns {
		cell, heading := w.cell(column), fold.String(header.cell(column))
		switch {
		case valueHeading().MatchString(heading):
			return cell, true
		case cell == "" || requiredMark().MatchString(fold.String(cell)):
		case len(columns) > 1 && (hintHeading().MatchString(heading) || isHint(cell)):
		case len(candidates) == 0 && i > 0 && w.cell(column-1) == "" && !r.fits(l.Field, cell):
			return "", !l.IsFreeText() // An empty cell, and then most likely a hint.
		default:
			candidates = append(candidates, cell)
		}
	}
	if len(candidates) == 0 {
		return "", true
	}
	if len(candidates) == 1 {
		return candidates[0], true
	}
	if withUnit := candidates[0] + candidates[1]; l.IsNumeric() && !hasDigit(candidates[1]) && (r.fits(l.Field, withUnit) || changesScale(candidates[1])) {
		return withUnit, true
	}
	if withMark := candidates[0] + candidates[1]; l.IsNumeric() && unicode.Is(unicode.Sc, firstRune(withMark)) && !hasDigit(candidates[0]) {
		return withMark, true
	}
	rival := slices.ContainsFunc(candidates[1:], func(cell string) bool { return r.fits(l.Field, cell) })
	return candidates[0], r.fits(l.Field, candidates[0]) && !rival
}

var scaleMark = lazy.Regexp(`[千万億%]|thousand|million|^m$`)

// changesScale reports whether words beside a number make it another number.
func changesScale(words string) bool {
	words = fold.String(words)
	return scaleMark().MatchString(words) || value.ScaleIn(words) != ""
}
