package imap

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
)

// Mailbox returns the inbox as the stages see it, with ids in place of UIDs.
func (b *Inbox) Mailbox() mail.Mailbox { return mailbox{b, fmt.Sprint(b.Validity(), ":")} }

// A mailbox writes an id, and a cursor too, as the UIDVALIDITY and a UID.
type mailbox struct {
	*Inbox
	prefix string
}

func (m mailbox) id(uid uint32) string { return m.prefix + strconv.FormatUint(uint64(uid), 10) }

// uid is 0 for an id from another UIDVALIDITY, which means nothing now.
func (m mailbox) uid(id string) uint32 {
	digits, current := strings.CutPrefix(id, m.prefix)
	uid, err := strconv.ParseUint(digits, 10, 32)
	if !current || err != nil {
		return 0
	}
	return uint32(uid)
}

func (m mailbox) uids(ids []string) []uint32 {
	uids := make([]uint32, 0, len(ids))
	for _, id := range ids {
		if uid := m.uid(id); uid != 0 {
			uids = append(uids, uid)
		}
	}
	return uids
}

func (m mailbox) List(ctx context.Context, since time.Time, cursor string) (mail.Listing, error) {
	highest := m.uid(cursor)
	found, err := m.Inbox.List(ctx, since, highest)
	entries := make([]mail.Entry, len(found))
	for i, e := range found {
		entries[i] = mail.Entry{ID: m.id(e.UID), Size: e.Size, Arrived: e.Arrived}
		highest = max(highest, e.UID)
	}
	return mail.Listing{Entries: entries, Cursor: m.id(highest)}, err
}

func (m mailbox) Fetch(ctx context.Context, ids []string, limit int64, each func(string, []byte, bool) error) error {
	return m.Inbox.Fetch(ctx, m.uids(ids), limit, func(uid uint32, raw []byte, whole bool) error {
		return each(m.id(uid), raw, whole)
	})
}

func (m mailbox) Headers(ctx context.Context, ids []string, each func(string, []byte) error) error {
	return m.Inbox.Headers(ctx, m.uids(ids), func(uid uint32, header []byte) error { return each(m.id(uid), header) })
}

func (m mailbox) Stream(ctx context.Context, id string, read func(io.Reader) error) error {
	if m.uid(id) == 0 {
		return m.named(mail.ErrGone)
	}
	return m.Inbox.Stream(ctx, m.uid(id), read)
}

func (m mailbox) Move(ctx context.Context, ids []string, folder string) error {
	return m.Inbox.Move(ctx, m.uids(ids), folder)
}
