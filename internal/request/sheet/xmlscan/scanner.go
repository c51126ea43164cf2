// Package xmlscan walks the XML of a spreadsheet in bounded memory, and keeps each token's text so that it can be
// copied exactly.
//
// A worksheet is millions of tiny tags, and encoding/xml allocates several times for each. Here a token is a slice
// of the block that was read. Namespaces are not resolved, and the only entities
// are those that XML itself defines.
package xmlscan

import (
	"context"
	"errors"
	"io"
	"strings"
)

// MaxToken is the most bytes in one tag or run of text.
const MaxToken = 4 << 20

// Why a walk ends early.
var (
	ErrMalformed = errors.New("malformed XML")
	ErrLongToken = errors.New("an XML token is too long")
)

type kind uint8

const (
	other kind = iota // a comment or a declaration
	start
	end
	characters
	literal // a CDATA section
)

// A Scanner stands on one token at a time.
type Scanner struct {
	source  io.Reader
	stopped func() error
	block   []byte
	unread  string
	drained bool

	kind  kind
	raw   string
	depth int
	err   error
}

// Scan hands source to walk, and then reads what walk left, so that a document that is cut short is noticed.
func Scan(ctx context.Context, source io.Reader, walk func(*Scanner)) error {
	s := &Scanner{source: source, stopped: ctx.Err}
	walk(s)
	for s.Next() {
	}
	switch {
	case !errors.Is(s.err, io.EOF):
		return s.err
	case s.depth != 0:
		return ErrMalformed
	}
	return nil
}

// Next moves to the next token. A tag that closes itself is followed by an end with no text.
func (s *Scanner) Next() bool {
	if s.err != nil {
		return false
	}
	if s.SelfClosing() {
		s.kind = end
		s.raw = ""
		s.depth--
		return true
	}
	kind, length := measure(s.unread, s.drained)
	for length <= 0 {
		if !s.refill() {
			return false
		}
		kind, length = measure(s.unread, s.drained)
	}
	s.kind = kind
	s.raw = s.unread[:length]
	s.unread = s.unread[length:]
	switch kind {
	case start:
		s.depth++
	case end:
		s.depth--
	}
	return true
}

// refill reads at least as much as is waiting, so that a long token is measured only a few times.
func (s *Scanner) refill() bool {
	switch {
	case s.drained && s.unread == "":
		s.Fail(io.EOF)
	case s.drained:
		s.Fail(ErrMalformed)
	case len(s.unread) > MaxToken:
		s.Fail(ErrLongToken)
	default:
		s.Fail(s.stopped())
	}
	if s.err != nil {
		return false
	}
	size := min(max(32<<10, len(s.unread)), MaxToken+1-len(s.unread))
	if len(s.block) < size {
		s.block = make([]byte, size)
	}
	n := 0
	for n < size && !s.drained && s.err == nil {
		more, err := s.source.Read(s.block[n:size])
		n += more
		s.drained = errors.Is(err, io.EOF)
		if !s.drained {
			s.Fail(err)
		}
	}
	s.unread += string(s.block[:n])
	return s.err == nil
}

// measure returns the token that text begins with. Its length is 0 if the token is not all there.
func measure(text string, last bool) (kind, int) {
	switch {
	case text == "":
		return other, 0
	case text[0] != '<':
		length := strings.IndexByte(text, '<')
		if length < 0 && last {
			return characters, len(text)
		}
		return characters, max(length, 0)
	case len(text) < 2:
		return other, 0
	case text[1] == '/':
		return end, strings.IndexByte(text, '>') + 1
	case text[1] == '?':
		return other, through(text, "?>")
	case text[1] != '!':
		return start, tagLength(text)
	case strings.HasPrefix(text, "<!--"):
		return other, through(text, "-->")
	case strings.HasPrefix(text, "<![CDATA["):
		return literal, through(text, "]]>")
	}
	return other, tagLength(text)
}

func through(text, closing string) int {
	at := strings.Index(text, closing)
	if at < 0 {
		return 0
	}
	return at + len(closing)
}

// tagLength passes over a ">" inside an attribute's quotes.
func tagLength(text string) int {
	var quote byte
	for i := range len(text) {
		switch c := text[i]; {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"', c == '\'':
			quote = c
		case c == '>':
			return i + 1
		}
	}
	return 0
}

// Fail stops the walk, and keeps the first cause. A nil error does nothing.
func (s *Scanner) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Failed reports whether the walk has stopped.
func (s *Scanner) Failed() bool { return s.err != nil }

// Raw returns the token as it was written.
func (s *Scanner) Raw() string { return s.raw }

// Depth counts the elements that are open after this token.
func (s *Scanner) Depth() int { return s.depth }

// SelfClosing is true of a start tag such as <c/>.
func (s *Scanner) SelfClosing() bool { return s.kind == start && s.raw[len(s.raw)-2] == '/' }

// Start returns the token if it is a start tag.
func (s *Scanner) Start() (Tag, bool) {
	if s.kind != start {
		return Tag{}, false
	}
	inside := s.raw[1 : len(s.raw)-1]
	return parseTag(strings.TrimSuffix(inside, "/")), true
}

// Characters returns the token's text, or "" if it is a tag or a comment.
func (s *Scanner) Characters() string {
	switch s.kind {
	case characters:
		return unescape(s.raw)
	case literal:
		return s.raw[len("<![CDATA[") : len(s.raw)-len("]]>")]
	}
	return ""
}

// Children yields the start of each child of the element just opened. What the caller does not read is skipped.
func (s *Scanner) Children(yield func(Tag) bool) {
	for depth := s.depth; s.Next() && s.depth >= depth; {
		if s.kind != start || s.depth != depth+1 {
			continue
		}
		if t, _ := s.Start(); !yield(t) {
			return
		}
	}
}

// Descendants is Children at every depth.
func (s *Scanner) Descendants(yield func(Tag) bool) {
	for depth := s.depth; s.Next() && s.depth >= depth; {
		if t, ok := s.Start(); ok && !yield(t) {
			return
		}
	}
}

// Top yields the children of the root element.
func (s *Scanner) Top(yield func(Tag) bool) {
	for range s.Children {
		s.Children(yield)
		return
	}
}

// Text reads the rest of the element just opened.
func (s *Scanner) Text() string {
	var first string // most elements hold one run, which then needs no copy
	var rest strings.Builder
	for depth := s.depth; s.Next() && s.depth >= depth; {
		if first == "" {
			first = s.Characters()
		} else {
			rest.WriteString(s.Characters())
		}
		if rest.Len() > MaxToken {
			s.Fail(ErrLongToken)
		}
	}
	return first + rest.String()
}

// Skip passes over the rest of the element just opened.
func (s *Scanner) Skip() {
	for depth := s.depth; s.Next() && s.depth >= depth; {
	}
}
