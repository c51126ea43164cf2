package render

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"mime"
	"mime/multipart"
	"net/textproto"
	"path"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/charset"
	"github.com/mailrun/mailrun/internal/text/clip"
)

const (
	// maxLine is RFC 5322 2.1.1's limit, less CRLF.
	maxLine = 998
	// base64Line is how many bytes make a line of 76 characters (RFC 2045 6.8).
	base64Line = 57
)

// Write appends a notice's whole mail to out. A batch's sheet must be the first attachment.
func (w *Writer) Write(ctx context.Context, out *bytes.Buffer, n queue.Notice, c notice.Content, files Files) error {
	letter, err := w.Render(ctx, n, c, files)
	if err != nil {
		return err
	}
	size := 2*(len(letter.Text)+len(letter.HTML)) + 4096
	for _, file := range files.Attached {
		size += len(file.Data)*78/base64Line + 2048 // base64, and the part's header
	}
	out.Grow(size)
	w.writeHeaders(out, n, c)
	bodies := multipart.NewWriter(out)
	if len(files.Attached) == 0 {
		writeHeader(out, "Content-Type", multipartType("alternative", bodies))
		out.WriteString("\r\n")
		return writeBodies(out, bodies, letter)
	}
	mixed := multipart.NewWriter(out)
	writeHeader(out, "Content-Type", multipartType("mixed", mixed))
	out.WriteString("\r\n")
	startPart(mixed, textproto.MIMEHeader{"Content-Type": {multipartType("alternative", bodies)}})
	if err := writeBodies(out, bodies, letter); err != nil {
		return err
	}
	for _, file := range files.Attached {
		startPart(mixed, attachmentHeader(fileName(file.Name)))
		writeBase64(out, file.Data)
	}
	return mixed.Close()
}

func multipartType(kind string, parts *multipart.Writer) string {
	return "multipart/" + kind + ";\r\n boundary=" + parts.Boundary()
}

// startPart writes a part's boundary and header. Its content then goes straight into the same buffer.
func startPart(parts *multipart.Writer, header textproto.MIMEHeader) {
	_, _ = parts.CreatePart(header) // Writing to a buffer never fails.
}

func writeBodies(out *bytes.Buffer, bodies *multipart.Writer, letter Letter) error {
	writeBody(out, bodies, "text/plain; charset=UTF-8", letter.Text)
	writeBody(out, bodies, "text/html; charset=UTF-8", letter.HTML)
	return bodies.Close()
}

// writeBody leaves short lines of ASCII as they are. Anything else is base64, which survives every relay.
func writeBody(out *bytes.Buffer, bodies *multipart.Writer, kind, text string) {
	if isPlain(text) {
		startPart(bodies, textproto.MIMEHeader{"Content-Type": {kind}, "Content-Transfer-Encoding": {"7bit"}})
		out.Write(appendLines(out.AvailableBuffer(), text))
		return
	}
	startPart(bodies, textproto.MIMEHeader{"Content-Type": {kind}, "Content-Transfer-Encoding": {"base64"}})
	writeBase64(out, appendLines(make([]byte, 0, len(text)+strings.Count(text, "\n")+2), text))
}

func isPlain(text string) bool {
	for line := range strings.Lines(text) {
		if len(line) > maxLine {
			return false
		}
	}
	return charset.IsASCII(text)
}

// appendLines ends each line in CRLF.
func appendLines(lines []byte, text string) []byte {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n")...)
		lines = append(lines, "\r\n"...)
	}
	return lines
}

func writeBase64(out *bytes.Buffer, data []byte) {
	for piece := range slices.Chunk(data, base64Line) {
		out.Write(base64.StdEncoding.AppendEncode(out.AvailableBuffer(), piece))
		out.WriteString("\r\n")
	}
}

// attachmentHeader names the file twice: by RFC 2231, and in its Content-Type by RFC 2047 for older programs.
func attachmentHeader(name string) textproto.MIMEHeader {
	quotable := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`"\/:<>?|`, r) {
			return '_'
		}
		return r
	}, name)
	return textproto.MIMEHeader{
		"Content-Disposition":       {mime.FormatMediaType("attachment", map[string]string{"filename": name})},
		"Content-Type":              {contentType(name) + `; name="` + mime.BEncoding.Encode("UTF-8", quotable) + `"`},
		"Content-Transfer-Encoding": {"base64"},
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
func contentType(name string) string {
	kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";")
	if kind == "" || strings.HasPrefix(kind, "message/") || strings.HasPrefix(kind, "multipart/") {
		return "application/octet-stream"
	}
	return kind
}
