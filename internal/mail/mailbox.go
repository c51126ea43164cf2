// Package mail stands between the stages and the mail servers. A [Mailbox] is read and a [Sender] sends, whether
// over IMAP and SMTP or over Microsoft Graph. Package transport opens the ones that the settings name.
package mail

import (
	"context"
	"errors"
	"io"
	"time"
)

// ErrGone is wrapped by the error of [Mailbox.Stream] when the server has no such mail to give.
var ErrGone = errors.New("the mail is no longer in the inbox")

// An Entry is a mail in the inbox.
type Entry struct {
	// ID means nothing but to the Mailbox. It is the same on a later connection, and is never another mail's.
	ID string
	// Size is in bytes, and may be an estimate.
	Size int64
	// Arrived is zero if the server lists the mail but does not say when it came.
	Arrived time.Time
	// HasFiles is set if the server says that the mail has attachments. Not every server says.
	HasFiles bool
}

// A Listing is what the inbox held at one moment.
type Listing struct {
	// Entries has the oldest mail first.
	Entries []Entry
	// Cursor lets a later List leave out what this one has named.
	Cursor string
}

// A Mailbox is an open inbox. It serves one goroutine at a time, deletes no mail and marks none as read.
// Its errors name the server. After one, close the Mailbox and open another.
type Mailbox interface {
	// List names the mail that arrived at or after since, or all mail if that is zero. Given the cursor of an earlier
	// listing, it may leave out mail which that listing named, but no other.
	List(ctx context.Context, since time.Time, cursor string) (Listing, error)
	// Count returns how many mails arrived in [from, before). A zero from is no bound.
	Count(ctx context.Context, from, before time.Time) (int, error)
	// Fetch hands each mail to each, which may keep raw and must not call the Mailbox. Of a mail over limit bytes,
	// raw is only the header and whole is false. A mail that the server does not give is passed over.
	Fetch(ctx context.Context, ids []string, limit int64, each func(id string, raw []byte, whole bool) error) error
	// Headers is Fetch for the headers alone.
	Headers(ctx context.Context, ids []string, each func(id string, header []byte) error) error
	// Stream lets read go through a whole mail that is never held in memory. It fails if the mail is cut off.
	Stream(ctx context.Context, id string, read func(io.Reader) error) error
	// Move takes mails into a folder, which it makes if need be. A mail that has already gone is no error.
	Move(ctx context.Context, ids []string, folder string) error
	// HasFolder reports whether Move would find the folder already there.
	HasFolder(ctx context.Context, folder string) (bool, error)
	// Wait returns after most, or sooner if it learns that mail has come since the last List.
	Wait(ctx context.Context, most time.Duration) error
	Close() error
}
