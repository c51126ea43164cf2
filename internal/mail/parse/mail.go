// Package parse turns a mail, as people really send it, into its sender, subject, own words and files.
//
// It forgives broken syntax wherever there is only one reading. Where the content is in doubt (text that does
// not decode, a mail that is cut off or encrypted) it returns a catalog.Text that tells the sender how to resend.
package parse

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/emersion/go-message/textproto"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// The limits are well above what people send. docs/reference/reading-mail.md states them.
const (
	maxHeaderBytes   = 256 << 10
	maxParts         = 1000
	maxNesting       = 30
	maxTextBytes     = 5 << 20
	maxLines         = 100_000
	maxHTMLNesting   = 500
	maxThread        = 100
	maxIDBytes       = 900 // leaves room for a field name on a line of 998 (RFC 5322 2.1.1)
	maxNameBytes     = 200
	maxEarlier       = 5  // how many forwards deep the words are read
	maxAttachedTexts = 20 // how many attached mails have their words read
)

// Mail is what a mail says.
type Mail struct {
	Header    textproto.Header // the fields that could be read
	From      string           // the bare address in lower case; "" if there is none, it is unreadable, or there are two
	Subject   string           // decoded, on one line
	MessageID string           // with <>, safe to put in a header; "" if none is usable
	Date      string           // the header as sent
	Thread    []string         // the ids in References, then In-Reply-To; each once, with <>, safe for a header
	Text      string           // the sender's own words: no history or signature, and no blank line at either end
	// Written is all that the sender wrote. Unlike Text it keeps the signature, and whatever stands in or below it.
	Written string
	// Tabbed is Text with a tab between the cells of every table row. In Text, a row of two reads "name: value".
	Tabbed string
	Files  []File

	FromName string   // the name beside the From address, decoded; "" if there is none
	To, Cc   []string // the bare addresses that could be read, in lower case
	// ForwardedFrom is the address of whoever wrote the mail that this one forwards, as the forward states it.
	// Nothing verifies it.
	ForwardedFrom string
	// Earlier has the mails that this one forwards or quotes.
	Earlier []Earlier
	// Invitation is set for an invitation to a meeting, and for an answer to one.
	Invitation bool
	// Logos names the pictures that were left out of Files, and Unopened the saved mails that could not be opened.
	Logos, Unopened []string
	// Doubtful names those of Logos that the words lead up to, so that the sender may have meant them.
	Doubtful []string
	// Identity is the text, and each file's name and hash, by the rules that job ids are made from. Those rules never
	// change, so that a mail which is read again after an upgrade does not start a second job.
	Identity []string
}

// Read reads a whole mail. Text that names no charset, or an unknown one, is read as assumed (UTF-8 if nil).
// The Mail is never nil and holds all that could be read; its files refer to raw, which must not change.
// The error is a catalog.Text.
func Read(raw []byte, assumed encoding.Encoding) (*Mail, error) {
	r := newReader(raw, assumed)
	mail, root := r.envelope(raw)
	found := r.walk(root, place{})
	lines, err := r.bestLines(found)
	r.fail(err)
	asSent := lines
	if !slices.ContainsFunc(lines, line.hasWords) {
		lines = r.packedLines(found, lines)
	}
	body := readBody(lines, mail.Subject, 0)
	mail.Text = join(body.own)
	mail.Tabbed = mail.Text
	if slices.ContainsFunc(body.own, func(l line) bool { return l.inRow || l.tabbed != "" }) {
		mail.Tabbed = joinTabbed(body.own)
	}
	mail.Written = mail.Text
	if !body.isAllOwn() {
		mail.Written = join(allWritten(body.marked))
	}
	mail.Identity = identity(asSent, found.files, body, mail.Text)
	mail.Earlier = append(body.earlier, found.mails...)
	mail.ForwardedFrom = forwardedFrom(mail.Earlier)
	mail.Invitation = found.invitation
	mail.Unopened = found.unopened
	shown := append(body.pasted, found.screenshots...)
	mail.Files, mail.Logos = chooseFiles(found.files, lines, body.own, shown)
	mail.Doubtful = doubtfulPictures(found.files, shown)
	if isConfidential(mail) {
		r.fail(catalog.MailConfidential)
	}
	return mail, r.problem
}

// identity reads a mail without the habits, and without opening its containers. read and text are how it reads
// with them, which is the same where they changed no line.
func identity(lines []line, found []attachment, read body, text string) []string {
	own := read.own
	isSame := func(a, b line) bool { return a.text == b.text && a.kind == b.kind }
	if !slices.EqualFunc(lines, read.marked, isSame) {
		own = ownWords(lines)
		text = join(own)
	}
	parts := []string{text}
	direct := slices.DeleteFunc(slices.Clone(found), func(file attachment) bool { return file.unpacked })
	files, _ := chooseFiles(direct, lines, own, nil)
	for _, file := range files {
		parts = append(parts, file.Name, file.SHA256)
	}
	return parts
}

// ReadHeader is Read for a mail of which only the header was fetched.
func ReadHeader(raw []byte, assumed encoding.Encoding) (*Mail, error) {
	r := newReader(raw, assumed)
	mail, _ := r.envelope(raw)
	mail.Identity = identity(nil, nil, body{}, "")
	return mail, r.problem
}

// reader reads one mail. It carries on past a problem, so that the rest can still be shown to an operator.
type reader struct {
	assumed       encoding.Encoding
	parts         int
	unpackRoom    int // how many more bytes of encoded, attached mails may be copied out
	attachedMails int
	saved         *reader // reads the .eml and .msg files
	problem       error   // the first one met
}

func newReader(raw []byte, assumed encoding.Encoding) *reader {
	if assumed == nil {
		assumed = unicode.UTF8
	}
	return &reader{assumed: assumed, unpackRoom: 2 * len(raw)}
}

func (r *reader) fail(problem error) {
	r.problem = cmp.Or(r.problem, problem)
}

// envelope reads the mail's own header, and returns the mail as a part for its body to be read.
func (r *reader) envelope(raw []byte) (*Mail, part) {
	var fields [][]byte
	body, err := splitHeader(skipFilePrefix(raw), func(_, field []byte) { fields = append(fields, field) })
	r.fail(err)
	if len(fields) == 0 {
		r.fail(catalog.MailCutOff)
	} else if bytes.ContainsRune(bytes.TrimSpace(fields[0]), '\r') && !bytes.ContainsRune(bytes.TrimSpace(raw), '\n') {
		r.fail(catalog.MailLineEnds)
	}

	mail := &Mail{Header: newHeader(fields)}
	header := &mail.Header
	if from := header.Values("From"); len(from) == 1 {
		mail.From = soleAddress(from[0])
		mail.FromName = r.displayName(from[0])
	}
	mail.To = addressList(header.Values("To"))
	mail.Cc = addressList(header.Values("Cc"))
	mail.Subject = r.subject(header.Get("Subject"))
	mail.Date = header.Get("Date")
	if ids := messageIDs(header.Get("Message-Id")); len(ids) > 0 {
		mail.MessageID = ids[0]
	}
	mail.Thread = thread(header.Values("References"), header.Values("In-Reply-To"))
	return mail, newPart(fields, body)
}

// skipFilePrefix passes over what programs put in front of a saved mail: a byte-order mark, blank lines,
// and the "From " line of an mbox file (RFC 4155).
func skipFilePrefix(raw []byte) []byte {
	raw = bytes.TrimLeft(raw, "\ufeff\r\n")
	if first, rest := cutLine(raw); bytes.HasPrefix(first, []byte("From ")) && fieldName(first) == nil {
		return rest
	}
	return raw
}
