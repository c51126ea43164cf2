package imap

import (
	"context"
	"io"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// shortestIdle is the least wait worth two round trips: Dovecot takes half a second to tell.
const shortestIdle = time.Second

// Wait returns when mail has come since the last List, or after most. Without IDLE it notices
// mail that is already there, and otherwise lets the time pass.
func (b *Inbox) Wait(ctx context.Context, most time.Duration) error {
	end := time.Now().Add(most)
	return b.do(ctx, func() error {
		// Not every server starts an IDLE with the news so far.
		err := b.client.Noop().Wait()
		for err == nil && len(b.news) == 0 && time.Now().Before(end) {
			if left := time.Until(end); left >= shortestIdle && b.caps.Has(imap.CapIdle) {
				err = b.idle(left)
			} else {
				err = b.rest(left)
			}
		}
		return b.failed("waiting for mail", err)
	})
}

func (b *Inbox) idle(most time.Duration) error {
	command, err := b.client.Idle()
	if refused(err) {
		return b.rest(most)
	}
	if err != nil {
		return err
	}
	broken := b.rest(most)
	if err := command.Close(); err != nil {
		return err
	}
	if broken != nil {
		return broken
	}
	return command.Wait()
}

// rest needs no context: the line breaks when the context ends, and that closes the client.
func (b *Inbox) rest(most time.Duration) error {
	b.line.Expect(0)
	defer b.line.Expect(b.options.Patience)
	select {
	case <-b.news:
		b.signalNews() // it stands until the next List
	case <-time.After(most):
	case <-b.client.Closed():
		return io.ErrUnexpectedEOF
	}
	return nil
}

// noteNews runs on go-imap's reader, so it must not block.
func (b *Inbox) noteNews(update *imapclient.UnilateralDataMailbox) {
	if update.NumMessages != nil {
		b.signalNews()
	}
}

func (b *Inbox) signalNews() {
	select {
	case b.news <- struct{}{}:
	default:
	}
}

func (b *Inbox) takeNews() {
	select {
	case <-b.news:
	default:
	}
}
