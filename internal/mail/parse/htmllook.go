package parse

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/mailrun/mailrun/internal/text/markup"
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
	css := markup.StyleOf(tag)
	l.hidden = l.hidden || isHidden(tag, css) || markup.HasClassIn(tag, p.hiddenClasses) && css["display"] == ""
	l.signature = l.signature || isSignature(tag)
	l.quoted = l.quoted || isQuotation(tag, css)
	l.preformatted = l.preformatted || tag.Data == "pre" || strings.HasPrefix(css["white-space"], "pre")
	if size := css["font-size"]; size != "" {
		l.tiny = markup.IsZero(size)
	}
	return l
}

func isHidden(tag html.Token, css markup.Style) bool {
	switch tag.Data {
	case "style", "script", "title", "template", "xml", "noscript", "iframe", "rt", "rp", "s", "strike", "del":
		return true
	}
	return css.Hides() || css["mso-list"] == "ignore" || // Outlook writes a list's bullets out as text
		css.Strikes() || markup.HasHidden(tag)
}

// isSignature knows the marks of Gmail, Thunderbird and Outlook. The iPhone's "AppleMailSignature" is not among
// them: it is copied onto the lines that people type above it.
func isSignature(tag html.Token) bool {
	id := markup.Attribute(tag, "id")
	return hasClass(tag, "gmail_signature") || hasClass(tag, "gmail_signature_prefix") || hasClass(tag, "moz-signature") ||
		id == "Signature" || id == "ms-outlook-mobile-signature"
}

func isQuotation(tag html.Token, css markup.Style) bool {
	if tag.Data != "blockquote" {
		return tag.Data == "div" && (hasClass(tag, "gmail_attr") || hasClass(tag, "yahoo_quoted") || hasClass(tag, "protonmail_quote"))
	}
	// The indent button of Gmail, Apple Mail and Outlook on the web also makes a <blockquote>, without the bar.
	indent := css["border-left"] == "" && (css["border"] == "none" || markup.IsZero(css["margin-top"]) && markup.IsZero(css["margin-bottom"]))
	return !indent || markup.Attribute(tag, "type") == "cite" || hasClass(tag, "gmail_quote")
}

// startsOutlookHistory recognises, in any language, the header above the earlier mail. Outlook puts no
// element around what follows.
func startsOutlookHistory(tag html.Token) bool {
	switch markup.Attribute(tag, "id") {
	case "divRplyFwdMsg", "x_divRplyFwdMsg", "mail-editor-reference-message-container", "OLK_SRC_BODY_SECTION":
		return true
	}
	css := strings.ToLower(strings.Join(strings.Fields(markup.Attribute(tag, "style")), ""))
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

func hasClass(tag html.Token, name string) bool {
	for class := range strings.FieldsSeq(markup.Attribute(tag, "class")) {
		if class == name {
			return true
		}
	}
	return false
}

// noteHiddenClasses finds rules such as ".preheader { display: none }".
func noteHiddenClasses(sheet string, hidden map[string]bool) {
	for selector, css := range markup.Rules(sheet) {
		if tag, class, _ := strings.Cut(selector, "."); css.Hides() && madeOf(class, "-_") && madeOf(tag+"x", "") {
			hidden[class] = true
		}
	}
}
