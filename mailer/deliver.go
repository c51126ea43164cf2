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

// keptBuffer is the largest buffer that a lane keeps from one mail to the next.
const keptBuffer = 1 << 20

// deliver tries one notice. next is who the one after it is for, if known. current says whether the lease still holds.
func (l *lane) deliver(ctx context.Context, n queue.Notice, next string, current func() bool) outcome {
	if err := l.pool.admit(n.To); errors.Is(err, people.ErrBroken) {
		return outcome{putOff, err}
	} else if err != nil {
		return outcome{dead, err}
	}
	c, err := notice.Decode(n)
	if err != nil {
		return outcome{dead, fmt.Errorf("its content cannot be read: %w", err)}
	}
	if err := l.connect(ctx); err != nil {
		return outcome{untried, err}
	}
	defer l.tidyUp()
	files, err := l.pool.gather(ctx, n, c)
	if err != nil {
		return outcome{interrupted, err}
	}
	if n.Blocked {
		files = withhold(files)
	}
	return l.submit(ctx, n, c, files, next, current)
}

// submit leaves out files for as long as they may be why the server refuses the mail.
func (l *lane) submit(ctx context.Context, n queue.Notice, c notice.Content, files render.Files, next string, current func() bool) outcome {
	if len(files.Attached) > 0 || l.pool.admit(next) != nil { // this one may have to go again, or that one not at all
		next = ""
	}
	for {
		l.buffer.Reset()
		if err := l.pool.writer.Write(ctx, &l.buffer, n, c, files); err != nil {
			return outcome{dead, err}
		}
		if !current() {
			return outcome{untried, nil}
		}
		err := l.conn.Send(ctx, mail.Message{From: l.pool.box.Robot.Address, To: n.To, MIME: l.buffer.Bytes(), Next: next})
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

func (l *lane) tidyUp() {
	l.used = time.Now()
	if !l.conn.Usable() {
		l.hangUp()
	}
	if l.buffer.Cap() > keptBuffer {
		l.buffer = bytes.Buffer{}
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
