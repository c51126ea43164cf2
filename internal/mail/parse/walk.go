package parse

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// content is what a part holds, with all the parts inside it.
type content struct {
	text  []part // the pieces of the body, in order
	spare []part // the same body in its plainer form, if it was sent in two
	files []attachment

	mails       []Earlier // the attached ones
	screenshots []pasted  // the pictures among the words of attached mails
	unopened    []string  // the names of saved mails that could not be opened
	invitation  bool
	// packedText is the body inside winmail.dat. onlyRichText is set if it has one in RTF alone, which is not read.
	packedText   []part
	onlyRichText bool
}

// place says what a part is inside of.
type place struct {
	depth  int
	parent string // the media type of the multipart around it
	closed bool   // a boundary further out follows it, so it was not cut off on its way
}

func (r *reader) walk(p part, at place) content {
	if r.parts++; r.parts > maxParts {
		r.fail(catalog.MailTooManyParts.With(maxParts))
		return content{}
	}
	if at.depth++; at.depth > maxNesting {
		r.fail(catalog.MailNestedTooDeep)
		return content{}
	}
	mediaType := p.mediaType()
	if p.contentType == "" && at.parent == "multipart/digest" { // RFC 2046 5.1.5
		mediaType = "message/rfc822"
	}
	switch {
	case mediaType == "multipart/encrypted":
		r.fail(catalog.MailEncrypted)
		return content{}
	case strings.HasPrefix(mediaType, "multipart/"):
		return r.multipart(p, at)
	case mediaType == "message/rfc822", mediaType == "message/global":
		return r.attachedMail(p, at)
	}
	return r.leaf(p, at)
}

func (r *reader) multipart(p part, at place) content {
	bodies, complete := splitMultipart(p.body, parseParams(p.contentType)["boundary"])
	if len(bodies) > maxParts {
		r.fail(catalog.MailTooManyParts.With(maxParts))
		return content{}
	}
	if !complete && (!at.closed || len(bodies) == 0) {
		r.fail(catalog.MailCutOff)
	}
	at.parent = p.mediaType()
	at.closed = at.closed || complete
	var all content
	for _, body := range bodies {
		found := r.walk(r.readPart(body), at)
		if at.parent == "multipart/alternative" {
			all.addAlternative(found)
		} else {
			all.add(found)
		}
	}
	return all
}

func (c *content) add(next content) {
	if next.spare == nil {
		next.spare = next.text
	}
	c.text = append(c.text, next.text...)
	c.spare = append(c.spare, next.spare...)
	c.files = append(c.files, next.files...)
	c.addRest(next)
}

// addRest adds all that is neither the body nor a file.
func (c *content) addRest(next content) {
	c.mails = append(c.mails, next.mails...)
	c.screenshots = append(c.screenshots, next.screenshots...)
	c.unopened = append(c.unopened, next.unopened...)
	c.packedText = append(c.packedText, next.packedText...)
	c.invitation = c.invitation || next.invitation
	c.onlyRichText = c.onlyRichText || next.onlyRichText
}

// addAlternative prefers HTML, which is what the sender saw. The plain text that a mail program derives from it
// has long values wrapped, tables flattened and bold names put between asterisks.
func (c *content) addAlternative(next content) {
	switch {
	case len(c.text) == 0:
		c.text = next.text
		c.spare = next.spare
	case slices.ContainsFunc(next.text, isHTML):
		c.text, c.spare = next.text, c.text
	case len(next.text) > 0:
		c.spare = next.text
	}
	c.addRest(next)
	earlier := c.files
	for _, file := range next.files {
		if !slices.ContainsFunc(earlier, func(a attachment) bool { return a.SHA256 == file.SHA256 && a.unpacked == file.unpacked }) {
			c.files = append(c.files, file)
		}
	}
}

func isHTML(p part) bool { return p.mediaType() == "text/html" }

// splitMultipart returns the parts between the boundaries (RFC 2046 5.1.1), and whether the closing one came.
// It stops once it has more than maxParts.
func splitMultipart(body []byte, boundary string) (parts [][]byte, complete bool) {
	if boundary == "" {
		return nil, false
	}
	delimiter := []byte("--" + strings.TrimRight(boundary, " "))
	start := -1
	for rest := body; len(rest) > 0 && len(parts) <= maxParts; {
		at := bytes.Index(rest, delimiter)
		if at < 0 {
			break
		}
		lineStart := len(body) - len(rest) + at
		var tail []byte
		tail, rest = cutLine(rest[at+len(delimiter):])
		tail, closing := bytes.CutPrefix(tail, []byte("--"))
		if lineStart > 0 && body[lineStart-1] != '\n' || len(bytes.TrimSpace(tail)) > 0 {
			continue
		}
		if start >= 0 { // the line end before a boundary belongs to the boundary
			parts = append(parts, bytes.TrimSuffix(bytes.TrimSuffix(body[start:lineStart], []byte("\n")), []byte("\r")))
		}
		if closing {
			return parts, true
		}
		start = len(body) - len(rest)
	}
	if start >= 0 {
		parts = append(parts, body[start:])
	}
	return parts, false
}
