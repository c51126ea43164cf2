package dispatcher

import (
	"maps"
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/layout"
	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/request/value"
)

// readValues finds the values for d.process in the mail's words. fromSubject has those that its subject gave.
func (d *decision) readValues(router *route.Router, fromSubject map[string]string) {
	form := layout.Form{Fields: d.process.Params, Locale: d.process.Locale}
	for _, name := range slices.Sorted(maps.Keys(fromSubject)) {
		form.Known = append(form.Known, value.Pair{Name: name, Value: fromSubject[name]})
	}
	d.reading = form.Request(d.mail, func(subject string) bool {
		match, found := router.Match(notice.Untagged(subject), "")
		return found && match.Process == d.process.Name
	})
	d.given = slices.Concat(form.Known, d.reading.Pairs())
}

// notes tell the sender what they might not expect of how their request was read.
func (d decision) notes() []catalog.Text {
	notes := slices.Clone(d.reading.Notes)
	if len(d.mail.Unopened) > 0 {
		notes = append(notes, catalog.NoteUnopened.With(catalog.List(d.mail.Unopened)))
	}
	if len(d.mail.Doubtful) > 0 {
		notes = append(notes, catalog.NoteLogos.With(catalog.List(d.mail.Doubtful)))
	}
	return notes
}
