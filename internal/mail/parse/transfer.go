package parse

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io"
	"strings"

	"github.com/mailrun/mailrun/internal/text/charset"
)

// transfer is a Content-Transfer-Encoding (RFC 2045 6). The standard library's decoders stop at things that
// mail programs send: unpadded or concatenated base64, and long lines or raw escapes in quoted-printable.
type transfer uint8

const (
	unencoded transfer = iota
	base64Encoded
	quotedPrintable
	unsupported
)

func parseTransfer(value string) transfer {
	name := strings.ToLower(strings.Trim(token(value), `"'`))
	switch strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", "") {
	case "", "7bit", "8bit", "7bits", "8bits", "7", "8", "binary", "none", "plain":
		return unencoded
	case "base64":
		return base64Encoded
	case "quotedprintable", "quoted":
		return quotedPrintable
	}
	if _, isCharset := charset.Lookup(name); isCharset { // a common slip in home-made mailers
		return unencoded
	}
	return unsupported
}

// open decodes data as it is read.
func (t transfer) open(data []byte) io.Reader {
	switch t {
	case base64Encoded:
		return &decoder{rest: data, step: (*decoder).base64Block}
	case quotedPrintable:
		return &decoder{rest: data, step: (*decoder).quotedLine}
	}
	return bytes.NewReader(data)
}

// all decodes data at once. Unencoded data is returned as it is, not copied.
func (t transfer) all(data []byte) ([]byte, error) {
	if t == unencoded {
		return data, nil
	}
	out := bytes.NewBuffer(make([]byte, 0, len(data)+bytes.MinRead))
	_, err := out.ReadFrom(t.open(data))
	return out.Bytes(), err
}

type decoder struct {
	step    func(*decoder) // decodes a little of rest into decoded
	rest    []byte
	letters []byte // base64 without its white space
	decoded []byte
	handed  int // how much of decoded has been read
	err     error
}

func (d *decoder) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if d.handed == len(d.decoded) {
			if d.err != nil {
				return n, d.err
			}
			if len(d.rest) == 0 {
				return n, io.EOF
			}
			d.decoded = d.decoded[:0]
			d.handed = 0
			d.step(d)
		}
		copied := copy(p[n:], d.decoded[d.handed:])
		n = n + copied
		d.handed = d.handed + copied
	}
	return n, nil
}

// base64Block decodes up to the next padding, after which another run may begin. RFC 2045 6.8 would have stray
// characters ignored, but they mean that the file was altered on its way.
func (d *decoder) base64Block() {
	const blockSize = 4096 // a multiple of four, so that only a run's last block is short
	if d.letters == nil {
		d.letters = make([]byte, min(blockSize, len(d.rest)))
	}
	letters := d.letters
	rest := d.rest
	kept := 0
	used := 0
	for ; used < len(rest) && kept < len(letters) && rest[used] != '='; used++ {
		if c := rest[used]; c > ' ' || c != '\r' && c != '\n' && c != ' ' && c != '\t' {
			letters[kept] = c
			kept++
		}
	}
	d.rest = bytes.TrimLeft(rest[used:], "=")
	d.decoded, d.err = base64.RawStdEncoding.AppendDecode(d.decoded, letters[:kept])
}

// quotedLine decodes one line of quoted-printable (RFC 2045 6.7).
func (d *decoder) quotedLine() {
	line, rest := cutLine(d.rest)
	lineEnd := d.rest[len(line) : len(d.rest)-len(rest)]
	if string(line) != "-- " { // the space makes it a signature's mark, and not every program protects it
		line = bytes.TrimRight(line, " \t")
	}
	line, soft := bytes.CutSuffix(line, []byte("="))
	d.decoded = appendUnescaped(d.decoded, line, '=')
	d.rest = rest
	if !soft {
		d.decoded = append(d.decoded, lineEnd...)
	}
}

// appendUnescaped decodes =41 or %41. An escape without two hex digits stands for itself.
func appendUnescaped(out, data []byte, escape byte) []byte {
	for i := 0; i < len(data); i++ {
		c := [1]byte{data[i]}
		if c[0] == escape && i+2 < len(data) {
			if n, _ := hex.Decode(c[:], data[i+1:i+3]); n == 1 {
				i += 2
			}
		}
		out = append(out, c[0])
	}
	return out
}
