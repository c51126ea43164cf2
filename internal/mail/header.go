package mail

import (
	"bufio"
	"bytes"
	"io"
)

// maxHeader bounds what is kept of a mail that is too large.
const maxHeader = 1 << 20

// ReadHeader reads a mail through its first empty line (RFC 5322 2.1). It may consume more than it returns.
func ReadHeader(mail io.Reader) []byte {
	var header []byte
	lines := bufio.NewReader(io.LimitReader(mail, maxHeader))
	for {
		line, err := lines.ReadBytes('\n')
		header = append(header, line...)
		if err != nil || len(bytes.TrimRight(line, "\r\n")) == 0 {
			return bytes.Clone(header)
		}
	}
}
