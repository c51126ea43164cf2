// Package bounce reads a mail server's report that a mail was not delivered.
//
// It knows the standard form (RFC 3464), as Exchange, Gmail and Postfix write it, and Exim's plain text. Anyone can
// write such a report, so it proves only that its sender knows what it quotes.
package bounce

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/text/clip"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

const (
	// mostRead is enough for all that comes before the returned mail's own text.
	mostRead  = 1 << 20
	mostParts = 50
	// longestCause is in characters.
	longestCause = 400
)

// A Report says which mail did not reach whom.
type Report struct {
	// MessageID, in angle brackets, and Subject are the undelivered mail's. Either may be empty.
	MessageID, Subject string
	// Event is its X-Mailrun-Event, if that came back.
	Event    string
	Failures []Failure
}

// A Failure is a recipient that the server has given up on.
type Failure struct {
	// Addresses has the recipient as it was written and, if it was forwarded, where it led.
	Addresses []string
	// Status is an enhanced status code (RFC 3463), or empty.
	Status string
	// Cause is what the server said, on one line.
	Cause string
}

// AboutContent reports whether the same mail might get through without its files.
func (f Failure) AboutContent() bool {
	return slices.Contains([]string{"5.2.3", "5.3.4", "5.7.0"}, f.Status) || strings.HasPrefix(f.Status, "5.6.")
}

// FailureOf returns the failure of one recipient. If that is a list, the failure of a member is not the list's.
func (r Report) FailureOf(address string) (Failure, bool) {
	for _, failure := range r.Failures {
		if slices.ContainsFunc(failure.Addresses, func(failed string) bool { return strings.EqualFold(failed, address) }) {
			return failure, true
		}
	}
	return Failure{}, false
}

var daemon = lazy.Regexp(`(?i)(^|[<\s"])(mailer-daemon|postmaster|microsoftexchange[0-9a-f]{32})(@|>|\s|$)|^\s*<\s*>\s*$`)

// FromServer reports whether a mail has the sender that bounces have (RFC 5321 4.5.5).
func FromServer(header textproto.Header) bool {
	return daemon().MatchString(cmp.Or(header.Get("Return-Path"), header.Get("From")))
}

// Read returns the report in a mail. It reports false for any other mail, and for a warning of a delay.
func Read(raw io.Reader) (Report, bool) {
	entity, _ := message.Read(io.LimitReader(raw, mostRead)) // An unknown charset leaves the bytes as they are.
	if entity == nil || !FromServer(entity.Header.Header) {
		return Report{}, false
	}
	var found parts
	found.gather(entity)

	report := Report{Failures: failures(found.status)}
	if found.status == nil {
		report.Failures = listedFailures(entity.Header.Get("X-Failed-Recipients"), found.text)
	}
	if found.returned == nil {
		found.returned = quotedHeader(found.text)
	}
	// What could be read of either header must do.
	returned, _ := parse.ReadHeader(found.returned, unicode.UTF8)
	report.MessageID = cmp.Or(returned.MessageID, strings.TrimSpace(entity.Header.Get("In-Reply-To")))
	report.Subject = returned.Subject
	report.Event = returned.Header.Get("X-Mailrun-Event")
	return report, len(report.Failures) > 0
}

// parts has the first part of each kind that a report is made of.
type parts struct {
	text, status, returned []byte
	seen                   int
}

// gather keeps what it can of a mail that is damaged or cut off.
func (p *parts) gather(entity *message.Entity) {
	p.seen++
	if inner := entity.MultipartReader(); inner != nil {
		for p.seen < mostParts && p.returned == nil {
			part, _ := inner.NextPart()
			if part == nil {
				return
			}
			p.gather(part)
		}
		return
	}
	switch kind, _, _ := entity.Header.ContentType(); kind {
	case "message/rfc822", "text/rfc822-headers", "message/rfc822-headers", "message/global", "message/global-headers":
		p.returned = mail.ReadHeader(entity.Body)
	case "message/delivery-status", "message/global-delivery-status":
		if p.status == nil {
			p.status, _ = io.ReadAll(entity.Body)
		}
	case "text/plain":
		if p.text == nil {
			p.text, _ = io.ReadAll(entity.Body)
		}
	}
}

var (
	emptyLine  = lazy.Regexp(`\r?\n(\r?\n)+`)
	statusCode = lazy.Regexp(`\b[45]\.\d{1,3}\.\d{1,3}\b`)
)

// failures reads the groups of fields in a delivery status (RFC 3464 2.3).
func failures(status []byte) (failed []Failure) {
	for _, group := range emptyLine().Split(string(status), mostParts) {
		fields, _ := textproto.ReadHeader(bufio.NewReader(strings.NewReader(strings.TrimSpace(group) + "\r\n\r\n")))
		if !strings.HasPrefix(strings.ToLower(fields.Get("Action")), "failed") {
			continue
		}
		code := statusCode().FindString(fields.Get("Status"))
		said := untyped(fields.Get("Diagnostic-Code"))
		if !strings.Contains(said, code) {
			said = code + " " + said
		}
		failed = append(failed, Failure{
			Addresses: []string{address(untyped(fields.Get("Original-Recipient"))), address(untyped(fields.Get("Final-Recipient")))},
			Status:    code, Cause: oneLine(said),
		})
	}
	return failed
}

var serverReply = lazy.Regexp(`\b5\d\d[ -].*`)

// listedFailures reads the header that Exim writes on a bounce, and never on a warning.
func listedFailures(list string, text []byte) (failed []Failure) {
	said := string(serverReply().Find(text))
	for recipient := range strings.SplitSeq(list, ",") {
		recipient = address(recipient)
		if recipient != "" {
			failed = append(failed, Failure{Addresses: []string{recipient}, Status: statusCode().FindString(said), Cause: oneLine(said)})
		}
	}
	return failed
}

var headerStart = lazy.Regexp(`(?im)^(return-path|received|from|message-id): `)

// quotedHeader finds the undelivered mail in a report's plain text.
func quotedHeader(text []byte) []byte {
	at := headerStart().FindIndex(text)
	if at == nil {
		return nil
	}
	return mail.ReadHeader(bytes.NewReader(text[at[0]:]))
}

// untyped drops the "rfc822;" or "smtp;" that starts a field.
func untyped(field string) string {
	if _, value, typed := strings.Cut(field, ";"); typed {
		return value
	}
	return field
}

func address(text string) string {
	return strings.ReplaceAll(strings.Trim(text, " \t<>"), `"`, "")
}

func oneLine(text string) string {
	printable := strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text, "?"))
	return cmp.Or(clip.Line(printable, longestCause), "no cause is given")
}
