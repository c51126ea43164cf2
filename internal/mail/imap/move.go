package imap

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/emersion/go-imap/v2"
)

// Move takes mails out of the inbox into folder, which it creates if need be. A mail that is
// already gone is no error, so a Move can be repeated, and is no proof of who moved it.
func (b *Inbox) Move(ctx context.Context, uids []uint32, folder string) error {
	if len(uids) == 0 {
		return nil
	}
	return b.do(ctx, func() error {
		for batch := range slices.Chunk(uids, perCommand) {
			err := b.move(batch, folder)
			if refused(err) {
				err = b.moveAgain(batch, folder)
			}
			if err != nil {
				return b.failed(fmt.Sprintf("moving mail to %q", folder), err)
			}
		}
		return nil
	})
}

// moveAgain allows for what another client may have done: removed the folder, or taken some mails.
func (b *Inbox) moveAgain(uids []uint32, folder string) error {
	delete(b.folders, folder)
	if err := b.client.Noop().Wait(); err != nil {
		return err
	}
	left, err := b.search(&imap.SearchCriteria{UID: []imap.UIDSet{uidSet(uids)}})
	if err != nil || len(left) == 0 {
		return err
	}
	return b.move(left, folder)
}

func (b *Inbox) move(uids []uint32, folder string) error {
	if b.options.ReadOnly {
		return errors.New("the inbox was opened read-only")
	}
	name, err := b.makeFolder(folder)
	if err != nil {
		return err
	}
	if name == b.name {
		return errors.New("that is the inbox itself; name another folder")
	}
	if !b.caps.Has(imap.CapMove) {
		return b.copyThenDelete(uidSet(uids), name)
	}
	_, err = b.client.Move(uidSet(uids), name).Wait()
	return err
}

// copyThenDelete stands in for go-imap's own fallback, which deletes without waiting to hear that
// the copy was made.
func (b *Inbox) copyThenDelete(uids imap.UIDSet, folder string) error {
	if _, err := b.client.Copy(uids, folder).Wait(); err != nil {
		return err
	}
	deleted := &imap.StoreFlags{Op: imap.StoreFlagsAdd, Silent: true, Flags: []imap.Flag{imap.FlagDeleted}}
	if err := b.client.Store(uids, deleted, nil).Close(); err != nil {
		return err
	}
	// A plain EXPUNGE would also remove what other people flagged (RFC 4315 2.1). The flag alone
	// keeps these mails out of List.
	if !b.caps.Has(imap.CapUIDPlus) {
		return nil
	}
	return b.client.UIDExpunge(uids).Close()
}
