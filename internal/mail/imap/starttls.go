package imap

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// startTLS reads the greeting and turns the line to TLS (RFC 3501 6.2.1). go-imap can do that too, but would then
// read the server's answers past the mendedConn.
func startTLS(line *auth.Line) (net.Conn, error) {
	// Whatever follows the server's OK in clear text is dropped with this buffer, unread.
	answers := bufio.NewScanner(line.Conn)
	next := func() (string, error) {
		if !answers.Scan() {
			return "", errors.Join(io.ErrUnexpectedEOF, answers.Err())
		}
		return answers.Text(), nil
	}
	greeting, err := next()
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(strings.ToUpper(greeting), "* OK") { // After PREAUTH it is too late for TLS.
		return nil, fmt.Errorf("the server greets with %q", greeting)
	}
	if _, err := io.WriteString(line.Conn, "S1 STARTTLS\r\n"); err != nil {
		return nil, err
	}
	for {
		answer, err := next()
		if err != nil {
			return nil, err
		}
		verdict, ours := strings.CutPrefix(answer, "S1 ")
		if !ours {
			continue
		}
		if !strings.HasPrefix(strings.ToUpper(verdict), "OK") {
			return nil, fmt.Errorf("the server answers %q", verdict)
		}
		secure := tls.Client(line.Conn, line.TLS)
		return secure, secure.Handshake()
	}
}
