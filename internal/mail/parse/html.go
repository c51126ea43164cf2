package parse

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/charset"
)

// page lays HTML out as the lines that a reader would see. It works from tokens, since html.Parse can build a
// tree hundreds of times the size of its input.
type page struct {
	lines         []line
	current       strings.Builder // the line being written
	spaceDue      bool
	signed        bool      // all of the current line is inside a signature
	open          []element // open[0] stands for the document
	hiddenClasses map[string]bool
	inHistory     bool // the rest of the page is an earlier mail
}

// element is an open tag.
type element struct {
	name string
	look
	firstLine int
	cells     []cell // of a table row
	span      span   // of a table cell
	covered   []int  // of a table: for each column, how many more rows a cell above reaches into
	gmail     gmailQuote
}

// gmailQuote tells the two uses of Gmail's <div class="gmail_quote"> apart. A reply has a <blockquote> in it,
// around which the sender may write. A forward has none.
type gmailQuote uint8

const (
	notGmail gmailQuote = iota
	gmailForward
	gmailReply
)

func htmlLines(source string) ([]line, error) {
	p := page{open: []element{{}}, hiddenClasses: map[string]bool{}}
	tokens := html.NewTokenizer(strings.NewReader(source))
	for tokens.Next() != html.ErrorToken { // on a string, the only error is its end
		switch token := tokens.Token(); token.Type {
		case html.TextToken:
			p.write(token.Data)
		case html.StartTagToken:
			p.start(token)
		case html.SelfClosingTagToken:
			tokens.NextIsNotRawText()
			if p.start(token); !isVoid(token.Data) {
				p.end(token.Data)
			}
		case html.EndTagToken:
			p.end(token.Data)
		}
		if len(p.open)-1 > maxHTMLNesting {
			return nil, catalog.MailHTMLTooDeep.With(maxHTMLNesting)
		}
		if len(p.lines) > maxLines {
			return nil, catalog.MailTextTooLarge.With(maxTextBytes>>20, maxLines)
		}
	}
	p.closeFrom(1)
	p.endLine()
	rescueFromSignature(p.lines)
	if slices.ContainsFunc(p.lines, func(l line) bool { return !charset.Clean(l.words()) }) { // from the likes of &#1;
		return p.lines, catalog.MailUndecodable.With(catalog.TheMailText)
	}
	return p.lines, nil
}

func (p *page) top() *element { return &p.open[len(p.open)-1] }

func (p *page) start(tag html.Token) {
	p.closeImplied(tag.Data)
	e := element{name: tag.Data, look: p.lookOf(tag)}
	if isBlock(e.name) && !e.hidden {
		p.endLine()
	}
	e.firstLine = len(p.lines)
	p.inHistory = p.inHistory || startsOutlookHistory(tag)
	switch {
	case e.name == "img":
		p.addPicture(tag, e.look)
	case e.hidden:
	case e.name == "td" || e.name == "th":
		e.span = spanOf(tag)
	case e.name == "br":
		p.breakLine()
	case e.name == "hr":
		p.lines = append(p.lines, line{kind: rule})
	case e.name == "div" && hasClass(tag, "gmail_quote"):
		e.gmail = gmailForward
	case e.name == "blockquote" && p.top().gmail == gmailForward:
		p.top().gmail = gmailReply
	}
	if !isVoid(e.name) {
		p.open = append(p.open, e)
	}
}

// closeImplied closes the elements whose end tag may be left out (HTML 13.1.2.4).
func (p *page) closeImplied(starting string) {
	switch starting {
	case "td", "th":
		p.closeNearest([]string{"td", "th"}, "tr", "table")
	case "tr":
		p.closeNearest([]string{"tr"}, "table")
	case "li":
		p.closeNearest([]string{"li"}, "ul", "ol", "table")
	case "dt", "dd":
		p.closeNearest([]string{"dt", "dd"}, "dl", "table")
	}
	if isBlock(starting) {
		p.closeNearest([]string{"p"}, "table")
	}
}

func (p *page) end(name string) {
	switch name {
	case "br": // browsers take </br> for <br>
		p.start(html.Token{Data: name})
	case "table":
		p.closeNearest([]string{name})
	default:
		p.closeNearest([]string{name}, "table")
	}
}

// closeNearest closes the innermost element with one of names, unless one of barriers is nearer.
func (p *page) closeNearest(names []string, barriers ...string) {
	const reach = 50 // bounds the work for each tag
	for i := len(p.open) - 1; i > max(len(p.open)-reach, 0) && !slices.Contains(barriers, p.open[i].name); i-- {
		if !slices.Contains(names, p.open[i].name) {
			continue
		}
		// A misplaced </font> must not end the quotation that was opened inside it.
		if isBlock(p.open[i].name) || !slices.ContainsFunc(p.open[i:], func(e element) bool { return isBlock(e.name) }) {
			p.closeFrom(i)
		} else {
			p.open = slices.Delete(p.open, i, i+1)
		}
		return
	}
}

func (p *page) closeFrom(depth int) {
	for len(p.open) > depth {
		e := *p.top()
		if isBlock(e.name) && !e.hidden {
			p.endLine()
		}
		p.open = p.open[:len(p.open)-1]
		switch {
		case e.name == "td" || e.name == "th":
			p.top().cells = append(p.top().cells, cell{e.firstLine, len(p.lines), e.name == "th", e.span})
		case e.name == "tr":
			p.joinRow(e)
		case e.gmail == gmailForward:
			quoteAll(p.lines[e.firstLine:])
		}
	}
}

func quoteAll(lines []line) {
	for i := range lines {
		switch lines[i].kind {
		case written, signature:
			lines[i].kind = quoted
		case picture:
			lines[i].kind = foreignPicture
		}
	}
}
