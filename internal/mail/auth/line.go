package auth

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// dialPatience lets a stage that stays up try an unreachable server every ten seconds.
const dialPatience = 9 * time.Second

// ErrSilent is wrapped by the error of a line whose server stopped answering.
var ErrSilent = errors.New("no answer")

// A Line is a connection to a mail server on which no wait lasts for ever. It limits silence, not
// the whole exchange, so a large mail on a slow network gets through. The mail libraries take no
// context and set deadlines to suit themselves; a Line overrules them, and remembers why it broke,
// which they forget.
type Line struct {
	// Conn is for the mail library. With implicit TLS, the handshake comes with its first read.
	Conn net.Conn
	// TLS is for STARTTLS.
	TLS *tls.Config

	socket net.Conn

	mu       sync.Mutex
	patience time.Duration
	broken   error
}

// Dial connects to the account's server.
func (a *Account) Dial(ctx context.Context) (*Line, error) {
	config, err := a.tlsConfig()
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: dialPatience}
	socket, err := dialer.DialContext(ctx, "tcp", a.Addr())
	if err != nil {
		return nil, err
	}
	l := &Line{TLS: config, socket: socket}
	l.Conn = watchedConn{socket, l}
	if a.TLS == ImplicitTLS {
		l.Conn = tls.Client(l.Conn, config)
	}
	return l, nil
}

// Do runs one exchange with the server. The line breaks if ctx ends first, or if the server is
// silent for longer than patience.
func (l *Line) Do(ctx context.Context, patience time.Duration, exchange func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := l.Err(); err != nil {
		return err
	}
	if ctx.Done() != nil {
		defer context.AfterFunc(ctx, func() { l.breakOff(ctx.Err()) })()
	}
	l.Expect(patience)
	defer l.Expect(0)
	return withTLSFix(exchange())
}

// Expect changes, within Do, how long the server may be silent. Zero means it owes no answer.
func (l *Line) Expect(patience time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.patience = patience
	l.renewDeadline()
}

// Err is why the line broke, or nil while it holds.
func (l *Line) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.broken
}

// Close hangs up at once.
func (l *Line) Close() { l.breakOff(net.ErrClosed) }

// breakOff keeps the first cause, since the later ones only follow from it.
func (l *Line) breakOff(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.broken != nil:
		return
	case errors.Is(cause, os.ErrDeadlineExceeded):
		cause = fmt.Errorf("%w for %s", ErrSilent, l.patience)
	case errors.Is(cause, io.EOF):
		cause = errors.New("the server closed the connection")
	}
	l.broken = cause
	_ = l.socket.Close()
}

func (l *Line) renewDeadline() {
	var deadline time.Time
	if l.patience > 0 {
		deadline = time.Now().Add(l.patience)
	}
	_ = l.socket.SetDeadline(deadline) // it fails only on a closed socket, as the next read will
}

// watchedConn is the socket as the libraries see it.
type watchedConn struct {
	net.Conn
	line *Line
}

func (c watchedConn) Read(p []byte) (int, error)  { return c.transfer(net.Conn.Read, p) }
func (c watchedConn) Write(p []byte) (int, error) { return c.transfer(net.Conn.Write, p) }

func (c watchedConn) transfer(move func(net.Conn, []byte) (int, error), p []byte) (int, error) {
	c.line.mu.Lock()
	c.line.renewDeadline()
	c.line.mu.Unlock()
	n, err := move(c.Conn, p)
	if err != nil {
		c.line.breakOff(err)
		return n, c.line.Err()
	}
	return n, nil
}

func (watchedConn) SetDeadline(time.Time) error      { return nil }
func (watchedConn) SetReadDeadline(time.Time) error  { return nil }
func (watchedConn) SetWriteDeadline(time.Time) error { return nil }
