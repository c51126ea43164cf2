package dispatcher

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/mail/verify"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/layout"
	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// The actions.
const (
	ignore  = "ignore"
	leave   = "leave"
	reply   = "reply"
	reject  = "reject"
	enqueue = "queue"
)

// decision is what to do with a mail.
type decision struct {
	action, reason string
	mailbox        *settings.Mailbox
	mail           *parse.Mail
	mailID         string
	budget         *budget
	trust          verify.Verdict
	allowed        bool
	// automatic is the sign that no person wrote the mail, if there is one. Such mail is never answered.
	automatic string
	// unreadable is why the mail could not be read in full, if it could not.
	unreadable catalog.Text
	// refusal is why a mail is rejected without a job.
	refusal catalog.Text
	// missed is set for an ignored mail that was meant for a process, so that the admins hear of it.
	missed bool
	// answers is set if the mail answers a notice, and ref once it is also verified. If the mail is ignored even so,
	// only that job can say whether its sender has a part in it.
	answers bool
	ref     *notice.Ref

	choice
	// given has the values in the mail, and checked what they come to, if it has got that far.
	given   []value.Pair
	checked *engine.Checked
	// reading is how the values were found in its words.
	reading layout.Reading
}

// decide applies the first rule that fits. It depends on the mail, the settings and the people file alone, and for
// "dkim" on DNS. An error means that there is no verdict yet.
func decide(ctx context.Context, s *settings.Settings, m fetched) (decision, error) {
	d, err := read(ctx, s, m).judge(ctx, s, m)
	if ctx.Err() != nil {
		return d, ctx.Err()
	}
	if err == nil && d.mailbox.Leaves() && d.isUnmatched() {
		d.action = leave
	}
	return d, err
}

func (d decision) judge(ctx context.Context, s *settings.Settings, m fetched) (_ decision, err error) {
	ref, answers := notice.Find(d.mail.Subject, d.mail.Thread)
	d.answers = answers
	if d.allowed, err = s.Admits(d.mailbox.Senders.Allow, d.mail.From); err != nil {
		return d, err
	}
	if d.choice, err = d.choose(s); err != nil {
		return d, err
	}
	if d.process != nil {
		d.readValues(ctx)
	}
	if d.automatic != "" && (!d.byMatch || !d.mayMatch(s)) {
		return d.ignoreAutomatic(s), nil
	}
	approver := answers && slices.Contains(s.Named(), d.mail.From)
	stranger := !d.allowed && !approver
	if stranger && (ref.Job == "" || d.mail.From == "") {
		return d.to(ignore, notAllowed(d.mail.From)), nil
	}
	if err := d.verify(m); err != nil && !stranger {
		return d, err
	}
	if !d.trust.Verified {
		d.missed = d.byMatch
		return d.to(ignore, "the sender is not verified: "+d.trust.Reason), nil
	}
	if answers {
		d.ref = &ref
	}
	switch {
	case stranger:
		return d.to(ignore, notAllowed(d.mail.From)), nil
	case answers:
		return d.to(reply, strings.TrimSpace("it answers a notice "+notice.Ref{Job: ref.Job}.Tag())), nil
	case !d.byMatch && route.IsHelp(d.mail.Subject):
		return d.to(reply, "it asks for help"), nil
	}
	return d.judgeRequest(ctx, s)
}

func (d decision) to(action, reason string) decision {
	d.action = action
	d.reason = reason
	return d
}

// isUnmatched reports whether a mail is none of the robot's business: no process takes it, and it answers no notice.
func (d decision) isUnmatched() bool {
	switch d.action {
	case ignore:
		return d.ref == nil
	case reject:
		return d.process == nil || d.closed || d.refusal == catalog.IsPasswordMail // People need it to open the files.
	case reply:
		return !d.answers && !d.mailbox.HasOffers()
	}
	return false
}

// read takes from a mail all that can be read, whoever sent it.
func read(ctx context.Context, s *settings.Settings, m fetched) decision {
	d := decision{mailbox: m.mailbox, budget: &budget{readingTime}}
	var err error
	if m.stream == nil {
		d.mail, err = within(ctx, d.budget, func(context.Context) (*parse.Mail, error) {
			return parse.Read(m.raw, m.mailbox.Reading.Encoding)
		})
	} else {
		err = catalog.MailTooLarge.With(s.Limits.MailMB)
	}
	if d.mail == nil {
		d.mail = readHeader(ctx, m)
	}
	d.mailID = id(d.mail)
	d.unreadable, _ = errors.AsType[catalog.Text](err)
	if sign := verify.Automatic(d.mail.Header, d.mail.From, d.mail.Subject); sign != "" {
		d.automatic = "it is " + sign
	} else if s.IsRobot(d.mail.From) {
		d.automatic = "it is from the robot's own address"
	}
	return d
}

// readHeader finds whom to answer about a mail that cannot be read. If even that fails, the mail has no sender.
func readHeader(ctx context.Context, m fetched) *parse.Mail {
	mail, _ := within(ctx, &budget{headerTime}, func(context.Context) (*parse.Mail, error) {
		return parse.ReadHeader(m.raw, m.mailbox.Reading.Encoding)
	})
	return cmp.Or(mail, &parse.Mail{})
}

// mayMatch is false for the automatic mail that no process can take: bounces, receipts and a robot's own mail.
func (d decision) mayMatch(s *settings.Settings) bool {
	return !s.IsRobot(d.mail.From) && !verify.IsFeedback(d.mail.Header, d.mail.From, d.mail.Subject)
}

// ignoreAutomatic notes whether only the lack of automatic = true kept the mail from a process.
func (d decision) ignoreAutomatic(s *settings.Settings) decision {
	if d.byMatch {
		d.choice = choice{}
	}
	p := d.firstFit(s)
	if p == nil || !d.allowed || d.answers || !d.mayMatch(s) || verify.IsAutoReply(d.mail.Header, d.mail.Subject) {
		return d.to(ignore, d.automatic)
	}
	d.missed = true
	return d.to(ignore, d.automatic+", and "+p.Name+" lacks automatic = true")
}

func notAllowed(from string) string {
	if from == "" {
		return "it has no single, readable From address"
	}
	return from + " is not in senders.allow"
}

func (d *decision) verify(m fetched) error {
	policy := verify.Policy{Verify: d.mailbox.Senders.Verify, AuthservID: d.mailbox.Senders.AuthservID}
	var unanswered error
	check := func(whole io.Reader) error {
		d.trust, unanswered = policy.Check(d.mail.Header, d.mail.From, whole)
		return nil
	}
	if m.stream == nil || policy.Verify != "dkim" {
		_ = check(bytes.NewReader(m.raw))
	} else if err := m.stream(check); err != nil {
		return err
	}
	if unanswered != nil {
		return notYet{unanswered}
	}
	return nil
}

// notYet is an error that concerns one mail alone, and may pass.
type notYet struct{ error }

func (d decision) judgeRequest(ctx context.Context, s *settings.Settings) (decision, error) {
	d.refusal = d.refuse(s)
	if !d.refusal.IsZero() {
		return d.to(reject, d.refusal.In(s.Language)), nil
	}
	checked, err := within(ctx, d.budget, func(ctx context.Context) (engine.Checked, error) {
		return engine.Check(ctx, s, d.process, d.given, attachments(d.mail))
	})
	if cause, refused := errors.AsType[catalog.Text](err); refused {
		d.refusal = cause
		return d.to(reject, cause.In(s.Language)), nil
	}
	if err != nil {
		return d, notYet{err}
	}
	checked.Problems = slices.Concat(d.reading.Problems, checked.Problems)
	checked.Notes = slices.Concat(d.notes(), checked.Notes)
	d.checked = &checked
	switch {
	case len(checked.Problems) > 0:
		return d.to(reject, checked.Reason(s.Language)), nil
	case d.byMatch:
		return d.to(enqueue, "it fits the match of "+d.process.Name), nil
	}
	return d.to(enqueue, "it asks for "+d.process.Name), nil
}

// refuse says why a mail makes no job at all. It is zero if the mail makes one.
func (d decision) refuse(s *settings.Settings) catalog.Text {
	switch {
	case !d.byMatch && d.mailbox.HasOffers() && route.IsReply(d.mail.Subject):
		return catalog.ReplyToNoNotice
	case !d.unreadable.IsZero():
		return d.unreadable
	case d.closed:
		return catalog.ProcessNotOpen.With(d.process.Title())
	case d.isPasswordMail():
		return catalog.IsPasswordMail
	case d.process != nil:
		return d.notMeant(s)
	case d.mailbox.HasOffers():
		return catalog.NoSuchSubject
	}
	if patterns := d.wantedFiles(s); patterns != "" {
		return catalog.NoFileFits.With(patterns)
	}
	return catalog.NoRuleFits
}
