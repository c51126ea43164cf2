package dispatcher

import (
	"context"
	"io"

	"github.com/mailrun/mailrun/internal/mail/imap"
	"github.com/mailrun/mailrun/internal/settings"
)

// A batch is held in memory, so it is bounded by bytes as well as by count. A larger mail goes alone.
const (
	batchMails = 500
	batchBytes = 4 << 20
)

func nextBatch(entries []imap.Entry) (batch, rest []imap.Entry) {
	n, size := 1, entries[0].Size
	for ; n < min(len(entries), batchMails) && size+entries[n].Size <= batchBytes; n++ {
		size += entries[n].Size
	}
	return entries[:n], entries[n:]
}

// fetch downloads a batch. Of a mail over the size limit it takes only the header.
func fetch(ctx context.Context, s *settings.Settings, box *imap.Inbox, batch []imap.Entry) (map[uint32]fetched, error) {
	mails := make(map[uint32]fetched, len(batch))
	keep := func(uid uint32, raw []byte, whole bool) error {
		m := fetched{raw: raw}
		if !whole {
			m.stream = func(read func(io.Reader) error) error { return box.Stream(ctx, uid, read) }
		}
		mails[uid] = m
		return nil
	}
	var uids []uint32
	for _, entry := range batch {
		if entry.Size <= s.Limits.MailMB.MB() {
			uids = append(uids, entry.UID)
		} else if header, err := box.Header(ctx, entry.UID); err != nil {
			return nil, err
		} else if header != nil {
			_ = keep(entry.UID, header, false)
		}
	}
	return mails, box.Fetch(ctx, uids, s.Limits.MailMB.MB(), keep)
}
