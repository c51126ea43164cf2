package demo

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/mailrun/mailrun/internal/console"
	"github.com/mailrun/mailrun/internal/notice"
)

const welcome = `mailrun demo is up, until you press Ctrl-C. Its data is in memory only.

Console    http://%[1]s/mail
Token      %[2]s

One request waits for approval: open it there and answer as the approver.
Another failed while the ledger was locked: find it under Jobs and retry it.

For a mail client, without TLS:
  IMAP     %[3]s, as any of the people below, with the password %[4]q
  SMTP     %[5]s, with no login
  Robot    %[6]s
  People   %[7]s

For a shell:
  redis-cli -p %[8]s zrange '{mailrun}:waiting' 0 -1
  mailrun --config %[9]s status
`

// Serve plays the sample mails, tells out how to get in, and stays up with a console on listener until ctx ends.
func Serve(ctx context.Context, out io.Writer, listener net.Listener) error {
	defer listener.Close()
	o, err := open(ctx)
	if err != nil {
		return err
	}
	defer o.close()
	page, err := newMailPage(o)
	if err == nil {
		err = o.tell(ctx, io.Discard)
	}
	if err == nil {
		err = o.leaveWork(ctx)
	}
	if err != nil {
		return err
	}
	token, s := rand.Text(), o.servers
	fmt.Fprintf(out, welcome, listener.Addr(), token, s.IMAPAddr, s.Password, s.SMTPAddr, s.Username,
		strings.Join([]string{aiko, kenji, mori + " (approves)", ops + " (gets alerts)"}, ", "), port(s.RedisAddr), o.Settings.Path)
	return o.follow(ctx, func(ctx context.Context) error {
		return console.Serve(ctx, listener, console.Options{Settings: o.Settings, Token: token, Mail: page.handler})
	})
}

// leaveWork gives a newcomer something to do: a job to retry, and one to approve.
func (o *office) leaveWork(ctx context.Context) error {
	s := &story{office: o, out: io.Discard}
	stopped, waiting := sampleCalled("osaka").draft, sampleCalled("conference").draft
	stopped.Subject, stopped.Text = "【経費精算】大阪出張", "金額：68,400円"
	waiting.Subject = "Expense report: autumn conference"
	s.send(ctx, sampleCalled("stranger").draft)
	s.lockLedger(true)
	s.send(ctx, stopped)
	s.send(ctx, s.last(notice.Approval).reply("承認します。"))
	s.lockLedger(false)
	s.send(ctx, waiting)
	return s.err
}
