package parse

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// line is one line of a body, plain or HTML.
type line struct {
	text string
	kind kind
	row  bool // made from a table row, so a table around it is only layout
	// signed is set inside an HTML signature, also where that is quoted. unmarked is set for history that no ">" marks.
	signed, unmarked bool
	// inRow is set on the other lines of a table row, after the one that has tabbed.
	inRow  bool
	width  int      // of a picture, as the page shows it
	cells  []string // of the table row that the line was made from, the empty ones too
	tabbed string   // the whole table row that begins with this line
}

type kind uint8

const (
	written        kind = iota // not marked as anyone else's
	quoted                     // behind ">", or inside a quotation in HTML
	signature                  // inside an HTML element that is marked as one
	rule                       // an HTML <hr>
	picture                    // an HTML <img>; text is its Content-ID
	foreignPicture             // one that is hidden, or in a quotation or signature
	removed
)

// words returns the text without the space around it, and "" for a line that is not text.
func (l line) words() string {
	if l.kind != written && l.kind != quoted {
		return ""
	}
	if l.text != "" && isVisibleASCII(l.text[0]) && isVisibleASCII(l.text[len(l.text)-1]) {
		return l.text // Every rule asks for the words, so the usual case must cost little.
	}
	return strings.TrimFunc(l.text, isBlank)
}

func isVisibleASCII(c byte) bool { return ' ' < c && c <= '~' }

// colonIn returns the index of the first colon, of either width, or -1.
func colonIn(text string) int {
	narrow := strings.IndexByte(text, ':')
	wide := strings.Index(text, "：")
	if narrow < 0 || wide >= 0 && wide < narrow {
		return wide
	}
	return narrow
}

func (l line) hasWords() bool { return l.kind == quoted || l.words() != "" }

// isBlank includes the zero-width characters that editors leave behind.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

// newLine recognises ">" and the full-width form that Japanese mail programs offer.
func newLine(text string) line {
	l := line{text: text}
	if words := l.words(); strings.HasPrefix(words, ">") || strings.HasPrefix(words, "＞") {
		l.kind = quoted
	}
	return l
}

// join returns the written lines, without blank ones at either end.
func join(lines []line) string {
	var out strings.Builder
	size := 0
	for _, l := range lines {
		size += len(l.text) + 1
	}
	out.Grow(size)
	blanks := 0
	for _, l := range lines {
		if l.kind != written {
			continue
		}
		if blanks++; l.words() == "" {
			continue
		}
		for ; out.Len() > 0 && blanks > 0; blanks-- {
			out.WriteByte('\n')
		}
		out.WriteString(strings.TrimRightFunc(l.text, isBlank))
		blanks = 0
	}
	return out.String()
}

// bestLines reads the body in its preferred form or, if that is empty or unreadable, in its other form.
func (r *reader) bestLines(found content) ([]line, error) {
	lines, err := r.bodyLines(found.text)
	if len(found.spare) > 0 && (err != nil || !slices.ContainsFunc(lines, line.hasWords)) {
		spare, spareErr := r.bodyLines(found.spare)
		if slices.ContainsFunc(spare, line.hasWords) {
			lines = spare
			err = spareErr
		}
	}
	return lines, err
}

// packedLines returns the text inside winmail.dat, for a mail that has none outside it.
func (r *reader) packedLines(found content, outside []line) []line {
	if found.onlyRichText && len(found.text) == 0 {
		r.fail(catalog.MailInRichText)
	}
	if len(found.packedText) == 0 {
		return outside
	}
	lines, err := r.bodyLines(found.packedText)
	r.fail(err)
	return lines
}

// bodyLines joins the pieces of a body: Apple Mail starts a new one after each file.
func (r *reader) bodyLines(pieces []part) (lines []line, problem error) {
	size := 0
	for _, p := range pieces {
		size += len(p.body)
		if size > maxTextBytes {
			return nil, catalog.MailTextTooLarge.With(maxTextBytes>>20, maxLines)
		}
		more, err := r.pieceLines(p)
		if len(lines)+len(more) > maxLines {
			return nil, catalog.MailTextTooLarge.With(maxTextBytes>>20, maxLines)
		}
		if lines == nil { // Most mails have one piece, which need not be copied.
			lines = more
		} else {
			lines = append(lines, more...)
		}
		problem = cmp.Or(problem, err)
	}
	return lines, problem
}

func (r *reader) pieceLines(p part) (lines []line, problem error) {
	encoded := parseTransfer(p.transfer)
	data, err := encoded.all(p.body)
	if err != nil || encoded == unsupported {
		return nil, catalog.MailPartDamaged.With(catalog.TheMailText)
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("-----BEGIN PGP MESSAGE-----")) { // RFC 9580 6.2
		return nil, catalog.MailEncrypted
	}
	found := parseParams(p.contentType)
	label := found.word("charset")
	if label == "" && isHTML(p) {
		label = metaCharset(data)
	}
	text, clean := r.decode(label, data)
	if !clean {
		problem = catalog.MailUndecodable.With(catalog.TheMailText)
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	switch {
	case isHTML(p):
		lines, err = htmlLines(text)
	case strings.Count(text, "\n") > maxLines:
		err = catalog.MailTextTooLarge.With(maxTextBytes>>20, maxLines)
	case found.word("format") == "flowed":
		lines = flowedLines(text, found.word("delsp") == "yes")
	default:
		lines = plainLines(text)
	}
	return lines, cmp.Or(problem, err)
}

func plainLines(text string) []line {
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	for text := range strings.Lines(text) {
		lines = append(lines, newLine(strings.TrimSuffix(text, "\n")))
	}
	return lines
}

// flowedLines joins the lines that the sender's program wrapped (RFC 3676 4).
func flowedLines(text string, deleteSpace bool) []line {
	var lines []line
	var paragraph strings.Builder
	depth := 0
	end := func() {
		l := line{text: paragraph.String()}
		if depth > 0 || strings.HasPrefix(l.text, "＞") {
			l.kind = quoted
		}
		lines = append(lines, l)
		paragraph.Reset()
	}
	for raw := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		unquoted := strings.TrimLeft(raw, ">")
		words := strings.TrimPrefix(unquoted, " ") // space-stuffing
		if paragraph.Len() > 0 && (len(raw)-len(unquoted) != depth || words == "-- ") {
			end()
		}
		depth = len(raw) - len(unquoted)
		flows := strings.HasSuffix(words, " ") && words != "-- "
		if flows && deleteSpace {
			words = words[:len(words)-1]
		}
		if paragraph.WriteString(words); !flows {
			end()
		}
	}
	if paragraph.Len() > 0 {
		end()
	}
	return lines
}
