package parse

import (
	"bytes"
	"strconv"
	"strings"
)

// part is one MIME entity (RFC 2045 2.4): the header fields that describe it, and its body as sent.
type part struct {
	contentType, disposition, transfer, id string
	body                                   []byte
}

func newPart(fields [][]byte, body []byte) part {
	p := part{body: body}
	for _, field := range fields {
		p.note(fieldName(field), field)
	}
	return p
}

func (r *reader) readPart(raw []byte) part {
	var p part
	body, err := splitHeader(raw, p.note)
	r.fail(err)
	p.body = body
	return p
}

// note keeps the first of each field that matters.
func (p *part) note(name, field []byte) {
	var value *string
	switch is := func(want string) bool { return bytes.EqualFold(name, []byte(want)) }; {
	case is("Content-Type"):
		value = &p.contentType
	case is("Content-Disposition"):
		value = &p.disposition
	case is("Content-Transfer-Encoding"):
		value = &p.transfer
	case is("Content-ID"):
		value = &p.id
	}
	if value != nil && *value == "" {
		*value = fieldValue(field)
	}
}

// fieldValue returns what follows a field's name, unfolded.
func fieldValue(field []byte) string {
	_, folded, _ := strings.Cut(string(field), ":")
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(folded), "\r", ""), "\n", "")
}

// mediaType is in lower case. A missing or malformed one means plain text (RFC 2045 5.2).
func (p part) mediaType() string {
	if name := strings.ToLower(strings.Trim(token(p.contentType), `"`)); strings.Contains(name, "/") {
		return name
	}
	return "text/plain"
}

func (p part) isAttachment() bool {
	return strings.EqualFold(token(p.disposition), "attachment")
}

// token returns the word that begins a field.
func token(value string) string {
	if end := strings.IndexAny(value, "; \t("); end >= 0 {
		return value[:end]
	}
	return value
}

// params are a field's parameters by lower-case name. mime.ParseMediaType gives up on an unquoted space, a
// repeated name or a missing semicolon, and drops RFC 2231 values that are not in UTF-8.
type params map[string]string

func parseParams(field string) params {
	found := params{}
	for rest := field[len(token(field)):]; ; {
		name, after, ok := strings.Cut(rest, "=")
		if !ok {
			return found
		}
		name = strings.TrimSpace(name)
		name = strings.ToLower(name[strings.LastIndexAny(name, "; \t")+1:])
		var value string
		value, rest = cutValue(strings.TrimLeft(after, " \t"))
		if found[name] == "" {
			found[name] = value
		}
	}
}

// cutValue undoes only \" and \\: any other backslash is part of a Windows path or of a Shift_JIS character.
func cutValue(s string) (value, rest string) {
	if !strings.HasPrefix(s, `"`) {
		value, rest, _ = strings.Cut(s, ";")
		return strings.TrimRight(value, " \t"), rest
	}
	var out strings.Builder
	for i := 1; i < len(s); i++ {
		if s[i] == '"' {
			return out.String(), s[i+1:]
		}
		if strings.HasPrefix(s[i:], `\"`) || strings.HasPrefix(s[i:], `\\`) {
			i++
		}
		out.WriteByte(s[i])
	}
	return out.String(), ""
}

// word returns a parameter that is a single word, in lower case, without any comment after it.
func (p params) word(name string) string {
	return strings.ToLower(strings.Trim(token(strings.TrimSpace(p[name])), "'"))
}

// extended joins the pieces of an RFC 2231 value. labelled is false if no piece was percent-encoded.
func (p params) extended(name string) (label string, data []byte, labelled bool) {
	add := func(piece string) {
		if fields := strings.SplitN(piece, "'", 3); len(data) == 0 && len(fields) == 3 {
			label = fields[0]
			piece = fields[2]
		}
		data = appendUnescaped(data, []byte(piece), '%')
		labelled = true
	}
	if whole := p[name+"*"]; whole != "" {
		add(whole)
		return label, data, labelled
	}
	for i := 0; ; i++ {
		key := name + "*" + strconv.Itoa(i)
		if piece, ok := p[key+"*"]; ok {
			add(piece)
		} else if piece, ok := p[key]; ok {
			data = append(data, piece...)
		} else if i > 0 { // some programs count from 1
			return label, data, labelled
		}
	}
}
