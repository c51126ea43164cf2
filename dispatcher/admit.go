package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	words "github.com/mailrun/mailrun/internal/request/reply"
)

const (
	// jobOverhead is a generous guess at what a job and its notices take in Redis, beside the mail's own content.
	jobOverhead = 4 << 10
	// A large mail that keeps failing is downloaded only so often, since Gmail suspends a mailbox at 2,500 MB a day.
	largeMail    = 256 << 10
	triesPerHour = 3
)

var errNoRoom = errors.New("storing it would take Redis past 80% of its maxmemory")

// admit returns the mails that are worth downloading now, and holds the others.
func (b *batch) admit(ctx context.Context, entries []mail.Entry) (admitted []mail.Entry, err error) {
	if entries, err = b.makeRoom(ctx, entries); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Size > largeMail {
			spent, err := b.Queue.Seen(ctx, b.failure(entry, triesPerHour))
			if err != nil {
				return nil, err
			}
			if spent {
				b.hold(entry, undecided, errors.New("it is large and keeps failing, so it waits for the next hour"))
				continue
			}
		}
		admitted = append(admitted, entry)
	}
	return admitted, nil
}

// makeRoom holds the new requests that Redis has no room for. Replies pass even so, since approvals and
// cancellations are what frees it.
func (b *batch) makeRoom(ctx context.Context, entries []mail.Entry) ([]mail.Entry, error) {
	room, limited, err := b.Queue.Room(ctx)
	if err != nil || !limited {
		return entries, err
	}
	b.cramped = map[string]bool{}
	var tooMuch []string
	for _, entry := range entries {
		need := entry.Size + jobOverhead
		if entry.Size > b.Settings.Limits.MailMB.MB() {
			need = jobOverhead
		}
		if need > room {
			b.cramped[entry.ID] = true
			tooMuch = append(tooMuch, entry.ID)
		} else {
			room -= need
		}
	}
	replies, err := b.repliesAmong(ctx, tooMuch)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(entry mail.Entry) bool {
		waits := b.cramped[entry.ID] && !replies[entry.ID]
		if waits {
			b.hold(entry, noRoom, errNoRoom)
		}
		return waits
	}), nil
}

// repliesAmong tells by their headers which mails answer a notice. It looks at the others only once.
func (b *batch) repliesAmong(ctx context.Context, ids []string) (map[string]bool, error) {
	known, err := b.stored.AwaitingRoom().Among(ctx, ids)
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return known[id] })
	if len(ids) == 0 {
		return nil, nil
	}
	replies := map[string]bool{}
	var requests []string
	err = b.inbox.Headers(ctx, ids, func(id string, header []byte) error {
		read, _ := parse.ReadHeader(header, b.mailbox.Reading.Encoding) // What could be read must do.
		ref, _ := notice.Find(read.Subject, read.Thread)
		if ref.Job != "" {
			replies[id] = true
		} else {
			requests = append(requests, id)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return replies, b.stored.AwaitingRoom().Add(ctx, requests, 24*time.Hour)
}

// bringsFiles reports whether a reply would add much to Redis, as a correction with new files does.
func bringsFiles(m *parse.Mail) bool {
	var size int64
	for _, file := range m.Files {
		size += file.Size
	}
	if size <= largeMail {
		return false
	}
	word := words.Read(m.Written, words.Known{Names: []string{m.From, m.FromName}}).Word
	return word != words.Approve && word != words.Reject && word != words.Cancel
}

// countFailure notes in Redis, for later runs, that large mails were downloaded in vain.
func (r *reader) countFailure(ctx context.Context, entries ...mail.Entry) error {
	for _, entry := range entries {
		for try := 1; try <= triesPerHour && entry.Size > largeMail && ctx.Err() == nil; try++ {
			outcomes, err := r.Queue.Add(ctx, stage, queue.Entry{Once: r.failure(entry, try)})
			if err != nil {
				return err
			}
			if outcomes[0] == queue.Added {
				break
			}
		}
	}
	return nil
}

func (r *reader) failure(entry mail.Entry, try int) string {
	return fmt.Sprintf("fetch:%s:%s:%d:%d", r.mailbox.Name, entry.ID, time.Now().Unix()/3600, try)
}
