package imap

import (
	"errors"
	"io"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// A literal is a mail on its way in. It counts the bytes, because go-imap ends a literal that was
// cut off just as it ends a whole one.
type literal struct {
	from io.Reader
	left int64
	line *auth.Line
	err  error
}

func (l *literal) Read(p []byte) (n int, err error) {
	if l.err != nil {
		return 0, l.err
	}
	n, l.err = l.from.Read(p)
	l.left -= int64(n)
	switch {
	case !errors.Is(l.err, io.EOF):
	case l.left > 0:
		l.err = io.ErrUnexpectedEOF
	default:
		// The time that the caller now spends on the mail is not the server's silence.
		l.line.Expect(0)
	}
	return n, l.err
}

// finish passes over what is unread, and fails unless the whole mail came.
func (l *literal) finish() error {
	_, err := io.Copy(io.Discard, l)
	return err
}
