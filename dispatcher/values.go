package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/layout"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/request/value"
)

// readValues finds the values for d.process in the mail's words.
func (d *decision) readValues(ctx context.Context) {
	mail := d.mail
	router := d.mailbox.Router
	process := d.process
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

// hearWithin hands a reply to the engine, with its values read as a request's are. Only the job knows which values and
// which sheet to look for, so it is the whole hearing of a reply with a sheet that is held to the mail's budget.
func (b *batch) hearWithin(ctx context.Context, d decision, r engine.Reply) (outcome string, err error) {
	r.Read = func(fields []value.Field, locale value.Locale) ([]value.Pair, []catalog.Text) {
		reading, err := within(ctx, &budget{readingTime}, func(context.Context) (layout.Reading, error) {
			return layout.Form{Fields: fields, Locale: locale}.Reply(d.mail), nil
		})
		if cause, failed := errors.AsType[catalog.Text](err); failed {
			return nil, []catalog.Text{cause}
		}
		return reading.Pairs(), nil
	}
	if !slices.ContainsFunc(d.mail.Files, func(file parse.File) bool { return sheet.Candidate(file.Name) }) {
		return b.HandleReply(ctx, r)
	}
	outcome, err = within(ctx, d.budget, func(ctx context.Context) (string, error) { return b.HandleReply(ctx, r) })
	for _, cause := range []catalog.Text{tooSlow(), catalog.MailBrokeReader} {
		if errors.Is(err, cause) {
			refused := r
			refused.Files = nil
			refused.Unreadable = cause.In(b.Settings.Language)
			return b.HandleReply(ctx, refused)
		}
	}
	return outcome, err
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
