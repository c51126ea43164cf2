package dispatcher

import (
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/layout"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Source says where a parameter's value came from.
type Source struct {
	Name string `json:"name"`
	// In is "subject", "text", "forward" or "default".
	In string `json:"in"`
	// Line counts from 1 in the sender's own words, or in the forwarded mail's. Text is that line, shortened.
	Line int    `json:"line,omitempty"`
	Text string `json:"text,omitempty"`
	// Layout names the way in which the value was written, such as "value below".
	Layout string `json:"layout,omitempty"`
}

// PassedOver is a line that looks like a value, or a picture, that was not taken.
type PassedOver struct {
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

// explainValues adds to a verdict the parameters, where each came from, and what was passed over.
func (d decision) explainValues(v *Verdict, language string) {
	v.ForwardedFrom = d.mail.ForwardedFrom
	v.Sources = []Source{}
	v.PassedOver = []PassedOver{}
	v.Notes = []string{}
	for _, line := range d.reading.PassedOver {
		v.PassedOver = append(v.PassedOver, PassedOver{line.Text, line.Why.In(language)})
	}
	for _, name := range d.mail.Logos {
		v.PassedOver = append(v.PassedOver, PassedOver{name, catalog.IsLogo.In(language)})
	}
	notes := d.notes()
	if d.checked != nil {
		notes = d.checked.Notes // with the sheet's
	}
	for _, note := range notes {
		v.Notes = append(v.Notes, note.In(language))
	}
	if d.process == nil {
		return
	}
	v.Params = value.Resolve(d.process.Params, nil, d.given, d.process.Locale).Values
	for _, field := range d.process.Params {
		if _, has := v.Params[field.Name]; has {
			v.Sources = append(v.Sources, d.source(field))
		}
	}
}

func (d decision) source(field value.Field) Source {
	source := Source{Name: field.Name, In: "default"}
	if at := slices.IndexFunc(d.reading.Values, func(v layout.Value) bool { return v.Name == field.Name }); at >= 0 {
		read := d.reading.Values[at]
		source = Source{Name: field.Name, In: "text", Line: read.Line, Text: read.Text, Layout: read.Rule}
		if read.Earlier {
			source.In = "forward"
		}
	} else if slices.ContainsFunc(d.given, func(pair value.Pair) bool { return pair.Name == field.Name }) {
		source.In = "subject"
	}
	return source
}

// explainSheet adds to a verdict how its sheet was read, if it has one that could be.
func (d decision) explainSheet(v *Verdict, language string) {
	if d.checked == nil || d.checked.Sheet() == nil {
		return
	}
	for _, line := range d.checked.Sheet().Explain() {
		v.Sheet = append(v.Sheet, line.In(language))
	}
}
