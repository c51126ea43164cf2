package value

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// Spelling is the name that a requester who writes in language would give the field.
func (f Field) Spelling(language string) string {
	if language == catalog.Japanese {
		return cmp.Or(f.Label.JA, f.japaneseAlias(), f.Name)
	}
	return cmp.Or(f.Label.EN, f.Name)
}

// japaneseAlias returns the first alias that is not in ASCII, or "".
func (f Field) japaneseAlias() string {
	for _, alias := range f.Aliases {
		if utf8.RuneCountInString(alias) != len(alias) {
			return alias
		}
	}
	return ""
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
