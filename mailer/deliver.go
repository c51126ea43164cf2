package mailer

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail/smtp"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/notice/render"
	"github.com/mailrun/mailrun/internal/queue"
)

// keptBuffer is the largest buffer that a lane keeps from one mail to the next.
const keptBuffer = 1 << 20

// deliver tries one notice. next is who the one after it is for, if known. current says whether the lease still holds.
func (l *lane) deliver(ctx context.Context, n queue.Notice, next string, current func() bool) outcome {
	if err := l.pool.admit(n.To); err != nil {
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
	return l.submit(ctx, n, c, files, next, current)
}

// submit leaves out files until the server finds the mail small enough.
func (l *lane) submit(ctx context.Context, n queue.Notice, c notice.Content, files render.Files, next string, current func() bool) outcome {
	if len(files.Attached) > 0 || l.pool.admit(next) != nil { // this one may have to go again, or that one not at all
		next = ""
	}
	for {
		l.mail.Reset()
		if err := l.pool.writer.Write(ctx, &l.mail, n, c, files); err != nil {
			return outcome{dead, err}
		}
		if !current() {
			return outcome{untried, nil}
		}
		err := l.conn.Send(ctx, smtp.Mail{From: l.pool.s.Robot.Address, To: n.To, Message: l.mail.Bytes(), Next: next})
		if err == nil {
			warnOfMissing(ctx, n, files)
			return outcome{sent, nil}
		}
		if smtp.KindOf(err) != smtp.TooLarge || len(files.Attached) == 0 {
			return outcome{fateOf(n, err), err}
		}
		files = lighten(files)
	}
}

func (l *lane) tidyUp() {
	l.used = time.Now()
	if !l.conn.Usable() {
		l.hangUp()
	}
	if l.mail.Cap() > keptBuffer {
		l.mail = bytes.Buffer{}
	}
}

// admit is the last check on who gets mail, whoever put the notice in the outbox.
func (m *mailer) admit(to string) error {
	if strings.EqualFold(to, m.s.Robot.Address) {
		return catalog.New("%s is the robot's own address, and mail to it could start a loop",
			"%s はロボット自身のアドレスであり、メールがループするおそれがあります", to)
	}
	if !m.s.Recipients.Allow.Allows(to) {
		return catalog.New("%s is not an allowed recipient: if it should be, add it to recipients.allow",
			"%s は送信先として許可されていません。送信する場合は recipients.allow に追加してください", to)
	}
	return nil
}
