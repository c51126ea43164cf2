package embedded

import (
	"bytes"
	"io"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/emersion/go-sasl"
)

// imapSession is imapmemserver's, with accounts made on demand and its faults mended.
type imapSession struct {
	*imapmemserver.UserSession // nil before the login
	server                     *IMAP
}

func (s *imapSession) Login(username, password string) error {
	if password != s.server.options.Password {
		return imapserver.ErrAuthFailed
	}
	s.admit(username)
	return nil
}

func (s *imapSession) admit(username string) {
	s.UserSession = imapmemserver.NewUserSession(s.server.user(username))
}

func (s *imapSession) AuthenticateMechanisms() []string {
	return s.server.options.mechanisms(sasl.Plain)
}

func (s *imapSession) Authenticate(mechanism string) (sasl.Server, error) {
	if mechanism == "XOAUTH2" {
		return s.server.options.xoauth2(s.admit, imapserver.ErrAuthFailed), nil
	}
	return sasl.NewPlainServer(func(_, username, password string) error { return s.Login(username, password) }), nil
}

func (s *imapSession) Append(mailbox string, r imap.LiteralReader, options *imap.AppendOptions) (*imap.AppendData, error) {
	defer s.server.changed.raise()
	raw, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return s.UserSession.Append(mailbox, bytes.NewReader(withReadableHeader(raw)), options)
}

// Copy reports nothing when no mail matched, where imapmemserver writes a malformed COPYUID.
func (s *imapSession) Copy(mails imap.NumSet, folder string) (*imap.CopyData, error) {
	defer s.server.changed.raise()
	copied, err := s.UserSession.Copy(mails, folder)
	if err != nil || len(copied.SourceUIDs) == 0 {
		return nil, err
	}
	return copied, nil
}

// Move replaces imapmemserver's, which shares Copy's fault and announces each removal twice.
func (s *imapSession) Move(w *imapserver.MoveWriter, mails imap.NumSet, folder string) error {
	s.server.moving.Lock()
	copied, err := s.Copy(mails, folder)
	if copied != nil {
		err = s.remove(copied.SourceUIDs)
	}
	s.server.moving.Unlock()
	if err != nil {
		return err
	}
	return w.WriteCopyData(copied)
}

func (s *imapSession) remove(uids imap.UIDSet) error {
	defer s.server.changed.raise()
	deleted := &imap.StoreFlags{Op: imap.StoreFlagsAdd, Silent: true, Flags: []imap.Flag{imap.FlagDeleted}}
	if err := s.Store(nil, uids, deleted, nil); err != nil {
		return err
	}
	return s.Expunge(nil, &uids)
}

// Idle replaces imapmemserver's, which misses mail that comes just as the IDLE begins.
func (s *imapSession) Idle(w *imapserver.UpdateWriter, stop <-chan struct{}) error {
	for {
		changed := s.server.changed.next()
		if err := s.Poll(w, true); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-stop:
			return nil
		}
	}
}
