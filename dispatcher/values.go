package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/layout"
)

// readValues finds the values for d.process in the mail's words.
func (d *decision) readValues(ctx context.Context) {
	mail, router, process := d.mail, d.mailbox.Router, d.process
	form := layout.Form{Fields: process.Params, Locale: process.Locale, Known: d.fromSubject}
	sameProcess := func(subject string) bool {
		match, found := router.Match(notice.Untagged(subject), "")
		return found && match.Process == process.Name
	}
	reading, err := within(ctx, d.budget, func(context.Context) (layout.Reading, error) {
		return form.Request(mail, sameProcess), nil
	})
	if cause, failed := errors.AsType[catalog.Text](err); failed {
		d.unreadable = cmp.Or(d.unreadable, cause)
	}
	d.reading = reading
	d.given = slices.Concat(form.Known, reading.Pairs())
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
