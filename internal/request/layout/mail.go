package layout

import (
	"iter"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Reply reads the values in an answer to a notice. What it quotes is the robot's own form, and is never read.
func (f Form) Reply(mail *parse.Mail) Reading {
	f.Sender = mail.FromName
	f.Address = mail.From
	return f.Text(mail.Tabbed)
}

// Request reads the values in a mail that asks for a job. They are the sender's own or, if there are none, those of the
// mail that it forwards. sameProcess says whether an earlier mail's subject asks for the same process.
func (f Form) Request(mail *parse.Mail, sameProcess func(subject string) bool) Reading {
	if len(f.Fields) == 0 {
		return Reading{}
	}
	own := f.Reply(mail)
	f.accountForSignature(&own, mail)
	earlier := f.readEarlier(mail.Earlier, true)
	switch {
	case len(own.Values) > 0, route.IsReply(mail.Subject) && !slices.ContainsFunc(earlier, earlierReading.isForwarded):
		f.passOverEarlier(&own, earlier, sameProcess)
	case len(mail.Unopened) == 0 && slices.ContainsFunc(mail.Earlier, func(e parse.Earlier) bool { return e.Unreadable }):
		own.Problems = append(own.Problems, catalog.ForwardUnreadable)
	case len(earlier) > 0:
		f.takeEarlier(&own, earlier)
	}
	return own
}

// earlierReading is what an earlier mail says. It counts as forwarded only if every mail around it is.
type earlierReading struct {
	parse.Earlier
	Reading
}

func (e earlierReading) isForwarded() bool { return e.Forwarded }

// readEarlier returns the outermost earlier mails that have anything to say about the fields.
func (f Form) readEarlier(mails []parse.Earlier, forwarded bool) (found []earlierReading) {
	f.Sender = ""
	for _, mail := range mails {
		if mail.Unreadable {
			continue
		}
		mail.Forwarded = mail.Forwarded && forwarded
		f.Address = mail.From
		reading := f.Text(mail.Text)
		if !mail.Forwarded {
			reading.Questions = nil // History is not worth a question unless it plainly has values.
		}
		if reading.isEmpty() {
			found = append(found, f.readEarlier(mail.Earlier, mail.Forwarded)...)
			continue
		}
		for i := range reading.Values {
			reading.Values[i].Earlier = true
		}
		for i := range reading.PassedOver {
			reading.PassedOver[i].Earlier = true
		}
		found = append(found, earlierReading{mail, reading})
	}
	return found
}

// passOverEarlier accounts for earlier values where the sender has typed their own. A forwarded request for the same
// process may be meant with the sender's changes, or be only an example, so a value that it alone has is asked about.
func (f Form) passOverEarlier(own *Reading, earlier []earlierReading, sameProcess func(string) bool) {
	for _, mail := range earlier {
		isRequest := mail.Forwarded && sameProcess(mail.Subject)
		for field, v := range f.firstValues(mail.Values) {
			switch {
			case own.has(v.Name) || f.knows(field):
				own.passOver(v.Place, catalog.OwnValueWins)
			case isRequest:
				own.ask(field, catalog.OnlyInForward.With(v.Text))
			case mail.Forwarded:
				own.passOver(v.Place, catalog.OwnValueWins)
				own.note(catalog.NoteForwardUnused.With(v.Text))
			default:
				own.passOver(v.Place, catalog.IsHistory)
			}
		}
	}
}

// takeEarlier reads a mail whose only values are in earlier ones. One forwarded mail is the request; anything else is
// asked about.
func (f Form) takeEarlier(own *Reading, earlier []earlierReading) {
	if mail := earlier[0]; len(earlier) == 1 && mail.Forwarded {
		own.Values = mail.Values
		own.PassedOver = append(own.PassedOver, mail.PassedOver...)
		own.Notes = append(own.Notes, mail.Notes...)
		own.note(catalog.NoteFromForward)
		own.addQuestions(mail.Questions...)
		return
	}
	for _, mail := range earlier {
		why := catalog.OnlyInHistory
		if mail.Forwarded {
			why = catalog.InSeveralForwards
		}
		for field, v := range f.firstValues(mail.Values) {
			if !f.knows(field) {
				own.ask(field, why.With(v.Text))
			}
		}
		own.addQuestions(mail.Questions...)
	}
}

// firstValues yields each field that has a value, with its first.
func (f Form) firstValues(values []Value) iter.Seq2[value.Field, Value] {
	return func(yield func(value.Field, Value) bool) {
		for _, field := range f.Fields {
			at := slices.IndexFunc(values, func(v Value) bool { return v.Name == field.Name && v.Value != "" })
			if at >= 0 && !yield(field, values[at]) {
				return
			}
		}
	}
}

func (f Form) knows(field value.Field) bool {
	return slices.ContainsFunc(f.Known, func(pair value.Pair) bool { return pair.Name == field.Name })
}

// accountForSignature looks at the "name: value" lines in and below the signature, which are never read. One that no
// signature would hold, such as an amount in a postscript, is asked about.
func (f Form) accountForSignature(own *Reading, mail *parse.Mail) {
	if mail.Written == mail.Text {
		return
	}
	inText := map[string]bool{}
	for line := range strings.SplitSeq(mail.Text, "\n") {
		inText[line] = true
	}
	signature := slices.DeleteFunc(strings.Split(mail.Written, "\n"), func(line string) bool { return inText[line] || line == "" })
	// Details of another person, under a heading, look like the sender's own card.
	headed := len(own.Values) == 0 && len(signature) > 0 && isHeading(signature[0])
	for field, v := range f.firstValues(f.Text(strings.Join(signature, "\n")).Values) {
		v.Line = 0
		unlikely := field.IsNumeric() || field.Type == value.Date || len(own.Values) == 0 && !takesProse(field)
		unlikely = unlikely && !isOnCards(field) && field.Type != value.Email
		if (unlikely || headed) && !own.has(field.Name) && !f.knows(field) {
			own.ask(field, catalog.OnlyInSignature.With(v.Text))
		} else {
			own.passOver(v.Place, catalog.IsSignature)
		}
	}
}
