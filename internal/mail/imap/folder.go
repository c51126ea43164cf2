package imap

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
)

// HasFolder reports whether Move would find folder already there.
func (b *Inbox) HasFolder(ctx context.Context, folder string) (found bool, err error) {
	err = b.do(ctx, func() error {
		_, found, err = b.findFolder(folder)
		return b.failed(fmt.Sprintf("looking for %q", folder), err)
	})
	return found, err
}

// makeFolder returns the server's name for folder, which exists once it returns.
func (b *Inbox) makeFolder(folder string) (string, error) {
	if name, known := b.folders[folder]; known {
		return name, nil
	}
	name, found, err := b.findFolder(folder)
	if err == nil && !found {
		err = b.create(name)
	}
	if err != nil {
		return "", err
	}
	b.folders[folder] = name
	return name, nil
}

func (b *Inbox) create(name string) error {
	if err := b.client.Create(name, nil).Wait(); err != nil {
		// Another dispatcher may have been quicker.
		if _, found, _ := b.lookUp(name); !found {
			return fmt.Errorf("cannot create the folder: %w; create it with a mail client, or name another", err)
		}
	}
	// Many mail clients show only subscribed folders. Mail is safe in the others too.
	if err := b.client.Subscribe(name).Wait(); !refused(err) {
		return err
	}
	return nil
}

// findFolder tries folder as it is written, then as this server would spell it: with its own
// separator for "/", and under its prefix for personal folders (RFC 2342 5).
func (b *Inbox) findFolder(folder string) (name string, found bool, err error) {
	if name, found, err = b.lookUp(folder); found || err != nil {
		return name, found, err
	}
	personal, err := b.namespace()
	if err != nil {
		return "", false, err
	}
	if personal.Delim != 0 {
		name = strings.ReplaceAll(name, "/", string(personal.Delim))
	}
	if !strings.HasPrefix(strings.ToUpper(name), strings.ToUpper(personal.Prefix)) {
		name = personal.Prefix + name
	}
	if name == folder {
		return name, false, nil
	}
	return b.lookUp(name)
}

// lookUp believes a match in another case, which only a server that ignores case would give.
func (b *Inbox) lookUp(name string) (spelt string, found bool, err error) {
	matches, err := b.client.List("", name, nil).Collect()
	if err != nil && !refused(err) {
		return name, false, err
	}
	for _, m := range matches {
		if strings.EqualFold(m.Mailbox, name) && !slices.ContainsFunc(m.Attrs, holdsNoMail) {
			return m.Mailbox, true, nil
		}
	}
	return name, false, nil
}

func holdsNoMail(attr imap.MailboxAttr) bool {
	return attr == imap.MailboxAttrNoSelect || attr == imap.MailboxAttrNonExistent
}

func (b *Inbox) namespace() (imap.NamespaceDescriptor, error) {
	if b.caps.Has(imap.CapNamespace) {
		spaces, err := b.client.Namespace().Wait()
		if err != nil || len(spaces.Personal) == 0 {
			return imap.NamespaceDescriptor{}, err
		}
		return spaces.Personal[0], nil
	}
	roots, err := b.client.List("", "", nil).Collect() // asks for the separator (RFC 3501 6.3.8)
	if err != nil || len(roots) == 0 {
		return imap.NamespaceDescriptor{}, err
	}
	return imap.NamespaceDescriptor{Delim: roots[0].Delim}, nil
}
