package imap

import (
	"bufio"
	"bytes"
	"errors"
	"net"
	"strconv"
)

// A mendedConn repairs the status lines on which go-imap's parser would end the connection. Exchange writes
// `OK [Error="…"] AUTHENTICATE completed.` and `OK [COPYUID 14  ]`. Such a code is turned into plain text, so the
// line's verdict and its words still come through. A mail's own bytes pass untouched.
type mendedConn struct {
	net.Conn
	from *bufio.Reader

	unread  []byte // what is left of the piece that was read last
	literal int64  // how many bytes of a literal are still to come
	midway  bool   // the response has begun in an earlier piece
	status  bool   // the response is a status line, which holds no literal
	tail    []byte // the end of the line so far, where a literal's size may stand
}

func mended(conn net.Conn, greeting string) *mendedConn {
	return &mendedConn{Conn: conn, from: bufio.NewReaderSize(conn, 16<<10), unread: []byte(greeting)}
}

func (c *mendedConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 && c.literal > 0 {
		n, err := c.from.Read(p[:min(int64(len(p)), c.literal)])
		c.literal -= int64(n)
		return n, err
	}
	if len(c.unread) == 0 {
		if err := c.readPiece(); err != nil {
			return 0, err
		}
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// readPiece reads to the end of a line, or as much of it as the buffer holds.
func (c *mendedConn) readPiece() error {
	piece, err := c.from.ReadSlice('\n')
	if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
		return err
	}
	c.unread = piece
	if !c.midway {
		c.status = mendStatus(piece)
	}
	const longestSize = 32
	c.tail = append(c.tail, piece[max(0, len(piece)-longestSize):]...)
	c.midway = true
	if err != nil {
		return nil //nolint:nilerr // A full buffer only means that the line goes on.
	}
	size, announced := literalSize(c.tail)
	c.tail = c.tail[:0]
	c.midway = announced && !c.status
	if c.midway {
		c.literal = size
	}
	return nil
}

// literalSize reads the "{123}" that ends a line before a literal (RFC 3501 4.3).
func literalSize(line []byte) (size int64, announced bool) {
	line, announced = bytes.CutSuffix(bytes.TrimRight(line, "\r\n"), []byte("}"))
	opening := bytes.LastIndexByte(line, '{')
	if !announced || opening < 0 {
		return 0, false
	}
	size, err := strconv.ParseInt(string(line[opening+1:]), 10, 64)
	return size, err == nil && size >= 0
}

// mendStatus reports whether a line is a status response (RFC 3501 7.1), and repairs it in place.
func mendStatus(line []byte) bool {
	tag, rest, _ := bytes.Cut(line, []byte(" "))
	verdict, text, _ := bytes.Cut(rest, []byte(" "))
	switch string(verdict) {
	case "OK", "NO", "BAD", "BYE", "PREAUTH":
	default:
		return string(tag) == "+"
	}
	if bytes.HasPrefix(text, []byte("[")) && !isUsableCode(text[1:]) {
		text[0] = '('
	}
	return true
}

// isUsableCode reports whether text starts with a response code that go-imap can read. COPYUID is not needed,
// and so not worth the risk.
func isUsableCode(text []byte) bool {
	code, after, closed := bytes.Cut(text, []byte("]"))
	name, _, _ := bytes.Cut(code, []byte(" "))
	if !closed || len(name) == 0 || string(name) == "COPYUID" || bytes.ContainsAny(name, `"(){%*\`) {
		return false
	}
	return len(after) == 0 || after[0] == ' ' || after[0] == '\r' || after[0] == '\n'
}
