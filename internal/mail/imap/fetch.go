package imap

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/mailrun/mailrun/internal/mail"
)

// Fetch hands each mail to each, in the server's order, and marks none as read. raw is each's to
// keep. Of a mail over limit bytes it holds only the header, and whole is false. A mail that the
// server does not give is passed over, and List will name it again if it is still there.
//
// each must not call the Inbox. An error from it ends the fetch and is returned as it is.
func (b *Inbox) Fetch(ctx context.Context, uids []uint32, limit int64, each func(uid uint32, raw []byte, whole bool) error) error {
	return b.fetch(ctx, uids, imap.PartSpecifierNone, func(uid uint32, body *literal) error {
		whole := body.left <= limit
		var raw []byte
		if whole {
			raw = make([]byte, body.left)
			_, _ = io.ReadFull(body, raw) // finish reports it
		} else {
			raw = mail.ReadHeader(body)
		}
		if err := body.finish(); err != nil {
			return err
		}
		return each(uid, raw, whole)
	})
}

// Headers hands each mail's header to each, without downloading the rest. Otherwise it is as Fetch.
func (b *Inbox) Headers(ctx context.Context, uids []uint32, each func(uid uint32, header []byte) error) error {
	return b.fetch(ctx, uids, imap.PartSpecifierHeader, func(uid uint32, body *literal) error {
		header := mail.ReadHeader(body)
		if err := body.finish(); err != nil {
			return err
		}
		return each(uid, header)
	})
}

// Stream lets read go through a whole mail that is never held in memory. If the mail is cut off,
// Stream fails whatever read made of it.
func (b *Inbox) Stream(ctx context.Context, uid uint32, read func(io.Reader) error) error {
	found := false
	err := b.fetch(ctx, []uint32{uid}, imap.PartSpecifierNone, func(_ uint32, body *literal) error {
		found = true
		return read(body)
	})
	if err == nil && !found {
		return b.named(mail.ErrGone)
	}
	return err
}

// A download is one call's worth of FETCH commands.
type download struct {
	*Inbox
	items *imap.FetchOptions
	use   func(uid uint32, body *literal) error

	given   map[uint32]bool
	refusal error // the server's last NO
	stopped error // what use returned
}

func (b *Inbox) fetch(ctx context.Context, uids []uint32, part imap.PartSpecifier, use func(uint32, *literal) error) error {
	d := &download{Inbox: b, use: use, given: make(map[uint32]bool, len(uids))}
	d.items = &imap.FetchOptions{BodySection: []*imap.FetchItemBodySection{{Specifier: part, Peek: true}}}
	err := b.do(ctx, func() error {
		for batch := range slices.Chunk(uids, perCommand) {
			if err := d.batch(batch); err != nil || d.stopped != nil {
				return b.failed("fetching mail", err)
			}
		}
		// A mail that the server cannot read is reported only when it holds up no other.
		if len(d.given) == 0 {
			return b.failed("fetching mail", d.refusal)
		}
		return nil
	})
	if d.stopped != nil {
		return d.stopped
	}
	return err
}

// batch asks again, one by one, for what a refused command left out: servers give up at the first
// mail they cannot read.
func (d *download) batch(uids []uint32) error {
	err := d.command(uids)
	if !refused(err) || d.stopped != nil {
		return err
	}
	if len(uids) == 1 {
		if !vanished(err) {
			d.refusal = err
		}
		return nil
	}
	for i, uid := range uids {
		if d.given[uid] {
			continue
		}
		if err := d.batch(uids[i : i+1]); err != nil || d.stopped != nil {
			return err
		}
	}
	return nil
}

func (d *download) command(uids []uint32) error {
	command := d.client.Fetch(uidSet(uids), d.items)
	for d.stopped == nil {
		message := command.Next()
		if message == nil {
			break
		}
		if err := d.receive(message); err != nil {
			// go-imap's reader must be gone before the command is drained, or both read at once.
			d.line.Close()
			<-d.client.Closed()
			_ = command.Close()
			return err
		}
	}
	return command.Close()
}

// receive fails only if the connection did.
func (d *download) receive(message *imapclient.FetchMessageData) error {
	var uid uint32
	for item := message.Next(); item != nil; item = message.Next() {
		switch item := item.(type) {
		case imapclient.FetchItemDataUID:
			uid = uint32(item.UID)
		case imapclient.FetchItemDataBodySection:
			// Servers send NIL or nothing for a mail that has just gone (RFC 2180 4.1.3).
			if item.Literal != nil && item.Literal.Size() > 0 && d.stopped == nil {
				if err := d.hand(uid, item.Literal); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (d *download) hand(uid uint32, from imap.LiteralReader) error {
	body := &literal{from: from, left: from.Size(), line: d.line}
	stopped := d.use(uid, body)
	if err := body.finish(); err != nil {
		return err
	}
	d.line.Expect(d.options.Patience)
	d.given[uid] = true
	d.stopped = stopped
	return nil
}

// vanished recognises a NO that only says another client took the mail (RFC 5530 3, RFC 2180 4.1.2).
func vanished(err error) bool {
	var no *imap.Error
	return errors.As(err, &no) && (no.Code == "EXPUNGEISSUED" || strings.Contains(no.Text, "no longer exist"))
}
