package render

import (
	"bytes"
	"html"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
)

// What the layout's definitions see. Text is escaped here, once, which costs far less than html/template's
// escaping at every use.
type (
	page struct{ Language, Event, Accent, Body string }
	part struct {
		Accent, Text string
		Entries      []entry
	}
)

func (e *edition) html(scratch *bytes.Buffer, blocks []block, v *view) (string, error) {
	layout, err := e.layout()
	if err != nil {
		return "", err
	}
	p := &part{Accent: accent(v)}
	for _, b := range blocks {
		p.Entries = escape(p.Entries[:0], b)
		p.Text = p.Entries[0].Text
		if err := layout.ExecuteTemplate(scratch, b.kind, p); err != nil {
			return "", err
		}
		scratch.WriteByte('\n')
	}
	err = layout.ExecuteTemplate(scratch, "page", &page{e.language, v.Event, p.Accent, drain(scratch)})
	return drain(scratch), err
}

func escape(escaped []entry, b block) []entry {
	for _, e := range b.entries {
		e.Name, e.Text = html.EscapeString(e.Name), html.EscapeString(e.Text)
		if b.kind != pre {
			e.Text = strings.ReplaceAll(e.Text, "\n", "<br>\n")
		}
		escaped = append(escaped, e)
	}
	return escaped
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
	case notice.Cancelled, notice.Message:
		return "#5b6572"
	}
	return "#2459a6"
}
