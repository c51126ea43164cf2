package graph

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/auth"
)

type mailbox struct {
	*client
	// inbox is the path of the folder that is read.
	inbox    string
	readOnly bool
	// glance is how often Wait looks for new mail. Graph tells of it only by calling a public web address.
	glance time.Duration

	// newest is when the last listing's latest mail arrived, or else where that listing began.
	newest time.Time
	listed map[string]bool
}

// Open signs in, and finds the folder to read. With readOnly, nothing in the mailbox can be changed.
func Open(ctx context.Context, api *auth.API, inbox string, readOnly bool) (mail.Mailbox, error) {
	c, err := newClient(api)
	if err != nil {
		return nil, err
	}
	m := &mailbox{client: c, readOnly: readOnly, glance: 5 * time.Second}
	id, err := m.findFolder(ctx, inbox, false)
	if err == nil && id == "" {
		err = auth.Advise("at Microsoft Graph, %s has no folder %q; check the inbox setting", api.User, inbox)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	m.inbox = folderPath(id)
	return m, nil
}

func folderPath(id string) string { return "/mailFolders/" + url.PathEscape(id) }

// Move finds the folder afresh each time: one that was deleted keeps its id, and would take mail to the bin.
func (m *mailbox) Move(ctx context.Context, ids []string, folder string) error {
	if len(ids) == 0 {
		return nil
	}
	if m.readOnly {
		return errors.New("the mailbox at Microsoft Graph was opened only to be read")
	}
	destination, err := m.findFolder(ctx, folder, true)
	if err != nil {
		return err
	}
	var failure error
	for _, id := range ids {
		move := post(fmt.Sprintf("moving a mail to %q", folder), m.address(messagePath(id)+"/move"), map[string]string{"destinationId": destination})
		switch err := m.decode(ctx, move, nil); {
		case err == nil || isMissing(err):
		case concernsOneMail(err):
			failure = err
		default:
			return err
		}
	}
	return failure
}

func (m *mailbox) HasFolder(ctx context.Context, folder string) (bool, error) {
	id, err := m.findFolder(ctx, folder, false)
	return id != "", err
}
