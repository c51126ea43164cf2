package parse

import "strings"

// leaf sorts a part that holds no others into body text, a file, or neither.
func (r *reader) leaf(p part, at place) content {
	mediaType, name := p.mediaType(), r.fileName(p)
	if problem := sealed(mediaType, strings.ToLower(name), at); problem != nil {
		r.fail(problem)
		return content{}
	}
	shown := name == "" && !p.isAttachment()
	switch {
	case shown && (mediaType == "text/plain" || mediaType == "text/html"):
		if at.attached {
			return content{}
		}
		return content{text: []part{p}}
	case shown && at.parent == "multipart/alternative" && strings.HasPrefix(mediaType, "text/"):
		return content{} // the body once more, for a watch or a calendar
	case isPackaging(mediaType, strings.ToLower(name), at):
		return content{}
	}
	return content{files: r.readFile(p, name, at)}
}

// sealed returns the problem with a part that hides the real content inside it.
func sealed(mediaType, name string, at place) error {
	switch {
	case strings.HasSuffix(mediaType, "ms-tnef"), name == "winmail.dat":
		return winmail()
	case name == "smime.p7m", strings.HasSuffix(mediaType, "pkcs7-mime") && (at.parent == "" || name == ""):
		return opaqueSMIME() // any other .p7m is a signed document, attached like any file
	case strings.HasSuffix(name, ".rpmsg"):
		return encrypted()
	case mediaType == "message/partial", mediaType == "message/external-body":
		return cutOff()
	}
	return nil
}

// isPackaging reports whether a part was added by the mail program: a signature (RFC 1847 2.1), or the
// resource fork of a Mac file (RFC 1740 4).
func isPackaging(mediaType, name string, at place) bool {
	signature := strings.HasSuffix(mediaType, "pkcs7-signature") || mediaType == "application/pgp-signature"
	return name == "smime.p7s" || signature && (at.parent == "multipart/signed" || name == "") ||
		mediaType == "application/applefile" && at.parent == "multipart/appledouble"
}
