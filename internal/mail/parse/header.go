package parse

import (
	"bytes"
	"slices"
	"strings"

	"github.com/emersion/go-message/textproto"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// splitHeader calls each for every header field, folded as it was sent, and returns the body. Unlike
// textproto.ReadHeader it reads on past a damaged line, so that the sender can be found and told.
func splitHeader(raw []byte, each func(name, field []byte)) (body []byte, err error) {
	for rest := raw; len(rest) > 0; {
		line, after := cutLine(rest)
		if len(line) == 0 {
			return after, err
		}
		for len(after) > 0 && (after[0] == ' ' || after[0] == '\t') { // RFC 5322 2.2.3
			_, after = cutLine(after)
		}
		if len(raw)-len(after) > maxHeaderBytes {
			return nil, catalog.MailHeaderTooLarge.With(maxHeaderBytes >> 10)
		}
		if name := fieldName(line); name != nil {
			each(name, rest[:len(rest)-len(after)])
		} else if err == nil {
			err = catalog.MailHeaderDamaged
		}
		rest = after
	}
	return nil, err
}

// cutLine returns the first line without its line end, and what follows it.
func cutLine(data []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(data, []byte("\n"))
	return bytes.TrimSuffix(line, []byte("\r")), rest
}

// fieldName returns nil if line does not begin a field (RFC 5322 3.6.8; 4.5 allows space before the colon).
func fieldName(line []byte) []byte {
	name, _, found := bytes.Cut(line, []byte(":"))
	name = bytes.TrimRight(name, " \t")
	if !found || len(name) == 0 || bytes.ContainsFunc(name, notPrintable) {
		return nil
	}
	return name
}

func notPrintable(r rune) bool { return r <= ' ' || r > '~' }

// newHeader copies fields, so that keeping a header does not keep a large mail in memory.
func newHeader(fields [][]byte) textproto.Header {
	var header textproto.Header
	for _, field := range slices.Backward(fields) { // AddRaw puts each field on top
		header.AddRaw(slices.Concat(bytes.TrimRight(field, "\r\n"), []byte("\r\n")))
	}
	return header
}

// messageIDs finds the ids in a header (RFC 5322 3.6.4), also those sent without brackets or folded in the middle.
func messageIDs(value string) []string {
	var ids []string
	add := func(id string) {
		id = strings.Join(strings.Fields(id), "")
		if id != "" && len(id) <= maxIDBytes && !strings.ContainsFunc(id, notPrintable) && !strings.Contains(id, ">") {
			ids = append(ids, "<"+id+">")
		}
	}
	outside, bracketed, _ := strings.Cut(value, "<")
	for word := range strings.FieldsSeq(outside) {
		if strings.Contains(word, "@") {
			add(strings.Trim(word, ",>"))
		}
	}
	for piece := range strings.SplitSeq(bracketed, "<") {
		id, _, _ := strings.Cut(piece, ">")
		add(id)
	}
	return ids
}

// thread lists each id once, with the mail that is being answered last.
func thread(references, inReplyTo []string) []string {
	parents := distinct(messageIDs(strings.Join(inReplyTo, " ")), nil)
	ids := append(distinct(messageIDs(strings.Join(references, " ")), parents), parents...)
	if len(ids) > maxThread { // the first and the latest are the ones that tie a thread together
		ids = slices.Delete(ids, 1, len(ids)-maxThread+1)
	}
	return ids
}

// distinct removes from ids its own repeats and all of taken.
func distinct(ids, taken []string) []string {
	seen := map[string]bool{}
	for _, id := range taken {
		seen[id] = true
	}
	return slices.DeleteFunc(ids, func(id string) bool {
		repeat := seen[id]
		seen[id] = true
		return repeat
	})
}
