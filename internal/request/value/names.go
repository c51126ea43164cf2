package value

import (
	"strings"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// maxNameLength, in bytes, spares long lines of prose from being folded.
const maxNameLength = 300

// Names finds fields by any of their spellings, for callers that look up many.
type Names map[string]Field

// Index gathers the names and aliases of fields.
func Index(fields []Field) Names {
	names := Names{}
	for _, f := range fields {
		for _, spelling := range f.Spellings() {
			names[nameKey(spelling)] = f
		}
		names[nameKey(f.aliasAndName())] = f // as copied from a rejection
	}
	return names
}

// Find returns the field that spelling names.
func (n Names) Find(spelling string) (Field, bool) {
	if len(spelling) > maxNameLength {
		return Field{}, false
	}
	f, ok := n[nameKey(spelling)]
	return f, ok
}

// AnyIn reports whether a spelling stands anywhere in text, be it inside a word.
func (n Names) AnyIn(text string) bool {
	squeezed := squeeze(text)
	for key := range n {
		if strings.Contains(squeezed, key) {
			return true
		}
	}
	return false
}

// Named finds a field by its name or an alias, whatever the case, width and spacing: "Due Date" names due_date.
func Named(fields []Field, spelling string) (Field, bool) {
	return Index(fields).Find(spelling)
}

// Spellings lists all that people may call the field: its name, aliases and labels.
func (f Field) Spellings() []string {
	spellings := append([]string{f.Name}, f.Aliases...)
	for _, label := range []string{f.Label.EN, f.Label.JA} {
		if label != "" {
			spellings = append(spellings, label)
		}
	}
	return spellings
}

// nameKey drops what forms put in and around a name. Other remarks in brackets stay, since "(千円)" changes the meaning.
func nameKey(spelling string) string {
	key := squeeze(spelling)
	for _, remark := range [...]string{":", "(required)", "(optional)", "(必須)", "(任意)"} {
		key = strings.TrimSuffix(key, remark)
	}
	return key
}

func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case ' ', '_', '-', '*', '※':
			return -1
		}
		return r
	}, fold.String(text))
}

// Pair is a value as typed, under the name of its field.
type Pair struct {
	Name, Value string
	// Question, if set, stands in for a value that was written but could not be read for certain. The field then has
	// no value, not even its default, until a correction gives one.
	Question catalog.Text `json:",omitzero"`
}

const (
	separators = ":：=＝"
	bullets    = " \t\u3000\u00a0・･•◦·-－–*＊+■□●○〇◆◇▼▽▶►▷▪‣★☆◎※→⇒➡➢➤§Ø"
)

// numbering also knows the "o" that is Word's bullet in plain text.
var numbering = lazy.Regexp(`^(?:[(（]?(?:Q?[0-9０-９]{1,2}|[ア-コ])[.)．）、]|[①-⑳]|\(?(?:[a-zA-Z]|[ivx]{2,4})(?:\)|\. )|o(?:\t| {2}))[ \t\x{3000}]*`)

// Unlisted returns a line without the bullet or number that makes it an item of a list.
func Unlisted(line string) string {
	bare := strings.TrimLeft(trim(line), bullets)
	return bare[len(numbering().FindString(bare)):]
}

// SplitLine cuts `name: value` or `【name】value` in two. The name is "" for a line of any other shape.
func SplitLine(line string) (name, typed string) {
	if !strings.ContainsFunc(line, endsName) {
		return "", ""
	}
	line = trim(line)
	lead := line[:len(line)-len(strings.TrimLeft(line, bullets))]
	bare := Unlisted(line)
	if name, rest, ok := cutBrackets(bare); ok {
		if before, after, ok := cutSeparator(rest); ok && trim(before) == "" {
			rest = after
		}
		return name, trim(rest)
	}
	name, typed, found := cutSeparator(bare)
	if !found {
		return "", ""
	}
	if stars := lead[len(strings.TrimRight(lead, "*")):]; !strings.HasSuffix(name, "*") {
		// Gmail's plain text shows bold as "*name:* value" or "*name: value*".
		typed = cutEither(typed, stars)
	}
	return name, trim(typed)
}

// endsName is asked of every character of every mail, so it rules out letters at once.
func endsName(r rune) bool {
	return (r < 'a' || r > 'z') && r != ' ' && strings.ContainsRune(separators+"】]］", r)
}

func cutBrackets(line string) (name, rest string, ok bool) {
	for _, pair := range [...][2]string{{"【", "】"}, {"[", "]"}, {"［", "］"}} {
		if inside, ok := strings.CutPrefix(line, pair[0]); ok {
			return strings.Cut(inside, pair[1])
		}
	}
	return "", "", false
}

func cutSeparator(line string) (before, after string, ok bool) {
	at := strings.IndexAny(line, separators)
	if at < 0 {
		return line, "", false
	}
	_, size := utf8.DecodeRuneInString(line[at:])
	return line[:at], line[at+size:], true
}

func cutEither(s, mark string) string {
	if rest, ok := strings.CutPrefix(trim(s), mark); ok {
		return rest
	}
	return strings.TrimSuffix(s, mark)
}
