package value

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// Validate checks fields as the settings declare them. The error has a line for each mistake, which names the
// field, the key and the fix.
func Validate(fields []Field, loc Locale) error {
	var mistakes []error
	owners := map[string]int{}
	for i, f := range fields {
		if err := f.validate(loc); err != nil {
			mistakes = append(mistakes, fmt.Errorf("%q: %w", f.Name, err))
		}
		for _, spelling := range f.Spellings() {
			key := nameKey(spelling)
			if owner, taken := owners[key]; taken && owner != i {
				mistakes = append(mistakes, fmt.Errorf("%q: name or aliases: %q also names %q; give each its own spellings", f.Name, spelling, fields[owner].Name))
			}
			owners[key] = i
		}
	}
	return errors.Join(mistakes...)
}

func (f Field) validate(loc Locale) error {
	if !validName(f.Name) {
		return errors.New("name: write a lower-case letter, then lower-case letters, digits or _; other spellings go in aliases")
	}
	for _, alias := range f.Aliases {
		if nameKey(alias) == "" || len(alias) > maxNameLength {
			return fmt.Errorf("aliases: %q is not a name; write a word or a few, in at most %d bytes", alias, maxNameLength)
		}
	}
	for _, label := range []string{f.Label.EN, f.Label.JA} {
		if label != "" && nameKey(label) == "" || len(label) > maxNameLength || strings.ContainsFunc(label, endsLine) {
			return fmt.Errorf("label: %q is not a name; write a word or a few, in at most %d bytes", label, maxNameLength)
		}
	}
	if f.Unit != (catalog.Label{}) && !f.IsNumeric() {
		return errors.New(`unit: only a number has one; add type = "integer" or "number", or remove it`)
	}
	if types := []string{Text, Integer, Number, Date, Boolean, Email}; f.Type != "" && !slices.Contains(types, f.Type) {
		return fmt.Errorf("type: %q is not a type; write one of %s", f.Type, strings.Join(types, ", "))
	}
	if _, err := regexp.Compile(f.Pattern); err != nil {
		return fmt.Errorf("pattern: %w; write a regular expression in RE2 syntax", err)
	}
	if err := f.validateChoices(loc); err != nil {
		return fmt.Errorf("choices: %w", err)
	}
	if _, err := f.Absent(loc); err != nil && f.Default != "" {
		return fmt.Errorf("default: %w", err)
	}
	return nil
}

func validName(name string) bool {
	return name != "" && name[0] >= 'a' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

func (f Field) validateChoices(loc Locale) error {
	free := Field{Name: f.Name, Type: f.Type, Pattern: f.Pattern}
	seen := map[string]bool{}
	for _, choice := range f.Choices {
		v, err := free.Parse(choice, loc)
		if err != nil {
			return err
		}
		v = fold.String(v)
		if v == "" || seen[v] {
			return fmt.Errorf("%q is empty, or differs from another choice only in case, width or spelling; remove it", choice)
		}
		seen[v] = true
	}
	return nil
}

func endsLine(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' }
