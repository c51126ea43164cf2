package smtp

import (
	"fmt"
	"net/textproto"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail"
)

// A refusal is a server's negative reply. It unwraps to the [mail.Refusal] that it amounts to.
type refusal struct {
	step   string
	code   int
	status string // the enhanced code, if the text starts with one (RFC 3463)
	text   string // on one line
	// ownAddress is what asking about the robot's own address has shown, if that was needed.
	ownAddress verdict
}

type verdict int

const (
	notAsked verdict = iota
	accepted
	refusedAlike
)

func newRefusal(step string, reply *textproto.Error) *refusal {
	words := strings.Fields(reply.Msg)
	r := &refusal{step: step, code: reply.Code, text: strings.Join(words, " ")}
	if len(words) > 0 {
		r.status = words[0]
	}
	return r
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("refused %s: %d %s", r.step, r.code, r.text)
	if r.aboutGreeting() {
		text += "; set smtp.helo to this machine's full name"
	}
	return text
}

func (r *refusal) Unwrap() error { return &mail.Refusal{Kind: r.kind(), Text: r.Error()} }

// endsSession is true of a goodbye (RFC 5321 3.8) and of a login that no longer holds (RFC 4954 6).
func endsSession(code int) bool { return code == 421 || code == 530 || code == 535 }

func (r *refusal) kind() mail.Kind {
	switch {
	case r.tooLarge():
		return mail.TooLarge
	case r.step == stepSender || r.aboutAccount() || r.ownAddress == refusedAlike:
		return mail.Unavailable
	case r.blamesSender() && r.ownAddress != accepted:
		return mail.Unavailable
	case r.code < 500 || r.blamesSender():
		return mail.Later
	case r.code == 554 && r.is("5.2.0", "5.2.2") && !r.says("invalidrecipient"):
		// Microsoft 365 says this of the robot's daily limit and its full mailbox. Dovecot says
		// it of a recipient's full mailbox, and that must not hold up everyone else's mail.
		if r.step == stepRecipient && !r.says("storedrv", "submission") {
			return mail.Later
		}
		return mail.Unavailable
	case r.step == stepRecipient || r.aboutRecipient():
		return mail.Refused
	}
	return mail.Content
}

func (r *refusal) tooLarge() bool {
	bare552 := r.code == 552 && r.step != stepRecipient && !strings.HasPrefix(r.status, "5.") // RFC 1870 6.1
	return r.code >= 500 && (bare552 || r.is("5.3.4", "5.2.3") || r.says("messagesubmissionexceeded", "maxsubmissionexceeded"))
}

// aboutAccount goes by more than the step, because servers hold back a refusal of the sender until
// the recipient (Postfix) or the end of the mail (Microsoft 365).
func (r *refusal) aboutAccount() bool {
	return endsSession(r.code) || r.code == 432 || r.code == 534 || r.code == 538 || // RFC 4954 6
		r.is("4.3.2") || // taking no mail (RFC 3463 3.4)
		r.is("5.4.5", "4.4.5", "4.7.28") || // Google's limits
		r.is("5.1.90", "5.7.705", "5.7.708", "5.7.750") || // Microsoft's limits
		r.is("5.2.251", "5.2.253", "5.2.254", "5.2.255") || // Microsoft: the sender is throttled
		r.is("5.7.57", "5.7.60", "5.7.139", "5.2.252") || // Microsoft: not signed in, or may not send as this address
		r.says("authentication required", "authenticate first", "mailbox logon failure", "sendasdenied", "sender throttled",
			"submissionquotaexceeded", "submission rate", "sending limit", "sending quota", "relay limit")
}

// blamesSender is true of a refusal that names the robot, but may be a rule for some recipients only.
func (r *refusal) blamesSender() bool {
	return r.is("5.1.7", "5.1.8", "4.1.8") || // RFC 3463 3.2
		r.is("5.7.232", "5.7.233") || // Microsoft's limits on mail that leaves the tenant
		r.aboutGreeting() || r.says("sender address rejected", "client host rejected")
}

func (r *refusal) aboutGreeting() bool {
	return r.says("helo command rejected", "invalid helo", "invalid ehlo")
}

// aboutRecipient is for servers that judge the recipient only at the end of the mail.
func (r *refusal) aboutRecipient() bool {
	return strings.HasPrefix(r.status, "5.1.") || r.is("5.2.1", "5.2.2") || r.says("invalidrecipient")
}

// inDoubt reports whether the reply alone does not show if every recipient would be refused, or only this one.
func (r *refusal) inDoubt() bool {
	return r.step == stepRecipient && !r.aboutAccount() && (r.blamesSender() || strings.HasPrefix(r.status, "5.7."))
}

func (r *refusal) is(statuses ...string) bool { return slices.Contains(statuses, r.status) }

func (r *refusal) says(phrases ...string) bool {
	text := strings.ToLower(r.text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
