package render

import (
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// namesShown is how many names a list gives before it counts the rest.
const namesShown = 10

// helpers are the functions that templates call. docs/reference/notices.md promises them.
func (m marker) helpers(language string) template.FuncMap {
	of := func(kind string) func(any) string {
		return func(text any) string { return m.mark(kind, "", textOf(text)) }
	}
	return template.FuncMap{
		"title": of(title), "heading": of(heading), "paragraph": of(paragraph), "item": of(list),
		"pre": of(pre), "quote": of(quote), "note": of(note),
		"row":    func(name string, value any) string { return m.mark(table, name, textOf(value)) },
		"button": m.button,
		"form":   func(fields []notice.Param) string { return m.mark(pre, "", form(fields)) },
		"lines":  func(text string) []string { return strings.Split(text, "\n") },
		"names":  func(all []string) string { return names(all, language) },
	}
}

func textOf(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return fmt.Sprint(value)
}

// button takes no web link: scanners open those, and a requester's value must not become one.
func (m marker) button(label, link string) (string, error) {
	if link != "" && !strings.HasPrefix(link, "mailto:") {
		return "", errors.New("a button's link must start with mailto")
	}
	return m.mark(buttons, label, link), nil
}

// form has no hints, which would be read as values when the lines come back unfilled.
func form(fields []notice.Param) string {
	var lines strings.Builder
	for _, field := range fields {
		lines.WriteString(oneLine(field.Name) + ": " + oneLine(field.Value) + "\n")
	}
	return lines.String()
}

func names(all []string, language string) string {
	shown := oneLine(catalog.List(all[:min(len(all), namesShown)]).In(language))
	if len(all) <= namesShown {
		return shown
	}
	return catalog.AndMoreNames.With(shown, len(all)-namesShown).In(language)
}
