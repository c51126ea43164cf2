package render

import (
	"bytes"
	"strings"
)

// plain sets blocks as plain text. It has no buttons: their links are unreadable, and a reply does the same.
func plain(text *bytes.Buffer, blocks []block) {
	previous := ""
	for _, b := range blocks {
		if b.kind == buttons {
			continue
		}
		if previous != "" && previous != heading {
			text.WriteByte('\n')
		}
		if b.kind == note && previous != note {
			text.WriteString("-- \n") // RFC 3676 4.3
		}
		for _, e := range b.entries {
			writePlain(text, b.kind, e)
		}
		previous = b.kind
	}
}

// writePlain sets off the later lines of an entry, so that a value cannot pose as another row.
func writePlain(text *bytes.Buffer, kind string, e entry) {
	first := ""
	later := "\n"
	end := "\n"
	switch kind {
	case heading:
		first = "== "
		end = " ==\n"
	case table:
		first = e.Name + ": "
		later = "\n    "
	case list:
		first = "- "
		later = "\n  "
	case quote:
		first = "| "
		later = "\n| "
	}
	text.WriteString(first)
	text.WriteString(strings.ReplaceAll(e.Text, "\n", later))
	text.WriteString(end)
}
