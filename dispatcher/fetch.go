package dispatcher

import (
	"context"
	"io"
	"sync"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/settings"
)

// A batch is held in memory, so it is bounded by bytes as well as by count. A larger mail goes alone.
const (
	batchMails = 500
	batchBytes = 4 << 20
)

// fetched is a mail as the inbox gave it.
type fetched struct {
	mailbox *settings.Mailbox
	// source is the mail's place in the inbox, with the time when it arrived. It is zero for a saved mail.
	source mail.Entry
	raw    []byte
	// stream is set for a mail over the size limit, of which raw is only the header. It reads the whole.
	stream func(read func(io.Reader) error) error
}

func nextBatch(entries []mail.Entry) (batch, rest []mail.Entry) {
	n := 1
	size := entries[0].Size
	for ; n < min(len(entries), batchMails) && size+entries[n].Size <= batchBytes; n++ {
		size += entries[n].Size
	}
	return entries[:n], entries[n:]
}

// fetch downloads a batch, and keeps its order. Of a mail over the size limit it takes only the header. missing has
// the mails that the server did not give.
func fetch(ctx context.Context, s *settings.Settings, box *settings.Mailbox, inbox mail.Mailbox, batch []mail.Entry) (mails []fetched, missing []mail.Entry, err error) {
	given := make(map[string]fetched, len(batch))
	var streaming sync.Mutex // Deciding on one mail and acting on another may both need the inbox's one connection.
	keep := func(id string, raw []byte, whole bool) {
		m := fetched{mailbox: box, raw: raw}
		if !whole {
			m.stream = func(read func(io.Reader) error) error {
				streaming.Lock()
				defer streaming.Unlock()
				return inbox.Stream(ctx, id, read)
			}
		}
		given[id] = m
	}
	limit := s.Limits.MailMB.MB()
	var within, over []string
	for _, entry := range batch {
		if entry.Size <= limit {
			within = append(within, entry.ID)
		} else {
			over = append(over, entry.ID)
		}
	}
	err = inbox.Headers(ctx, over, func(id string, header []byte) error {
		keep(id, header, false)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	err = inbox.Fetch(ctx, within, limit, func(id string, raw []byte, whole bool) error {
		keep(id, raw, whole)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range batch {
		m, found := given[entry.ID]
		if !found {
			missing = append(missing, entry)
			continue
		}
		m.source = entry
		mails = append(mails, m)
	}
	return mails, missing, nil
}
