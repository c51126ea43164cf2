package render

import (
	"bytes"
	"fmt"
	"html/template"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// What the layout's definitions see. A Text is a string or, if it has line breaks to show, HTML.
type (
	page struct {
		Language, Event, Accent string
		Body                    template.HTML
	}
	part struct {
		Accent  string
		Text    any
		Entries []partEntry
	}
	partEntry struct {
		Name string
		Text any
	}
)

// outlookComment matches either end of a conditional comment, which html/template would drop like any comment.
var outlookComment = lazy.Regexp(`<!--\[if [^\]]*\]>(<!--\s*-->|<!-->)?|(<!--)?<!\[endif\]-->`)

// parseLayout reads the built-in layout, and over it the definitions that the folder's layout changes.
func (e *templateSet) parseLayout() (*template.Template, error) {
	custom, _, err := e.override(layoutFile)
	if err != nil {
		return nil, err
	}
	layout := template.New(layoutFile).Funcs(template.FuncMap{
		"verbatim": func(markup string) template.HTML { return template.HTML(markup) }, //nolint:gosec // the layout's own text
	})
	for _, text := range []string{builtIn(layoutFile), custom} {
		text = outlookComment().ReplaceAllStringFunc(text, func(markup string) string {
			return fmt.Sprintf("{{verbatim %q}}", markup)
		})
		if _, err := layout.Parse(text); err != nil {
			return nil, err
		}
	}
	return layout, nil
}

func (e *templateSet) html(scratch *bytes.Buffer, blocks []block, v *view) (string, error) {
	layout, err := e.layout()
	if err != nil {
		return "", err
	}
	colour := accent(v)
	for _, b := range blocks {
		if e.recent.write(scratch, b, colour) {
			continue
		}
		start := scratch.Len()
		entries := partEntries(b)
		if err := layout.ExecuteTemplate(scratch, b.kind, &part{colour, entries[0].Text, entries}); err != nil {
			return "", err
		}
		scratch.WriteByte('\n')
		e.recent.keep(b, colour, scratch.Bytes()[start:])
	}
	body := drain(scratch)
	frame, err := e.frame(layout, page{e.language, v.Event, colour, bodyPlace})
	return strings.ReplaceAll(frame, bodyPlace, body), err
}

// bodyPlace stands for the blocks in a frame.
const bodyPlace = "<mailrun-body>"

// frame is the page around the blocks, which is the same for every notice of an event.
func (e *templateSet) frame(layout *template.Template, p page) (string, error) {
	if frame, found := e.frames.Load(p); found {
		return frame.(string), nil
	}
	var frame strings.Builder
	if err := layout.ExecuteTemplate(&frame, "page", &p); err != nil {
		return "", err
	}
	e.frames.Store(p, frame.String())
	return frame.String(), nil
}

func partEntries(b block) []partEntry {
	entries := make([]partEntry, len(b.entries))
	for i, e := range b.entries {
		entries[i] = partEntry{e.Name, e.Text}
		if b.kind != pre && strings.Contains(e.Text, "\n") {
			lines := strings.ReplaceAll(template.HTMLEscapeString(e.Text), "\n", "<br>\n")
			entries[i].Text = template.HTML(lines) //nolint:gosec // escaped on the line above
		}
	}
	return entries
}

func accent(v *view) string {
	event := v.Event
	if event == notice.Alert && v.Kind == notice.Cleared {
		event = notice.Completed
	}
	switch event {
	case notice.Completed:
		return "#1a7f4b"
	case notice.Rejected:
		return "#a15c00"
	case notice.Failed, notice.Alert:
		return "#b3362d"
	case notice.Cancelled, notice.Withdrawn, notice.Message:
		return "#5b6572"
	}
	return "#2459a6"
}
