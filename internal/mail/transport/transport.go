// Package transport opens a mailbox's servers, whichever kind its settings name.
package transport

import (
	"context"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/graph"
	"github.com/mailrun/mailrun/internal/mail/imap"
	"github.com/mailrun/mailrun/internal/mail/smtp"
	"github.com/mailrun/mailrun/internal/settings"
)

// Open signs in to a mailbox's inbox. With readOnly, nothing in it can be changed.
func Open(ctx context.Context, box *settings.Mailbox, readOnly bool) (mail.Mailbox, error) {
	if box.Graph != nil {
		return graph.Open(ctx, &box.Graph.API, box.Reading.Inbox, readOnly)
	}
	inbox, err := imap.Open(ctx, imap.Options{Account: &box.IMAP.Account, Inbox: box.Reading.Inbox, ReadOnly: readOnly})
	if err != nil {
		return nil, err
	}
	return inbox.Mailbox(), nil
}

// Dial signs in to send from a mailbox.
func Dial(ctx context.Context, box *settings.Mailbox) (mail.Sender, error) {
	if box.Graph != nil {
		return graph.Dial(ctx, &box.Graph.API)
	}
	conn, err := smtp.Dial(ctx, &box.SMTP.Account, box.SMTP.Helo)
	if err != nil {
		return nil, err
	}
	return conn, nil
}
