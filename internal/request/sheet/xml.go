package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

var errMalformed = errors.New("malformed workbook")

// A scanner walks one XML part in bounded memory, and keeps each token's bytes so that it can be copied exactly.
type scanner struct {
	part    io.ReadCloser
	decoder *xml.Decoder
	pending []byte // read from the part, and not yet handed out as raw
	offset  int64

	token xml.Token
	raw   []byte // empty for the end of a tag that closes itself
	depth int    // elements open after this token
	err   error
}

// scan hands part to walk, and then reads what walk left, so that a part that is cut short is noticed.
func scan(part *zip.File, walk func(*scanner)) error {
	if part == nil {
		return errMalformed
	}
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	s := &scanner{part: r}
	s.decoder = xml.NewDecoder(s)
	walk(s)
	for s.next() {
	}
	if errors.Is(s.err, io.EOF) && s.depth == 0 {
		return nil
	}
	return s.err
}

// Read feeds the decoder.
func (s *scanner) Read(p []byte) (int, error) {
	if len(s.pending) > maxToken {
		return 0, tooLarge(maxToken>>20, "MB in one cell", "MB、1 セルあたり")
	}
	n, err := s.part.Read(p)
	s.pending = append(s.pending, p[:n]...)
	return n, err
}

func (s *scanner) next() bool {
	if s.err != nil {
		return false
	}
	if s.token, s.err = s.decoder.RawToken(); s.err != nil {
		return false
	}
	n := s.decoder.InputOffset() - s.offset
	s.raw, s.pending, s.offset = s.pending[:n], s.pending[n:], s.offset+n
	switch s.token.(type) {
	case xml.StartElement:
		s.depth++
	case xml.EndElement:
		s.depth--
	}
	return true
}

// fail stops the walk, and keeps the first cause.
func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// children yields the start of each child of the element just opened. What the caller does not read is skipped.
func (s *scanner) children(yield func(tag) bool) {
	for depth := s.depth; s.next() && s.depth >= depth; {
		if t, ok := s.start(); ok && s.depth == depth+1 && !yield(t) {
			return
		}
	}
}

// top yields the children of the root element.
func (s *scanner) top(yield func(tag) bool) {
	for range s.children {
		s.children(yield)
		return
	}
}

func (s *scanner) start() (tag, bool) {
	start, ok := s.token.(xml.StartElement)
	return tag(start), ok
}

// text reads the rest of the element just opened.
func (s *scanner) text() string {
	var b strings.Builder
	for depth := s.depth; s.next() && s.depth >= depth; {
		if data, ok := s.token.(xml.CharData); ok && b.Len() <= maxToken {
			b.Write(data)
		}
	}
	return b.String()
}

// skip passes over the rest of the element just opened.
func (s *scanner) skip() {
	for range s.children {
	}
}

// selfClosing is true of a start tag such as <c/>.
func (s *scanner) selfClosing() bool { return bytes.HasSuffix(s.raw, []byte("/>")) }

// A tag's Name.Space is its prefix, as written.
type tag xml.StartElement

func (t tag) is(name string) bool { return t.Name.Local == name }

func (t tag) get(name string) string {
	for _, attr := range t.Attr {
		if attr.Name.Local == name && attr.Name.Space != "xmlns" {
			return attr.Value
		}
	}
	return ""
}

func (t tag) flag(name string) bool { return t.get(name) == "1" || t.get(name) == "true" }

// with returns t with attributes, given as name and value, replaced. An empty value removes one.
func (t tag) with(pairs ...string) tag {
	t.Attr = slices.Clone(t.Attr)
	for pair := range slices.Chunk(pairs, 2) {
		name := xml.Name{Local: pair[0]}
		t.Attr = slices.DeleteFunc(t.Attr, func(attr xml.Attr) bool { return attr.Name == name })
		if pair[1] != "" {
			t.Attr = append(t.Attr, xml.Attr{Name: name, Value: pair[1]})
		}
	}
	return t
}

// sibling returns a bare tag with t's prefix.
func (t tag) sibling(name string) tag {
	return tag{Name: xml.Name{Space: t.Name.Space, Local: name}}
}

func (t tag) open(selfClosing bool) string {
	var b strings.Builder
	b.WriteString("<" + qualified(t.Name))
	for _, attr := range t.Attr {
		b.WriteString(" " + qualified(attr.Name) + `="` + escape(attr.Value) + `"`)
	}
	if selfClosing {
		b.WriteByte('/')
	}
	return b.String() + ">"
}

func (t tag) around(content string) string {
	return t.open(false) + content + "</" + qualified(t.Name) + ">"
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}
