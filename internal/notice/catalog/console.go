package catalog

import "cmp"

// Console returns one of the console's messages, which is looked up by its English so that pages can be read as they
// are written. Its arguments are those of [Text.With].
func Console(english string, args ...any) Text {
	return Text{EN: english, JA: cmp.Or(consoleJapanese[english], english)}.With(args...)
}

var consoleJapanese = map[string]string{}
