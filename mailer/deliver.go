package mailer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/notice/render"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
)

// keptBuffer is the largest buffer that a connection keeps from one mail to the next.
const keptBuffer = 1 << 20

// deliver tries one notice. next is who the one after it is for, if known. current says whether the lease still holds.
func (c *connection) deliver(ctx context.Context, n queue.Notice, next string, current func() bool) outcome {
	if err := c.pool.admit(n.To); errors.Is(err, people.ErrBroken) {
		return outcome{putOff, err}
	} else if err != nil {
		return outcome{dead, err}
	}
	content, err := notice.Decode(n)
	if err != nil {
		return outcome{dead, fmt.Errorf("its content cannot be read: %w", err)}
	}
	if err := c.connect(ctx); err != nil {
		return outcome{untried, err}
	}
	defer c.tidyUp()
	files, err := c.pool.gather(ctx, n, content)
	if err != nil {
		return outcome{interrupted, err}
	}
	if n.Blocked {
		files = withhold(files)
	}
	return c.submit(ctx, n, content, files, next, current)
}

// submit leaves out files for as long as they may be why the server refuses the mail.
func (c *connection) submit(ctx context.Context, n queue.Notice, content notice.Content, files render.Files, next string, current func() bool) outcome {
	if len(files.Attached) > 0 || c.pool.admit(next) != nil { // this one may have to go again, or that one not at all
		next = ""
	}
	for {
		c.buffer.Reset()
		if err := c.pool.writer.Write(ctx, &c.buffer, n, content, files); err != nil {
			return outcome{dead, err}
		}
		if !current() {
			return outcome{untried, nil}
		}
		err := c.server.Send(ctx, mail.Message{From: c.pool.box.Robot.Address, To: n.To, MIME: c.buffer.Bytes(), Next: next})
		if err == nil {
			warnOfMissing(ctx, n, files)
			return outcome{sent, nil}
		}
		switch kind := mail.KindOf(err); {
		case kind == mail.TooLarge && len(files.Attached) > 0:
			files = lighten(files)
		case kind == mail.Content && len(files.Attached) > 0:
			about(zerolog.Ctx(ctx).Warn(), n).Err(err).Msg("the notice goes again without its files")
			files = withhold(files)
		default:
			return outcome{fateOf(n, err), err}
		}
	}
}

func (c *connection) tidyUp() {
	c.used = time.Now()
	if !c.server.Usable() {
		c.hangUp()
	}
	if c.buffer.Cap() > keptBuffer {
		c.buffer = bytes.Buffer{}
	}
}

// admit is the last check on who gets mail, whoever put the notice in the outbox.
func (p *pool) admit(to string) error {
	if p.s.IsRobot(to) {
		return catalog.NoticeToRobot.With(to)
	}
	allowed, err := p.s.MayWrite(p.box.Name, to)
	if err == nil && !allowed {
		return catalog.NoticeNotAllowed.With(to)
	}
	return err
}
