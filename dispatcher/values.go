package dispatcher

import (
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/layout"
)

// readValues finds the values for d.process in the mail's words.
func (d *decision) readValues() {
	form := layout.Form{Fields: d.process.Params, Locale: d.process.Locale, Known: d.fromSubject}
	d.reading = form.Request(d.mail, func(subject string) bool {
		match, found := d.mailbox.Router.Match(notice.Untagged(subject), "")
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
