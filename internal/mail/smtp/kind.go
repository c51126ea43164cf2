package smtp

import (
	"errors"
	"fmt"
	"net/textproto"
	"slices"
	"strings"
)

// A Kind says whose trouble an error is, and so what to do about it.
type Kind int

const (
	// Unavailable is about the server or the robot's account: the network, TLS, the login, the
	// sender's address, a quota. Any mail would fare the same, so pause and retry.
	Unavailable Kind = iota
	// Later is about this recipient or mail, and temporary.
	Later
	// TooLarge means that a smaller mail might go through.
	TooLarge
	// Refused is about this recipient or mail, and permanent.
	Refused
)

// KindOf sorts an error from Dial or Send. What it does not know is Unavailable, which loses no mail.
func KindOf(err error) Kind {
	var f *failure
	if errors.As(err, &f) {
		return f.kind
	}
	return Unavailable
}

// Declined reports whether an error is the server's own "no" to a login or a mail, rather than trouble in reaching it.
func Declined(err error) bool {
	return errors.As(err, new(*failure))
}

type failure struct {
	kind Kind
	text string
}

func (f *failure) Error() string { return f.text }

func refusal(step string, reply *textproto.Error) error {
	words := strings.Fields(reply.Msg)
	r := refusalReply{step: step, code: reply.Code, text: strings.ToLower(reply.Msg)}
	if len(words) > 0 {
		r.status = words[0]
	}
	return &failure{r.kind(), fmt.Sprintf("refused %s: %d %s", step, reply.Code, strings.Join(words, " "))}
}

// endsSession is true of a goodbye (RFC 5321 3.8) and of a login that no longer holds (RFC 4954 6).
func endsSession(code int) bool { return code == 421 || code == 530 || code == 535 }

type refusalReply struct {
	step   string
	code   int
	status string // the enhanced code, if the text starts with one (RFC 3463)
	text   string // in lower case
}

func (r refusalReply) kind() Kind {
	switch {
	case r.tooLarge():
		return TooLarge
	case r.step == stepSender || r.aboutAccount():
		return Unavailable
	case r.code < 500:
		return Later
	case r.code == 554 && r.is("5.2.0", "5.2.2") && !r.says("invalidrecipient"):
		// Microsoft 365 says this of the robot's daily limit and its full mailbox. Dovecot says
		// it of a recipient's full mailbox, and that must not hold up everyone else's mail.
		if r.step == stepRecipient && !r.says("storedrv", "submission") {
			return Later
		}
		return Unavailable
	}
	return Refused
}

func (r refusalReply) tooLarge() bool {
	bare552 := r.code == 552 && r.step != stepRecipient && !strings.HasPrefix(r.status, "5.") // RFC 1870 6.1
	return r.code >= 500 && (bare552 || r.is("5.3.4", "5.2.3") || r.says("messagesubmissionexceeded", "maxsubmissionexceeded"))
}

// aboutAccount goes by more than the step, because servers hold back a refusal of the sender until
// the recipient (Postfix) or the end of the mail (Microsoft 365).
func (r refusalReply) aboutAccount() bool {
	return endsSession(r.code) || r.code == 432 || r.code == 534 || r.code == 538 || // RFC 4954 6
		r.is("5.1.7", "5.1.8", "4.1.8", "4.3.2") || // bad sender, or taking no mail (RFC 3463 3.2, 3.4)
		r.is("5.4.5", "4.4.5", "4.7.28") || // Google's limits
		r.is("5.1.90", "5.7.232", "5.7.233", "5.7.705", "5.7.708", "5.7.750") || // Microsoft's limits
		r.is("5.7.57", "5.7.60", "5.7.139", "5.2.252") || // Microsoft: not signed in, or may not send as this address
		r.says("sender address rejected", "client host rejected", "authentication required", "authenticate first",
			"sendasdenied", "submissionquotaexceeded", "submission rate", "sending limit", "sending quota")
}

func (r refusalReply) is(statuses ...string) bool { return slices.Contains(statuses, r.status) }

func (r refusalReply) says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(r.text, phrase) })
}
