package program

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

const (
	hidden = "[hidden]"
	// shortestLine is the least length at which one line of a longer secret, such as a private key, is hidden alone.
	shortestLine = 16
)

// A Mask hides secrets in text. A nil Mask hides nothing. It is safe for concurrent use.
type Mask struct {
	// forms are the ways in which the secrets may be written, the longest first.
	forms    []string
	replacer *strings.Replacer
}

// NewMask hides each secret as it stands, without the spaces around it, inside a JSON string, and line by line.
func NewMask(secrets []string) *Mask {
	var forms []string
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if secret == "" {
			continue
		}
		forms = append(forms, secret)
		forms = append(forms, inJSON(secret)...)
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			if len(line) >= shortestLine {
				forms = append(forms, line)
			}
		}
	}
	// Where one secret starts with another, the longer must be tried first.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	forms = slices.Compact(forms)
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, hidden)
	}
	return &Mask{forms: forms, replacer: strings.NewReplacer(pairs...)}
}

// inJSON returns text as JSON encoders write it, with and without their optional escapes.
func inJSON(text string) []string {
	var forms []string
	for _, escapeHTML := range []bool{false, true} {
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(escapeHTML)
		_ = encoder.Encode(text) // A string can always be encoded.
		form := strings.TrimSuffix(quoted.String()[1:], "\"\n")
		forms = append(forms, form, string(escapeToASCII([]byte(form))))
	}
	return forms
}

// Hide replaces each secret in text.
func (m *Mask) Hide(text string) string {
	if m == nil || len(m.forms) == 0 || text == "" {
		return text
	}
	return m.replacer.Replace(text)
}

// hideBeforeCut is Hide for text whose end was cut off, perhaps in the middle of a secret.
func (m *Mask) hideBeforeCut(text string) string {
	return m.hideAtCut(text, func(text, secret string, n int) (string, bool) { return strings.CutSuffix(text, secret[:n]) })
}

// hideAfterCut is Hide for text whose start was cut off.
func (m *Mask) hideAfterCut(text string) string {
	return m.hideAtCut(text, func(text, secret string, n int) (string, bool) {
		return strings.CutPrefix(text, secret[len(secret)-n:])
	})
}

// hideAtCut also removes the longest part of a secret that cut finds, which is given the part's length.
func (m *Mask) hideAtCut(text string, cut func(text, secret string, n int) (string, bool)) string {
	if m == nil {
		return text
	}
	text = m.Hide(text)
	shortest := text
	for _, form := range m.forms {
		for n := 1; n < len(form); n++ {
			if rest, found := cut(text, form, n); found && len(rest) < len(shortest) {
				shortest = rest
			}
		}
	}
	return strings.ToValidUTF8(shortest, "")
}
