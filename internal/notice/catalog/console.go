package catalog

import (
	"cmp"
	"slices"
	"sync"
)

// Console returns one of the console's messages, which is looked up by its English so that pages can be read as they
// are written. Its arguments are those of [Text.With].
func Console(english string, args ...any) Text {
	return Text{EN: english, JA: cmp.Or(consoleJapanese()[english], english)}.With(args...)
}

func consoleMessages() []Text {
	return slices.Concat(consolePages, consoleOverview, consoleJob, consoleActions, consoleRefusals)
}

var consoleJapanese = sync.OnceValue(func() map[string]string {
	japanese := map[string]string{}
	for _, message := range consoleMessages() {
		japanese[message.EN] = message.JA
	}
	return japanese
})
