package render

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"mime"
	"net/textproto"
	"path"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/charset"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// maxLine is RFC 5322 2.1.1's limit, less CRLF.
const maxLine = 998

// Write appends a notice's whole mail to out. A batch's sheet must be the first attachment.
func (w *Writer) Write(ctx context.Context, out *bytes.Buffer, n queue.Notice, c notice.Content, files Files) error {
	letter, err := w.Render(ctx, n, c, files)
	if err != nil {
		return err
	}
	m := mail.NewMsg(mail.WithNoDefaultUserAgent(), mail.WithEncoding(mail.EncodingB64))
	w.address(m, n, c)
	text, encoding := body(letter.Text)
	m.SetBodyWriter(mail.TypeTextPlain, text, encoding)
	page, encoding := body(letter.HTML)
	m.AddAlternativeWriter(mail.TypeTextHTML, page, encoding)

	attachments := make([]*mail.File, len(files.Attached))
	size := 0
	for i, file := range files.Attached {
		attachments[i] = attachment(file)
		size = size + len(file.Data)*78/57 + 2048 // base64, and the part's header
	}
	m.SetAttachments(attachments)
	out.Grow(size + 2*(len(letter.Text)+len(letter.HTML)) + 4096)
	_, err = m.WriteTo(out)
	return err
}

// body leaves short lines of ASCII as they are. Anything else is base64, which survives every relay.
func body(text string) (func(io.Writer) (int64, error), mail.PartOption) {
	encoding := mail.NoEncoding
	lines := make([]byte, 0, len(text)+strings.Count(text, "\n")+2)
	for line := range strings.Lines(text) {
		if encoding == mail.NoEncoding && (len(line) > maxLine || !charset.IsASCII(line)) {
			encoding = mail.EncodingB64
		}
		lines = append(append(lines, strings.TrimSuffix(line, "\n")...), '\r', '\n')
	}
	return bytes.NewReader(lines).WriteTo, mail.WithPartEncoding(encoding)
}

// attachment names the file twice: by RFC 2231 here, and in go-mail's Content-Type by RFC 2047, for older programs.
func attachment(file Attachment) *mail.File {
	name := fileName(file.Name)
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": name})
	return &mail.File{
		Name: name, ContentType: contentType(name), Writer: bytes.NewReader(file.Data).WriteTo,
		Header: textproto.MIMEHeader{"Content-Disposition": {disposition}},
	}
}

// fileName keeps to what a file system takes, which also keeps the header within maxLine.
func fileName(name string) string {
	const maxBytes = 255
	name = cmp.Or(oneLine(name), "file")
	if len(name) <= maxBytes {
		return name
	}
	extension := clip.Characters(path.Ext(name), 10)
	return clip.Prefix(name, maxBytes-len(extension)) + extension
}

// contentType claims no charset, since a CSV may be in any. A mail cannot go as message/rfc822 in base64
// (RFC 2046 5.2.1).
func contentType(name string) mail.ContentType {
	kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";")
	if kind == "" || strings.HasPrefix(kind, "message/") || strings.HasPrefix(kind, "multipart/") {
		return mail.TypeAppOctetStream
	}
	return mail.ContentType(kind)
}
