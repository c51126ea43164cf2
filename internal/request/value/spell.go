package value

import (
	"strings"
	"unicode/utf8"
)

// Spelling is the name that a requester who writes in language would give the field.
func (f Field) Spelling(language string) string {
	for _, alias := range f.Aliases {
		if language == "ja" && utf8.RuneCountInString(alias) != len(alias) {
			return alias
		}
	}
	return f.Name
}

// Spell writes a value that is in its one form so that a person in this locale, and Parse, read it the same way.
func (loc Locale) Spell(f Field, v string) string {
	_, fraction, _ := strings.Cut(v, ".")
	switch {
	case f.Type != Number:
		return v
	case loc.decimal == ',':
		return strings.Replace(v, ".", ",", 1)
	case loc.decimal == 0 && len(fraction) == 3: // could be taken for thousands
		return v + "0"
	}
	return v
}
