// Package phrase holds sentences meant for a requester, in every language that notices are written in.
package phrase

import (
	"fmt"
	"strings"
)

// Text is one message in English and in polite Japanese. As an error it means that the request is wrong,
// not the system: it names the cause and what the sender can do about it.
type Text struct{ EN, JA string }

// New formats both languages with the same arguments. An argument that is itself a Text appears in the
// matching language. Use %[2]s and the like where the word order differs.
func New(en, ja string, args ...any) Text {
	return Text{EN: format("en", en, args), JA: format("ja", ja, args)}
}

func format(language, layout string, args []any) string {
	plain := make([]any, len(args))
	for i, arg := range args {
		if text, ok := arg.(Text); ok {
			arg = text.In(language)
		}
		plain[i] = arg
	}
	return fmt.Sprintf(layout, plain...)
}

// Join puts each text on a line of its own.
func Join(texts []Text) Text {
	var en, ja []string
	for _, text := range texts {
		en, ja = append(en, text.EN), append(ja, text.JA)
	}
	return Text{EN: strings.Join(en, "\n"), JA: strings.Join(ja, "\n")}
}

// In returns the text in language, "en" or "ja".
func (t Text) In(language string) string {
	if language == "ja" {
		return t.JA
	}
	return t.EN
}

func (t Text) Error() string { return t.EN }
