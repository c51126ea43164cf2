package parse

import (
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// leaf sorts a part that holds no others into body text, a file, or neither.
func (r *reader) leaf(p part, at place) content {
	mediaType := p.mediaType()
	name := r.fileName(p)
	if problem := sealed(mediaType, strings.ToLower(name), at); problem != nil {
		r.fail(problem)
		return content{}
	}
	shown := name == "" && !p.isAttachment()
	invitation := mediaType == "text/calendar" && !p.isAttachment() && isInvitation(p)
	switch {
	case strings.HasSuffix(mediaType, "ms-tnef"), strings.EqualFold(name, "winmail.dat"):
		return r.winmail(p, at)
	case shown && (mediaType == "text/plain" || mediaType == "text/html"):
		return content{text: []part{p}}
	case shown && at.parent == "multipart/alternative" && strings.HasPrefix(mediaType, "text/"):
		return content{invitation: invitation} // the body once more, for a watch or a calendar
	case isPackaging(mediaType, strings.ToLower(name), at):
		return content{}
	}
	found := content{files: r.readFile(p, name, at), invitation: invitation}
	if isSavedMail(name) {
		found.add(r.savedMail(p, name, at))
	}
	return found
}

// isInvitation tells a calendar's own mail from an event that is only published (RFC 6047 2.4).
func isInvitation(p part) bool {
	method := parseParams(p.contentType).word("method")
	return method != "publish" && (method != "" || p.disposition == "")
}

// sealed returns the problem with a part that hides the real content inside it.
func sealed(mediaType, name string, at place) error {
	switch {
	case name == "smime.p7m", strings.HasSuffix(mediaType, "pkcs7-mime") && (at.parent == "" || name == ""):
		return catalog.MailInSMIME // any other .p7m is a signed document, attached like any file
	case strings.HasSuffix(name, ".rpmsg"):
		return catalog.MailEncrypted
	case mediaType == "message/partial", mediaType == "message/external-body":
		return catalog.MailCutOff
	}
	return nil
}

// isConfidential recognises Gmail's confidential mode, which sends a link in place of the text and the files.
func isConfidential(mail *Mail) bool {
	return mail.Header.Has("X-Gm-Locker") || strings.Contains(mail.Text, "https://confidential-mail.google.com/msg/") ||
		strings.Contains(mail.Text, "via Gmail confidential mode")
}

// isPackaging reports whether a part was added by the mail program: a signature (RFC 1847 2.1), or the
// resource fork of a Mac file (RFC 1740 4).
func isPackaging(mediaType, name string, at place) bool {
	signature := strings.HasSuffix(mediaType, "pkcs7-signature") || mediaType == "application/pgp-signature"
	return name == "smime.p7s" || signature && (at.parent == "multipart/signed" || name == "") ||
		mediaType == "application/applefile" && at.parent == "multipart/appledouble"
}
