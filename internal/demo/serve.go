package demo

import (
	"context"
	"fmt"
	"io"
	"net"

	"github.com/mailrun/mailrun/internal/demo/mailpage"
	"github.com/mailrun/mailrun/internal/notice"
)

const welcome = `mailrun demo is up, until you press Ctrl-C. Its data is in memory only.

One request waits for approval: open it in the console and answer as the approver.
Another failed while the ledger was locked: find it under Jobs and retry it.

`

// Serve plays the sample mails, tells out how to get in, and stays up with a console on listener until ctx ends.
func Serve(ctx context.Context, out io.Writer, listener net.Listener) error {
	defer listener.Close()
	o, err := open(ctx)
	if err != nil {
		return err
	}
	defer o.close()
	if err := o.tell(ctx, io.Discard); err != nil {
		return err
	}
	if err := o.leaveWork(ctx); err != nil {
		return err
	}
	fmt.Fprint(out, welcome)
	return mailpage.Serve(ctx, out, listener, o.Sandbox, mailpage.Options{Samples: samples(), Ledger: o.ledger})
}

// leaveWork gives a newcomer something to do: a job to retry, and one to approve.
func (o *office) leaveWork(ctx context.Context) error {
	s := &story{office: o, out: io.Discard}
	s.send(ctx, strangersMail)
	s.lockLedger(true)
	s.send(ctx, mail(kenji, "【経費精算】大阪出張", "金額：68,400円", "osaka"))
	s.send(ctx, s.last(notice.Approval, mori).Reply("承認します。"))
	s.lockLedger(false)
	s.send(ctx, mail(emma, "Expense report: autumn conference", "amount: 55000", "conference"))
	return s.err
}
