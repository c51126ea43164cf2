package parse

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/request/route"
)

// Earlier is a mail that another forwards or quotes. Its words are never the sender's own.
type Earlier struct {
	// From is its sender's address, or "" if that is not stated. Nothing verifies it.
	From    string
	Subject string
	// Text is its own words, without its header, history and signature, in the form of [Mail.Tabbed].
	Text string
	// Forwarded tells a mail that is passed on, inline or attached, from the history below a reply.
	Forwarded bool
	// Unreadable is set if its text could not be read in full.
	Unreadable bool
	// Earlier has the mails that it forwards or quotes in turn.
	Earlier []Earlier
}

// body is the text of one mail, sorted by who wrote it.
type body struct {
	marked  []line // every line, with all history marked as quoted
	own     []line
	earlier []Earlier
	pasted  []pasted // the pictures among its own words, and among those of the mails that it forwards
}

// readBody sorts the lines of a mail that lies inside depth others.
func readBody(lines []line, subject string, depth int) body {
	b := body{marked: markHistory(spellTables(respellAttributions(splitGlued(lines))))}
	b.own = ownWords(b.marked)
	b.pasted = pastedPictures(b.own)
	if b.isAllOwn() {
		return b
	}
	history := historyOf(b.marked)
	if len(history) == 0 || depth == maxEarlier {
		return b
	}
	header, rest := cutHeader(history)
	inner := readBody(rest, header.subject, depth+1)
	mail := Earlier{
		From: header.from, Subject: header.subject, Text: joinTabbed(inner.own),
		Forwarded: header.forward || route.IsForward(subject), Earlier: inner.earlier,
	}
	b.earlier = []Earlier{mail}
	if mail.Forwarded {
		b.pasted = append(b.pasted, inner.pasted...)
	}
	return b
}

// isAllOwn reports whether the text has no history and no signature, so that it need not be gone through again.
func (b body) isAllOwn() bool {
	return len(b.own) == len(b.marked) && !slices.ContainsFunc(b.own, func(l line) bool { return l.kind == signature })
}

// historyOf returns the history in lines as it was first written, that is with one level of quoting taken off.
func historyOf(lines []line) []line {
	for i, l := range lines {
		size, certain := introduction(lines[i:])
		switch {
		case l.kind == quoted:
			return unquote(lines[i:])
		case size > 0 && nextWords(lines[i+size:]).kind == quoted:
			return slices.Concat(lines[i:i+size], unquote(lines[i+size:]))
		case size > 0 && certain, startsHeaderBlock(lines[i:], lines[:i], headerField):
			return lines[i:]
		}
	}
	return nil
}

func unquote(lines []line) []line {
	plain := make([]line, 0, len(lines))
	for _, l := range lines {
		switch {
		case l.kind == foreignPicture && !l.signed:
			l.kind = picture
		case l.kind == rule:
		case l.kind != quoted:
			continue
		case l.signed:
			l.kind = signature
		case l.unmarked:
			l.kind = newLine(l.text).kind
		default:
			text := strings.TrimLeftFunc(l.text, isBlank)
			if rest, found := strings.CutPrefix(text, ">"); found {
				l.text = strings.TrimPrefix(rest, " ")
			} else if rest, found := strings.CutPrefix(text, "＞"); found {
				l.text = strings.TrimPrefix(rest, " ")
			}
			l.kind = newLine(l.text).kind
		}
		l.unmarked = false
		plain = append(plain, l)
	}
	return plain
}

// earlierHeader is what the lines above an earlier mail say about it.
type earlierHeader struct {
	from, subject string
	forward       bool
}

// cutHeader takes off the separator or attribution, and the header fields, that stand above an earlier mail's words.
func cutHeader(lines []line) (header earlierHeader, rest []line) {
	seen := map[string]bool{}
	introduced := false
	lastField := ""
	for len(lines) > 0 {
		l := lines[0]
		size := 1
		name, value := anyHeaderField(l)
		opening := openingSize(lines)
		switch {
		case l.kind == picture || l.kind == quoted:
			return header, lines
		case !l.hasWords():
			if seen["subject"] && seen["from"] && seen["to"] {
				return header, lines
			}
		case opening > 0 && !introduced && len(seen) == 0:
			size = opening
			introduced = true
			header.forward = saysForwarded(l.words())
			if !isSeparator(l.words()) {
				header.from = firstAddress(join(lines[:size]))
			}
		case name != "" && (!seen[name] || name == "other") && (name != "date" || !seen["sent"]):
			seen[name] = true
			lastField = name
			header.note(name, value)
			if subject, glued := gluedSubject(value); glued && name == "from" {
				header.subject = subject
				return header, lines[1:]
			}
		case len(seen) == 0 && isRule(l):
		case len(seen) == 0 || lastField == "subject" && seen["to"] || !strings.ContainsAny(l.text, "@;"): // else more addresses
			return header, lines
		}
		lines = lines[size:]
	}
	return header, nil
}

func (h *earlierHeader) note(name, value string) {
	switch name {
	case "from":
		h.from = firstAddress(value)
	case "subject":
		h.subject = value
	}
}

// firstAddress finds an address in a line that a mail program wrote, whatever brackets are around it.
func firstAddress(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r > '~' || strings.ContainsRune(" \t\n<>[]()\",;:*", r) })
	for _, word := range words {
		if address := bareAddress(strings.Trim(word, "'")); strings.Contains(word[strings.LastIndexByte(word, '@')+1:], ".") && address != "" {
			return address
		}
	}
	return ""
}

// forwardedFrom returns the sender of the first mail that is forwarded.
func forwardedFrom(mails []Earlier) string {
	for _, mail := range mails {
		if mail.Forwarded && mail.From != "" {
			return mail.From
		}
	}
	return ""
}
