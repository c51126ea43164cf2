// Package value reads what people type for a parameter or in a sheet's column, and gives each type one form.
// Whatever can be read two ways is refused, unless a locale settles it.
package value

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/clip"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// The types of a field.
const (
	Text    = "text"
	Integer = "integer"
	Number  = "number"
	Date    = "date"
	Boolean = "boolean"
	Email   = "email"
)

// maxLength is the most characters in a value. A value goes into an environment variable, where Windows
// allows 32,767 UTF-16 units and Linux 128 KiB.
const maxLength = 10000

// Field is a parameter or a column, as the settings declare it.
type Field struct {
	Name     string   `toml:"name"`
	Aliases  []string `toml:"aliases"`
	Type     string   `toml:"type"` // "" is text
	Choices  []string `toml:"choices"`
	Required bool     `toml:"required"`
	Default  string   `toml:"default"`
	Pattern  string   `toml:"pattern"` // a regular expression that the whole value must match
	// Label is what people read in place of the name. They may write it as a name too.
	Label catalog.Label `toml:"label"`
	// Unit is what a number counts, such as 円 or kg. People read it beside the number, and may write it there.
	Unit catalog.Label `toml:"unit"`
}

// Parse returns the one form of typed. The error is a catalog.Text that names the field and the cause.
func (f Field) Parse(typed string, loc Locale) (string, error) {
	typed = trim(typed)
	if err := f.checkSize(typed); err != nil {
		return "", err
	}
	v, cause := f.read(typed, loc)
	if cause != nil {
		return "", f.refuse(typed, cause)
	}
	return f.Accept(v, loc)
}

// Accept is Parse for a value that is already in its type's one form, such as a number stored in a workbook:
// only the length, choices and pattern are checked.
func (f Field) Accept(v string, loc Locale) (string, error) {
	if err := f.checkSize(v); err != nil {
		return "", err
	}
	accepted, cause := f.choose(v, loc)
	if cause == nil {
		accepted, cause = f.match(accepted)
	}
	if cause != nil {
		return "", f.refuse(v, cause)
	}
	return accepted, nil
}

// Problem words a cause, which is a whole sentence, as a problem with this field.
func (f Field) Problem(cause catalog.Text) catalog.Text {
	return catalog.ValueProblem.With(f.Title(), cause)
}

// Hint says what to write, for the form in a rejection.
func (f Field) Hint() catalog.Text {
	switch {
	case len(f.Choices) > 0:
		return catalog.HintChoices.With(catalog.List(f.Choices))
	case f.Pattern != "":
		return catalog.HintPattern.With(f.typeHint(), f.Pattern)
	}
	return f.typeHint()
}

func (f Field) typeHint() catalog.Text {
	switch f.Type {
	case Integer:
		return catalog.HintInteger
	case Number:
		return catalog.HintNumber
	case Date:
		return catalog.HintDate
	case Boolean:
		return catalog.HintBoolean
	case Email:
		return catalog.HintEmail
	}
	return catalog.HintText
}

// A refusal is the rest of a sentence that begins with the refused value.
type refusal = *catalog.Text

func because(cause catalog.Text, args ...any) refusal {
	return new(cause.With(args...))
}

func (f Field) refuse(typed string, cause refusal) catalog.Text {
	return f.Problem(catalog.ValueRefused.With(excerpt(typed), *cause))
}

func (f Field) read(typed string, loc Locale) (string, refusal) {
	switch f.Type {
	case Integer, Number:
		return f.readAmount(f.withoutUnit(typed), loc)
	case Date:
		return readDate(typed, loc)
	case Boolean:
		return readBoolean(typed)
	case Email:
		return readEmail(typed)
	}
	return typed, nil
}

// IsNumeric reports whether the field's values are numbers, whole or not.
func (f Field) IsNumeric() bool { return f.Type == Integer || f.Type == Number }

// IsNeeded reports whether a request must give the field a value.
func (f Field) IsNeeded() bool { return f.Required && f.Default == "" }

// IsFreeText reports whether no words are wrong for the field, so that its type cannot tell a value from prose.
func (f Field) IsFreeText() bool {
	return cmp.Or(f.Type, Text) == Text && len(f.Choices) == 0 && f.Pattern == ""
}

// readAmount refuses "5,000円" and "5万" where the field counts in 千円, since either may be meant in single yen.
func (f Field) readAmount(typed string, loc Locale) (string, refusal) {
	isMark := func(r rune) bool { return r == '\\' || unicode.In(r, unicode.Letter, unicode.Sc) }
	if strings.ContainsFunc(typed, isMark) && ScaleIn(fold.String(f.Unit.EN+" "+f.Unit.JA)) != "" {
		unit := catalog.Text{EN: cmp.Or(f.Unit.EN, f.Unit.JA), JA: cmp.Or(f.Unit.JA, f.Unit.EN)}
		return "", because(catalog.NumberInOtherUnit, unit)
	}
	if f.Type == Integer {
		return readInteger(typed, loc)
	}
	return readNumber(typed, loc, false)
}

// withoutUnit takes the field's own unit off the end of a number. A yen mark stays, since it settles the decimal point.
func (f Field) withoutUnit(typed string) string {
	for _, unit := range []string{f.Unit.EN, f.Unit.JA} {
		if unit == "" || yenMark().FindString(fold.String(unit)) == fold.String(unit) {
			continue
		}
		if number, found := strings.CutSuffix(fold.String(typed), fold.String(unit)); found && !hasPower(typed) {
			return trim(number)
		}
	}
	return typed
}

func (f Field) checkSize(typed string) error {
	if len(typed) > maxLength && utf8.RuneCountInString(typed) > maxLength {
		return f.Problem(catalog.ValueTooLong.With(maxLength))
	}
	if strings.ContainsRune(typed, 0) || !utf8.ValidString(typed) {
		return f.Problem(catalog.ValueNotText)
	}
	return nil
}

// choose returns the choice that v stands for, spelled as in the settings.
func (f Field) choose(v string, loc Locale) (string, refusal) {
	if len(f.Choices) == 0 {
		return v, nil
	}
	folded := fold.String(v)
	for _, choice := range f.Choices {
		if choice, cause := f.read(trim(choice), loc); cause == nil && fold.String(choice) == folded {
			return choice, nil
		}
	}
	return "", because(catalog.NotAChoice, f.Hint())
}

// match returns v if it fits the pattern, or else its half-width form if that does.
func (f Field) match(v string) (string, refusal) {
	if f.Pattern == "" {
		return v, nil
	}
	if pattern, err := regexp.Compile(`^(?:` + f.Pattern + `)$`); err == nil {
		for _, form := range []string{v, norm.NFKC.String(v)} {
			if pattern.MatchString(form) {
				return form, nil
			}
		}
	}
	return "", because(catalog.NotThePattern, f.Pattern)
}

// IsBlank knows white space, and the zero-width spaces and direction marks that come along with pasted text.
func IsBlank(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Cf, r)
}

func trim(s string) string { return strings.TrimFunc(s, IsBlank) }

// excerpt keeps a quoted value to one short line.
func excerpt(s string) string {
	const most = 60
	return clip.Line(s, most)
}
