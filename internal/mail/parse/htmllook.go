package parse

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// look is what an element passes on to all that is inside it.
type look struct {
	hidden       bool // not shown, or struck out
	tiny         bool // font-size: 0, which an element inside may undo
	quoted       bool
	signature    bool
	preformatted bool
}

func (p *page) lookOf(tag html.Token) look {
	l := p.top().look
	css := parseStyle(attribute(tag, "style"))
	l.hidden = l.hidden || isHidden(tag, css) || p.hasHiddenClass(tag) && css["display"] == ""
	l.signature = l.signature || isSignature(tag)
	l.quoted = l.quoted || isQuotation(tag, css)
	l.preformatted = l.preformatted || tag.Data == "pre" || strings.HasPrefix(css["white-space"], "pre")
	if size := css["font-size"]; size != "" {
		l.tiny = isZero(size)
	}
	return l
}

func isHidden(tag html.Token, css style) bool {
	switch tag.Data {
	case "style", "script", "title", "template", "xml", "noscript", "iframe", "rt", "rp", "s", "strike", "del":
		return true
	}
	return css.hides() || css["mso-list"] == "ignore" || // Outlook writes a list's bullets out as text
		strings.Contains(css["text-decoration"]+css["text-decoration-line"], "line-through") ||
		slices.ContainsFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
}

// isSignature knows the marks of Gmail, Thunderbird and Outlook. The iPhone's "AppleMailSignature" is not among
// them: it is copied onto the lines that people type above it.
func isSignature(tag html.Token) bool {
	id := attribute(tag, "id")
	return hasClass(tag, "gmail_signature") || hasClass(tag, "gmail_signature_prefix") || hasClass(tag, "moz-signature") ||
		id == "Signature" || id == "ms-outlook-mobile-signature"
}

func isQuotation(tag html.Token, css style) bool {
	if tag.Data != "blockquote" {
		return tag.Data == "div" && (hasClass(tag, "gmail_attr") || hasClass(tag, "yahoo_quoted") || hasClass(tag, "protonmail_quote"))
	}
	// The indent button of Gmail, Apple Mail and Outlook on the web also makes a <blockquote>, without the bar.
	indent := css["border-left"] == "" && (css["border"] == "none" || isZero(css["margin-top"]) && isZero(css["margin-bottom"]))
	return !indent || attribute(tag, "type") == "cite" || hasClass(tag, "gmail_quote")
}

// startsOutlookHistory recognises, in any language, the header above the earlier mail. Outlook puts no
// element around what follows.
func startsOutlookHistory(tag html.Token) bool {
	switch attribute(tag, "id") {
	case "divRplyFwdMsg", "x_divRplyFwdMsg", "mail-editor-reference-message-container", "OLK_SRC_BODY_SECTION":
		return true
	}
	css := strings.ToLower(strings.Join(strings.Fields(attribute(tag, "style")), ""))
	return tag.Data == "div" && strings.Contains(css, "padding:3.0pt0") &&
		containsAny(css, "border-top:solid#e1e1e11.0pt", "border-top:solid#b5c4df1.0pt")
}

func isBlock(name string) bool {
	switch name {
	case "div", "p", "blockquote", "pre", "hr", "center", "address", "h1", "h2", "h3", "h4", "h5", "h6",
		"ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th",
		"section", "article", "header", "footer", "main", "nav", "aside", "figure", "form", "fieldset":
		return true
	}
	return false
}

func isVoid(name string) bool {
	switch name {
	case "br", "hr", "img", "meta", "link", "base", "col", "area", "input", "wbr", "embed", "source", "track", "param":
		return true
	}
	return false
}

func attribute(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasClass(tag html.Token, name string) bool {
	for class := range strings.FieldsSeq(attribute(tag, "class")) {
		if class == name {
			return true
		}
	}
	return false
}

func (p *page) hasHiddenClass(tag html.Token) bool {
	return slices.ContainsFunc(strings.Fields(attribute(tag, "class")), func(class string) bool { return p.hiddenClasses[class] })
}

// style holds CSS declarations, in lower case.
type style map[string]string

func parseStyle(declarations string) style {
	if declarations == "" {
		return nil
	}
	css := style{}
	for declaration := range strings.SplitSeq(strings.ToLower(declarations), ";") {
		name, value, _ := strings.Cut(declaration, ":")
		value, _, _ = strings.Cut(value, "!")
		css[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return css
}

func (css style) hides() bool {
	return css["display"] == "none" || css["visibility"] == "hidden" || css["mso-hide"] == "all" || isZero(css["opacity"]) ||
		css["overflow"] == "hidden" && (isZero(css["max-height"]) || isZero(css["height"]) || isZero(css["width"]))
}

func isZero(length string) bool {
	if length == "" {
		return false
	}
	number, err := strconv.ParseFloat(strings.TrimRight(length, "cemnprtx%"), 64)
	return err == nil && number == 0
}

// noteHiddenClasses finds rules such as ".preheader { display: none }". Those inside @media apply only on
// some screens, and are passed over.
func noteHiddenClasses(sheet string, hidden map[string]bool) {
	depth := 0
	for block := range strings.SplitSeq(strings.ReplaceAll(sheet, "<!--", ""), "}") {
		selectors, declarations, _ := strings.Cut(block, "{")
		depth += strings.Count(block, "{")
		if depth == 1 && parseStyle(declarations).hides() {
			for selector := range strings.SplitSeq(selectors, ",") {
				if tag, class, _ := strings.Cut(strings.TrimSpace(selector), "."); madeOf(class, "-_") && madeOf(tag+"x", "") {
					hidden[class] = true
				}
			}
		}
		depth = max(depth-1, 0)
	}
}
