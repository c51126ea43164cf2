// Package markup reads as much of HTML's attributes and styles as tells what a reader of the page sees.
package markup

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// Attribute returns the value of a tag's attribute, or "".
func Attribute(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// HasHidden reports whether a tag has the attribute "hidden", which needs no value.
func HasHidden(tag html.Token) bool {
	return slices.ContainsFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
}

// HasClassIn reports whether a tag has any of these classes.
func HasClassIn(tag html.Token, classes map[string]bool) bool {
	return slices.ContainsFunc(strings.Fields(Attribute(tag, "class")), func(class string) bool { return classes[class] })
}

// A Style holds CSS declarations, in lower case.
type Style map[string]string

// StyleOf reads a tag's own style.
func StyleOf(tag html.Token) Style { return parseStyle(Attribute(tag, "style")) }

func parseStyle(declarations string) Style {
	if declarations == "" {
		return nil
	}
	css := Style{}
	for declaration := range strings.SplitSeq(strings.ToLower(declarations), ";") {
		name, value, _ := strings.Cut(declaration, ":")
		value, _, _ = strings.Cut(value, "!")
		css[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return css
}

// Hides reports whether an element with this style is not shown.
func (css Style) Hides() bool {
	return css["display"] == "none" || css["visibility"] == "hidden" || css["mso-hide"] == "all" || IsZero(css["opacity"]) ||
		css["overflow"] == "hidden" && (IsZero(css["max-height"]) || IsZero(css["height"]) || IsZero(css["width"]))
}

// Strikes reports whether text with this style is struck out.
func (css Style) Strikes() bool {
	return strings.Contains(css["text-decoration"]+css["text-decoration-line"], "line-through")
}

// IsZero reports whether a length is given, and is zero in any unit.
func IsZero(length string) bool {
	if length == "" {
		return false
	}
	number, err := strconv.ParseFloat(strings.TrimRight(length, "cemnprtx%"), 64)
	return err == nil && number == 0
}

// Rules yields each selector of a style sheet with its style. Rules inside @media apply only on some screens, and
// are passed over.
func Rules(sheet string) iter.Seq2[string, Style] {
	return func(yield func(string, Style) bool) {
		depth := 0
		for block := range strings.SplitSeq(strings.ReplaceAll(sheet, "<!--", ""), "}") {
			selectors, declarations, _ := strings.Cut(block, "{")
			depth += strings.Count(block, "{")
			isOutermost := depth == 1
			depth = max(depth-1, 0)
			if !isOutermost {
				continue
			}
			css := parseStyle(declarations)
			for selector := range strings.SplitSeq(selectors, ",") {
				if !yield(strings.TrimSpace(selector), css) {
					return
				}
			}
		}
	}
}
