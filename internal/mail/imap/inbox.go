// Package imap is the robot's side of IMAP: it lists, fetches and moves mail, and waits for more.
//
// It never deletes a mail that it has not seen copied, and never passes off part of a mail as the
// whole. A call ends when its context does or when the server stays silent, and either costs the
// connection: after an error, close the Inbox and open another. Every error names the server,
// except those that a caller's own function returned.
package imap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/auth"
)

// perCommand keeps a command under the 10 KB or so that Exchange accepts.
const perCommand = 500

// Options say which mailbox to open.
type Options struct {
	Account  *auth.Account
	Inbox    string // default: INBOX
	ReadOnly bool   // EXAMINE, so that nothing changes

	// Patience is how long the server may stay silent when it owes an answer. Default: 45 s.
	Patience time.Duration
}

// An Inbox is one connection with a mailbox selected. It serves one goroutine at a time.
type Inbox struct {
	options Options
	line    *auth.Line
	client  *imapclient.Client
	caps    imap.CapSet

	name     string // of the mailbox, as the server spells it
	selected *imap.SelectData
	openedAt time.Time
	listed   bool

	news    chan struct{}     // holds a signal if mail came since the last List
	known   map[uint32]Entry  // what the last List learnt; a UID's size and date never change
	folders map[string]string // the server's names for those in the settings
}

// Open signs in and selects the mailbox.
func Open(ctx context.Context, options Options) (*Inbox, error) {
	options.Patience = cmp.Or(options.Patience, 45*time.Second)
	b := &Inbox{
		options: options,
		name:    cmp.Or(options.Inbox, "INBOX"),
		news:    make(chan struct{}, 1),
		folders: map[string]string{},
	}
	credentials, err := options.Account.Credentials(ctx)
	if err != nil {
		return nil, b.named(err)
	}
	if b.line, err = options.Account.Dial(ctx); err != nil {
		return nil, b.named(err)
	}
	if err := b.do(ctx, func() error { return b.start(credentials) }); err != nil {
		b.line.Close()
		return nil, err
	}
	return b, nil
}

// Validity is the mailbox's UIDVALIDITY. UIDs noted under another value mean nothing (RFC 3501 2.3.1.1).
func (b *Inbox) Validity() uint32 { return b.selected.UIDValidity }

// Close says goodbye without waiting for the answer. It never expunges.
func (b *Inbox) Close() error {
	if b.line.Err() == nil {
		b.line.Expect(time.Second)
		b.client.Logout()
	}
	b.line.Close()
	return nil
}

// do runs one exchange under the line's watch, and names the server in its error.
func (b *Inbox) do(ctx context.Context, exchange func() error) error {
	return b.named(b.line.Do(ctx, b.options.Patience, exchange))
}

func (b *Inbox) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("IMAP server %s: %w", b.options.Account.Addr(), err)
}

// failed says what was being done. However the line broke, go-imap reports "unexpected EOF" or a
// parse error, so the line's own account comes first.
func (b *Inbox) failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	if pause := throttled(err); pause > 0 {
		err = &mail.Refusal{Text: err.Error(), Pause: pause}
	} else if cause := b.line.Err(); cause != nil && !errors.Is(cause, net.ErrClosed) && !refused(err) {
		err = cause
	}
	return fmt.Errorf("%s: %w", doing, err)
}

// refused reports whether the server answered NO or BAD, which leaves the connection sound and another
// command worth trying. Throttling does not count, since each further command makes it worse.
func refused(err error) bool { return errors.As(err, new(*imap.Error)) && throttled(err) == 0 }

// uidSet must not be given an empty list: go-imap drops the connection over an empty set.
func uidSet(uids []uint32) imap.UIDSet {
	var set imap.UIDSet
	for _, uid := range uids {
		set.AddNum(imap.UID(uid))
	}
	return set
}
