package xmlscan

import (
	"encoding/xml"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Tag is the start of an element.
type Tag struct {
	Name       string // without its prefix
	prefix     string // with its colon
	attributes string // as written
}

func parseTag(inside string) Tag {
	from := 0
	to := 0
	for ; to < len(inside) && inside[to] > ' '; to++ {
		if inside[to] == ':' {
			from = to + 1
		}
	}
	return Tag{Name: inside[from:to], prefix: inside[:from], attributes: inside[to:]}
}

// cutAttribute takes the first attribute off text. The name is "" if there is none.
func cutAttribute(text string) (name, value, rest string) {
	open := 0
	for open < len(text) && text[open] != '"' && text[open] != '\'' {
		open++
	}
	if open == len(text) {
		return "", "", ""
	}
	length := strings.IndexByte(text[open+1:], text[open])
	if length < 0 {
		return "", "", ""
	}
	from := 0
	to := open
	for from < to && text[from] <= ' ' {
		from++
	}
	for to > from && (text[to-1] <= ' ' || text[to-1] == '=') {
		to--
	}
	return text[from:to], text[open+1 : open+1+length], text[open+2+length:]
}

// Is reports whether the element has this name, whatever its prefix.
func (t Tag) Is(name string) bool { return t.Name == name }

// Get returns an attribute's value, or "". A name without a prefix matches under any prefix.
func (t Tag) Get(name string) string {
	for rest := t.attributes; rest != ""; {
		var written, value string
		written, value, rest = cutAttribute(rest)
		prefix, ok := strings.CutSuffix(written, name)
		if ok && (prefix == "" || strings.HasSuffix(prefix, ":") && prefix != "xmlns:") {
			return unescape(value)
		}
	}
	return ""
}

// Flag reports whether an attribute says yes.
func (t Tag) Flag(name string) bool {
	value := t.Get(name)
	return value == "1" || value == "true"
}

// Int returns an attribute's value, or absent if it is not a whole number from 0 up.
func (t Tag) Int(name string, absent int) int {
	value := t.Get(name)
	if value == "" {
		return absent
	}
	n, err := strconv.ParseUint(value, 10, 30)
	if err != nil {
		return absent
	}
	return int(n)
}

// With returns t with attributes, given as name and value, replaced. An empty value removes one.
func (t Tag) With(pairs ...string) Tag {
	var kept, added strings.Builder
	var names []string
	for pair := range slices.Chunk(pairs, 2) {
		names = append(names, pair[0])
		if pair[1] != "" {
			added.WriteString(" " + pair[0] + `="` + Escape(pair[1]) + `"`)
		}
	}
	for text := t.attributes; text != ""; {
		name, _, rest := cutAttribute(text)
		if name != "" && !slices.Contains(names, name) {
			kept.WriteString(text[:len(text)-len(rest)])
		}
		text = rest
	}
	t.attributes = kept.String() + added.String()
	return t
}

// Sibling returns a bare tag with t's prefix.
func (t Tag) Sibling(name string) Tag { return Tag{Name: name, prefix: t.prefix} }

// Open returns the start tag.
func (t Tag) Open() string { return "<" + t.prefix + t.Name + t.attributes + ">" }

// Close returns the end tag.
func (t Tag) Close() string { return "</" + t.prefix + t.Name + ">" }

// Empty returns the tag that closes itself.
func (t Tag) Empty() string { return "<" + t.prefix + t.Name + t.attributes + "/>" }

// Around returns the element with content, which is XML, inside it.
func (t Tag) Around(content string) string { return t.Open() + content + t.Close() }

// Escape makes text fit between tags or between an attribute's quotes.
func Escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}

// unescape resolves references and line ends (XML 1.0, 4.1 and 2.11). An "&" that begins no reference stays.
func unescape(text string) string {
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if strings.IndexByte(text, '&') < 0 {
		return text
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, "&")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		r, length := reference(after)
		b.WriteRune(r)
		text = after[length:]
	}
}

// reference reads what follows an "&".
func reference(text string) (r rune, length int) {
	name, _, found := strings.Cut(text[:min(len(text), 16)], ";")
	if !found {
		return '&', 0
	}
	if at := slices.Index([]string{"amp", "lt", "gt", "quot", "apos"}, name); at >= 0 {
		return rune(`&<>"'`[at]), len(name) + 1
	}
	digits, numeric := strings.CutPrefix(name, "#")
	digits, hexadecimal := strings.CutPrefix(digits, "x")
	base := 10
	if hexadecimal {
		base = 16
	}
	code, err := strconv.ParseUint(digits, base, 31)
	if !numeric || err != nil || code > utf8.MaxRune {
		return '&', 0
	}
	return rune(code), len(name) + 1
}
