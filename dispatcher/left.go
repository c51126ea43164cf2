package dispatcher

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/queue"
)

// A mailbox with unmatched = "leave" keeps people's mail. Redis has the id of each such mail, so that none is fetched
// twice, and a cursor, so that an idle run need not even list them.

// withoutLeft drops the mail that an earlier run has left for people.
func (r *reader) withoutLeft(ctx context.Context, entries []mail.Entry) ([]mail.Entry, error) {
	if !r.mailbox.Leaves() {
		return entries, nil
	}
	left, err := r.stored.Left().Among(ctx, ids(entries))
	return slices.DeleteFunc(entries, func(entry mail.Entry) bool { return left[entry.ID] }), err
}

// noteLeft remembers mails for as long as a listing can name them.
func (r *reader) noteLeft(ctx context.Context, entries []mail.Entry) error {
	return r.stored.Left().Add(ctx, ids(entries), r.mailbox.Reading.MaxAge.Duration+24*time.Hour)
}

// resume takes up a stored cursor, unless the settings now ask for other mail than it was made for.
func (r *reader) resume(stored string) {
	if cursor, fits := strings.CutPrefix(stored, r.scope()); fits && r.mailbox.Leaves() {
		r.cursor = cursor
	}
}

// advance stores the cursor of a listing that named only mail which is left for people.
func (r *reader) advance(ctx context.Context, cursor string) error {
	if !r.mailbox.Leaves() || cursor == r.cursor {
		return nil
	}
	r.cursor = cursor
	return r.stored.SetCursor(ctx, r.scope()+cursor)
}

func (r *reader) scope() string {
	reading := r.mailbox.Reading
	return queue.IDOf(fmt.Append(nil, r.mailbox.Source(), reading.Since.Unix(), reading.MaxAge.Duration)) + " "
}
