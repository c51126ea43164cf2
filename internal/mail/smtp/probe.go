package smtp

import (
	"context"
	"errors"

	"github.com/mailrun/mailrun/internal/mail"
)

// Probe offers a mail from an address to itself, and goes no further than the recipient. Only trouble with the
// account is an error, since a relay need not know the address as a recipient.
func (c *Conn) Probe(ctx context.Context, from string) error {
	if err := c.offerToSelf(ctx, from); err != nil && mail.KindOf(err) == mail.Unavailable {
		return c.named(err)
	}
	return nil
}

// settleDoubt learns whether a recipient's refusal is really the account's: it is if the robot could not write
// to itself either.
func (c *Conn) settleDoubt(ctx context.Context, from string, doubtful *refusal) {
	err := c.offerToSelf(ctx, from)
	own, refused := errors.AsType[*refusal](err)
	switch {
	case refused && (own.kind() == mail.Unavailable || own.code == doubtful.code && own.status == doubtful.status && !own.says("relay")):
		doubtful.ownAddress = refusedAlike
	case refused || err == nil:
		doubtful.ownAddress = accepted
	}
}

func (c *Conn) offerToSelf(ctx context.Context, from string) error {
	c.Rest()
	if c.line.Err() != nil {
		if err := c.connect(ctx); err != nil {
			return err
		}
	}
	e, err := c.envelope(from, from, 0)
	if err != nil {
		return err
	}
	return c.line.Do(ctx, c.patience.reply, func() error { return c.offer(e) })
}
