package convert

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mailrun/mailrun/internal/text/lazy"
	"github.com/mailrun/mailrun/internal/text/markup"
)

// A page is the reading of an HTML file. Its tables go into one tab, each under the last, as in Excel.
// End tags may be left out, so a cell also ends where the next cell, row or table begins.
type page struct {
	*book
	row, column int
	rowOpen     bool
	rowStruck   bool
	covered     []int // by column, the last row that a cell from above reaches

	cell          *runBuilder // nil between cells
	span          area
	strikers      []atom.Atom // the open elements that strike out their text
	space         bool        // white space is waiting to be written
	inStyle       bool
	struckClasses map[string]bool // those that the style sheet strikes out
	hiddenClasses map[string]bool // and those that it hides
	unseen        bool            // inside a script, a style or a title
}

func readHTML(b *book, text string) {
	b.addTab(onlyTab, false)
	p := page{book: b, struckClasses: map[string]bool{}, hiddenClasses: map[string]bool{}}
	tokens := html.NewTokenizer(strings.NewReader(text))
	for !b.failed() && tokens.Next() != html.ErrorToken {
		switch t := tokens.Token(); t.Type {
		case html.StartTagToken, html.SelfClosingTagToken:
			p.open(t)
		case html.EndTagToken:
			p.close(t.DataAtom)
		case html.TextToken:
			p.readStyles(t.Data)
			p.write(t.Data)
		}
	}
	if p.cell != nil || p.rowOpen {
		b.fail(errMalformed) // the file was cut short
	}
}

func (p *page) open(t html.Token) {
	p.inStyle = t.DataAtom == atom.Style
	switch t.DataAtom {
	case atom.Table:
		p.endRow()
	case atom.Tr:
		p.startRow()
		p.rowStruck = p.isStruck(t)
		if p.isHidden(t) {
			p.hideRows(p.row, p.row)
		}
	case atom.Td, atom.Th:
		p.startCell(t)
	case atom.Br, atom.P, atom.Div, atom.Li:
		if p.cell != nil && p.cell.size > 0 {
			p.cell.write("\n", p.cell.strike)
			p.space = false
		}
	case atom.Script, atom.Style, atom.Title, atom.Rt, atom.Rp:
		p.unseen = true
	}
	isStriking := t.DataAtom == atom.S || t.DataAtom == atom.Del || t.DataAtom == atom.Strike || p.isStruck(t)
	if isStriking && p.cell != nil {
		p.strikers = append(p.strikers, t.DataAtom)
	}
}

func (p *page) close(element atom.Atom) {
	p.inStyle = false
	if last := len(p.strikers) - 1; last >= 0 && p.strikers[last] == element {
		p.strikers = p.strikers[:last]
	}
	switch element {
	case atom.Table:
		p.endRow()
		p.covered = nil
	case atom.Tr:
		p.endRow()
	case atom.Td, atom.Th:
		p.endCell()
	case atom.Script, atom.Style, atom.Title, atom.Rt, atom.Rp, atom.Ruby:
		p.unseen = false
	}
}

func (p *page) startRow() {
	p.endRow()
	p.rowOpen = true
	p.row++
	p.column = 0
}

func (p *page) endRow() {
	p.endCell()
	p.rowOpen = false
	p.rowStruck = false
}

func (p *page) startCell(t html.Token) {
	p.endCell()
	if !p.rowOpen {
		p.startRow()
	}
	p.column++
	for p.column < len(p.covered) && p.covered[p.column] >= p.row {
		p.column++
	}
	p.span = area{p.column, p.row, p.column + spanOf(t, "colspan") - 1, p.row + spanOf(t, "rowspan") - 1}
	if p.span.right > maxColumns {
		p.fail(errMalformed)
		return
	}
	if p.span.bottom > p.row {
		p.cover()
	}
	p.column = p.span.right
	p.cell = &runBuilder{}
	p.space = false
	p.unseen = false
}

// cover keeps the cells of later rows out of the span.
func (p *page) cover() {
	p.covered = append(p.covered, make([]int, max(0, p.span.right+1-len(p.covered)))...)
	for column := p.span.left; column <= p.span.right; column++ {
		p.covered[column] = p.span.bottom
	}
}

func (p *page) endCell() {
	if p.cell == nil {
		return
	}
	p.add(p.span.top, p.span.left, p.text(p.cell.runs()...))
	p.merge(p.span)
	p.cell = nil
	p.strikers = p.strikers[:0]
}

// write shows white space as a browser does: once, and only between words.
func (p *page) write(text string) {
	if p.cell == nil || p.unseen {
		return
	}
	current := asTheCell
	if p.rowStruck || len(p.strikers) > 0 {
		current = struck
	}
	for text != "" {
		at := strings.IndexAny(text, " \t\r\n\f")
		if at == 0 {
			p.space = p.cell.size > 0 && !strings.HasSuffix(p.cell.current.String(), "\n")
			text = text[1:]
			continue
		}
		if at < 0 {
			at = len(text)
		}
		if p.space {
			p.cell.write(" ", current)
		}
		p.cell.write(strings.ReplaceAll(text[:at], "\u00a0", " "), current)
		p.space = false
		text = text[at:]
	}
}

// lastClass finds the class that a selector such as "table td.void" ends in.
var lastClass = lazy.Regexp(`\.([\w-]+)$`)

// readStyles notes the classes that hide or strike out, which is how Excel saves a struck-out cell in a page.
func (p *page) readStyles(text string) {
	if !p.inStyle {
		return
	}
	for selector, css := range markup.Rules(text) {
		if found := lastClass().FindStringSubmatch(selector); found != nil {
			class := found[1]
			p.struckClasses[class] = p.struckClasses[class] || strikes(css)
			p.hiddenClasses[class] = p.hiddenClasses[class] || css.Hides()
		}
	}
}

// strikes also knows Office's own property.
func strikes(css markup.Style) bool {
	return css.Strikes() || cmp.Or(css["text-line-through"], "none") != "none"
}

func (p *page) isStruck(t html.Token) bool {
	return strikes(markup.StyleOf(t)) || markup.HasClassIn(t, p.struckClasses)
}

func (p *page) isHidden(t html.Token) bool {
	return markup.StyleOf(t).Hides() || markup.HasClassIn(t, p.hiddenClasses) || markup.HasHidden(t)
}

// spanOf keeps to a browser's limit on columns, and uses it for rows too.
func spanOf(t html.Token, name string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(markup.Attribute(t, name))) // what is not a number counts as 1
	return min(max(n, 1), 1000)
}
