// Package catalog holds every sentence that mailrun's code says to people, in English and in polite Japanese.
// It has a file for each area of the product. The prose of notices is in the templates instead.
package catalog

import (
	"fmt"
	"strings"
)

// The languages.
const (
	English  = "en"
	Japanese = "ja"
)

// IsLanguage reports whether code is one of them.
func IsLanguage(code string) bool { return code == English || code == Japanese }

// Text is one message in both languages. As an error it means that the request is wrong, not the system: it names
// the cause and what the sender can do about it.
type Text struct {
	EN string `json:"en"`
	JA string `json:"ja"`
}

// Plain is text that is the same in both languages, such as a name or a step's own output.
func Plain(text string) Text { return Text{text, text} }

// With fills in a message's placeholders, which are those of fmt. An argument that is itself a Text appears in the
// matching language. Where the word order differs, a message numbers them, as in %[2]s.
func (t Text) With(args ...any) Text {
	return Text{EN: t.fill(English, args), JA: t.fill(Japanese, args)}
}

func (t Text) fill(language string, args []any) string {
	plain := make([]any, len(args))
	for i, arg := range args {
		if text, ok := arg.(Text); ok {
			arg = text.In(language)
		}
		plain[i] = arg
	}
	return fmt.Sprintf(t.In(language), plain...)
}

// Join puts each text on a line of its own.
func Join(texts []Text) Text { return JoinWith(texts, Plain("\n")) }

// JoinWith puts a separator between the texts.
func JoinWith(texts []Text, separator Text) Text {
	var en, ja []string
	for _, text := range texts {
		en = append(en, text.EN)
		ja = append(ja, text.JA)
	}
	return Text{EN: strings.Join(en, separator.EN), JA: strings.Join(ja, separator.JA)}
}

// List joins names as a sentence does.
func List(names []string) Text {
	return Text{EN: strings.Join(names, ", "), JA: strings.Join(names, "、")}
}

// In returns the text in a language.
func (t Text) In(language string) string {
	if language == Japanese {
		return t.JA
	}
	return t.EN
}

// IsZero reports whether there is no text.
func (t Text) IsZero() bool { return t == Text{} }

func (t Text) Error() string { return t.EN }
