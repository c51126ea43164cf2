package route

import (
	"path"
	"regexp"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/mailrun/mailrun/internal/text/fold"
)

// FitsSubject reports whether the expression of a match rule is found in a subject, as typed or with full-width
// letters and half-width kana in their usual forms.
func FitsSubject(expression *regexp.Regexp, subject string) bool {
	return expression.MatchString(subject) || expression.MatchString(norm.NFKC.String(subject))
}

// FitsFile reports whether a file's name fits one of the patterns, such as "*.pdf", in any case and width.
func FitsFile(patterns []string, name string) bool {
	name = fold.String(name)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		fits, _ := path.Match(fold.String(pattern), name) // IsFilePattern has passed it.
		return fits
	})
}

// IsFilePattern reports whether FitsFile can use a pattern.
func IsFilePattern(pattern string) bool {
	pattern = fold.String(pattern)
	_, err := path.Match(pattern, "")
	return err == nil && pattern != "" && path.Base(pattern) == pattern
}
