package parse

import (
	"bytes"
	"io"
	"strings"
	"unicode"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/charset"
)

// decode turns bytes into text by their label, else by the assumed charset.
func (r *reader) decode(label string, data []byte) (text string, clean bool) {
	label = strings.ToLower(label)
	enc, known := charset.Lookup(label)
	// The label "us-ascii" says nothing about other bytes. Browsers read them as Windows-1252, which is a guess.
	if !known || strings.HasSuffix(label, "ascii") {
		enc = r.assumed
	}
	text, clean = charset.Decode(enc, data)
	// There is no decoder for UTF-7, and what it encodes after a "+" would pass for clean text (RFC 2152).
	if strings.HasSuffix(label, "utf-7") && strings.Contains(text, "+") {
		clean = false
	}
	return text, clean
}

func (r *reader) subject(value string) string {
	text, clean := r.decodeWords(value)
	if !clean {
		r.fail(catalog.MailUndecodable.With(catalog.TheSubject))
	}
	return strings.TrimSpace(strings.Map(onOneLine, text))
}

func onOneLine(r rune) rune {
	switch {
	case !unicode.IsControl(r):
		return r
	case unicode.IsSpace(r):
		return ' '
	}
	return unicode.ReplacementChar
}

// run is a stretch of a header in one charset.
type run struct {
	label string
	data  []byte
}

// decodeWords decodes a header with encoded words (RFC 2047).
func (r *reader) decodeWords(value string) (text string, clean bool) {
	runs, clean := splitWords(value)
	var out strings.Builder
	for _, run := range runs {
		text, ok := r.decode(run.label, run.data)
		out.WriteString(text)
		clean = clean && ok
	}
	return out.String(), clean
}

// splitWords joins neighbouring words of one charset before they become text, because mail programs split
// them inside a character, though RFC 2047 5 forbids it.
func splitWords(value string) (runs []run, intact bool) {
	intact = true
	for {
		before, word, after, found := cutWord(value)
		adjacent := found && len(runs) > 0 && strings.Trim(before, " \t") == "" // RFC 2047 6.2
		if before != "" && !adjacent {
			runs = append(runs, run{data: []byte(before)})
		}
		if !found {
			return runs, intact
		}
		data, err := word.bytes()
		intact = intact && err == nil
		if last := len(runs) - 1; adjacent && strings.EqualFold(runs[last].label, word.label) {
			runs[last].data = append(runs[last].data, data...)
		} else {
			runs = append(runs, run{word.label, data})
		}
		value = after
	}
}

// encodedWord is =?label?B?text?= or its Q form.
type encodedWord struct {
	label, text string
	base64      bool
}

// cutWord cuts s around its first encoded word.
func cutWord(s string) (before string, word encodedWord, after string, found bool) {
	for rest := s; ; {
		_, rest, found = strings.Cut(rest, "=?")
		if !found {
			return s, word, "", false
		}
		label, tail, _ := strings.Cut(rest, "?")
		if !madeOf(label, "-_.:*") || len(tail) < 2 || tail[1] != '?' || !strings.Contains("BbQq", tail[:1]) {
			continue
		}
		word.text, after, found = strings.Cut(tail[2:], "?=")
		if !found {
			return s, word, "", false
		}
		word.label, _, _ = strings.Cut(label, "*") // a language may follow (RFC 2231 5)
		word.base64 = strings.EqualFold(tail[:1], "b")
		return s[:len(s)-len(rest)-len("=?")], word, after, true
	}
}

func (w encodedWord) bytes() ([]byte, error) {
	if w.base64 {
		return io.ReadAll(base64Encoded.open([]byte(w.text)))
	}
	return appendUnescaped(nil, bytes.ReplaceAll([]byte(w.text), []byte("_"), []byte(" ")), '='), nil
}
