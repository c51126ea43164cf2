package dispatcher

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/mail/verify"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// The actions.
const (
	ignore  = "ignore"
	reply   = "reply"
	reject  = "reject"
	enqueue = "queue"
)

// decision is what to do with a mail.
type decision struct {
	action, reason string
	mail           *parse.Mail
	trust          verify.Verdict
	allowed        bool
	// unreadable is why the mail could not be read in full, if it could not.
	unreadable string
	// ref is set if the mail answers a notice. If the mail is ignored even so, only that job can say whether
	// its sender is an approver, since an operator may have assigned them.
	ref *notice.Ref
	// process is what the mail asks for, and checked its parameters, if it has got that far.
	process *settings.Process
	given   []value.Pair
	checked *engine.Checked
}

// decide applies the first rule that fits. It depends on the mail and the settings alone, and for "dkim" on DNS;
// an error means that there is no verdict yet.
func decide(s *settings.Settings, m fetched) (decision, error) {
	d := read(s, m)
	if sign := automatic(s, d.mail); sign != "" {
		return d.to(ignore, sign), nil
	}
	ref, answers := notice.Find(d.mail.Subject, d.mail.Thread)
	approver := answers && slices.Contains(s.Named(), d.mail.From)
	stranger := !d.allowed && !approver
	if stranger && (ref.Token == "" || d.mail.From == "") {
		return d.to(ignore, notAllowed(d.mail.From)), nil
	}
	if err := d.verify(s, m); err != nil && !stranger {
		return d, err
	}
	if !d.trust.Verified {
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
	case route.IsHelp(d.mail.Subject):
		return d.to(reply, "it asks for help"), nil
	}
	return d.judgeRequest(s)
}

func (d decision) to(action, reason string) decision {
	d.action, d.reason = action, reason
	return d
}

// read takes from a mail all that can be read, whoever sent it.
func read(s *settings.Settings, m fetched) (d decision) {
	var err error
	if m.stream == nil {
		d.mail, err = parse.Read(m.raw, m.mailbox.Reading.Encoding)
	} else {
		d.mail, _ = parse.ReadHeader(m.raw, m.mailbox.Reading.Encoding) // its size is the cause to name
		err = catalog.New("The mail is larger than the limit of %d MB. Please send smaller or fewer files.",
			"メールのサイズが上限（%d MB）を超えています。添付ファイルを小さくするか、分けてお送りください。", s.Limits.MailMB)
	}
	if problem, ok := errors.AsType[catalog.Text](err); ok {
		d.unreadable = problem.In(s.Language)
	}
	d.allowed = s.Senders.Allow.Allows(d.mail.From)
	if match, found := m.mailbox.Router.Match(notice.Untagged(d.mail.Subject), d.mail.Text); found {
		d.process = s.Process(match.Process)
		for _, name := range slices.Sorted(maps.Keys(match.Params)) {
			d.given = append(d.given, value.Pair{Name: name, Value: match.Params[name]})
		}
		d.given = append(d.given, value.Lines(d.mail.Text, d.process.Params)...)
	}
	return d
}

func automatic(s *settings.Settings, mail *parse.Mail) string {
	if sign := verify.Automatic(mail.Header, mail.From); sign != "" {
		return "it is " + sign
	}
	if strings.EqualFold(mail.From, s.Robot.Address) {
		return "it is from the robot's own address"
	}
	return ""
}

func notAllowed(from string) string {
	if from == "" {
		return "it has no single, readable From address"
	}
	return from + " is not in senders.allow"
}

func (d *decision) verify(s *settings.Settings, m fetched) error {
	policy := verify.Policy{Verify: s.Senders.Verify, AuthservID: s.Senders.AuthservID}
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

func (d decision) judgeRequest(s *settings.Settings) (decision, error) {
	if cause := d.refusal(s); cause != "" {
		return d.to(reject, cause), nil
	}
	checked, err := engine.Check(s, d.process, d.given, attachments(d.mail))
	if err != nil {
		return d, notYet{err}
	}
	if d.checked = &checked; len(checked.Problems) > 0 {
		return d.to(reject, checked.Reason(s.Language)), nil
	}
	return d.to(enqueue, "it asks for "+d.process.Name), nil
}

// refusal is why a mail makes no job at all, or "".
func (d decision) refusal(s *settings.Settings) string {
	var cause catalog.Text
	switch {
	case route.IsReply(d.mail.Subject):
		cause = catalog.New("This is a reply, but not to one of the robot's notices, so nothing was started or changed. "+
			"About an earlier request, please reply to the robot's notice. For a new one, write a new mail.",
			"ロボットからの通知以外への返信のため、処理の開始や変更は行っておりません。"+
				"以前のご依頼についてはロボットからの通知にご返信ください。新しいご依頼は新規メールでお送りください。")
	case d.unreadable != "":
		return d.unreadable
	case d.process == nil:
		cause = catalog.New("The subject does not ask for any process that the robot knows. A question starts nothing.",
			"件名に該当する処理が見つかりませんでした。ご質問の形の件名では、処理を開始しません。")
	case d.process.Senders != nil && !d.process.Senders.Allows(d.mail.From):
		cause = catalog.New("The process %s is not open to this sender. Please ask the operators if you need it.",
			"処理「%s」は、このアドレスからはご依頼いただけません。必要な場合は運用担当者にご相談ください。", d.process.Name)
	}
	return cause.In(s.Language)
}
