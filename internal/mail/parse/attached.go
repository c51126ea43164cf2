package parse

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/parse/outlook"
	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// attachedMail gives the files and the words of a mail that was forwarded as an attachment.
func (r *reader) attachedMail(p part, at place) content {
	encoded := parseTransfer(p.transfer)
	if encoded != unencoded { // RFC 2046 5.2.1 forbids this, but it is sent
		r.unpackRoom -= len(p.body)
		if r.unpackRoom < 0 {
			r.fail(catalog.MailNestedTooDeep)
			return content{}
		}
	}
	raw, err := encoded.all(p.body)
	if err != nil || encoded == unsupported {
		r.fail(catalog.MailPartDamaged.With(catalog.TheAttachedMail))
		return content{}
	}
	var inner part
	var from, subject string
	inner.body, err = splitHeader(skipFilePrefix(raw), func(name, field []byte) {
		inner.note(name, field)
		switch strings.ToLower(string(name)) {
		case "from":
			from = soleAddress(fieldValue(field))
		case "subject":
			subject, _ = r.decodeWords(fieldValue(field))
		}
	})
	r.fail(err)
	return r.asAttached(r.walk(inner, place{depth: at.depth}), from, subject)
}

// asAttached turns the content of a mail into what it adds to the mail that it is attached to.
func (r *reader) asAttached(found content, from, subject string) content {
	mail := Earlier{From: from, Subject: subject, Forwarded: true, Unreadable: true}
	if r.attachedMails++; r.attachedMails <= maxAttachedTexts {
		lines, err := r.bestLines(found)
		body := readBody(lines, subject, 1)
		mail.Text = joinTabbed(body.own)
		mail.Unreadable = err != nil
		mail.Earlier = append(body.earlier, found.mails...)
		found.screenshots = append(found.screenshots, body.pasted...)
	}
	return content{files: found.files, mails: []Earlier{mail}, screenshots: found.screenshots, unopened: found.unopened}
}

// isSavedMail reports whether a file is a mail that was saved to disk and then attached.
func isSavedMail(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".eml" || extension == ".msg"
}

// savedMail opens an .eml or .msg file. The file itself reaches the steps anyway, so what is wrong inside it is no
// problem of the mail's. All saved mails together have limits of their own.
func (r *reader) savedMail(p part, name string, at place) content {
	if r.saved == nil {
		r.saved = &reader{assumed: r.assumed, unpackRoom: 2 * r.unpackRoom}
		r.saved.saved = r.saved
	}
	inner := r.saved
	outerProblem := inner.problem
	inner.problem = nil
	var found content
	if strings.EqualFold(path.Ext(name), ".eml") {
		found = inner.attachedMail(p, at)
	} else if message, err := outlook.ReadMSG(inner.unpack(p), r.assumed); err == nil {
		found = inner.asAttached(inner.outlookContent(message, at), bareAddress(message.From), message.Subject)
	} else {
		inner.fail(err)
	}
	failed := inner.problem != nil
	inner.problem = outerProblem
	if failed {
		return content{mails: []Earlier{{Forwarded: true, Unreadable: true}}, unopened: []string{safeName(name)}}
	}
	return found.markUnpacked()
}

// unpack decodes a container. It returns nothing if that is damaged, or if too much has been unpacked already.
func (r *reader) unpack(p part) []byte {
	encoded := parseTransfer(p.transfer)
	r.unpackRoom -= len(p.body)
	if r.unpackRoom < 0 || encoded == unsupported {
		return nil
	}
	data, err := encoded.all(p.body)
	if err != nil {
		return nil
	}
	return data
}

// winmail opens the winmail.dat in which Outlook's Rich Text format packs a mail's files, and sometimes its text.
func (r *reader) winmail(p part, at place) content {
	message, err := outlook.ReadTNEF(r.unpack(p), r.assumed)
	if err != nil {
		r.fail(catalog.MailInRichText)
		return content{}
	}
	found := r.outlookContent(message, at).markUnpacked()
	found.packedText = found.text
	found.text = nil
	found.onlyRichText = message.Formatted && len(found.packedText) == 0
	return found
}

func (r *reader) outlookContent(message outlook.Message, at place) content {
	found := content{invitation: message.Meeting}
	if message.HTML != "" {
		found.text = []part{{contentType: "text/html; charset=utf-8", body: []byte(message.HTML)}}
	} else if message.Text != "" {
		found.text = []part{{contentType: "text/plain; charset=utf-8", body: []byte(message.Text)}}
	}
	r.parts += len(message.Files) + len(message.Attached)
	if r.parts > maxParts {
		r.fail(catalog.MailTooManyParts.With(maxParts))
		return content{}
	}
	if at.depth++; at.depth > maxNesting {
		r.fail(catalog.MailNestedTooDeep)
		return content{}
	}
	for _, file := range message.Files {
		found.files = append(found.files, outlookFile(file))
		if isSavedMail(file.Name) {
			found.add(r.savedMail(part{body: file.Data}, file.Name, at))
		}
	}
	for _, attached := range message.Attached {
		found.add(r.asAttached(r.outlookContent(attached, at), bareAddress(attached.From), attached.Subject))
	}
	return found
}

func outlookFile(file outlook.File) attachment {
	sum := sha256.Sum256(file.Data)
	found := attachment{File: File{Name: file.Name, Size: int64(len(file.Data)), SHA256: hex.EncodeToString(sum[:]), encoded: file.Data}}
	if isPicture("", file.Name) {
		found.pictureID = file.ContentID
		found.embedded = file.Hidden
	}
	return found
}

func (c content) markUnpacked() content {
	for i := range c.files {
		c.files[i].unpacked = true
	}
	return c
}
