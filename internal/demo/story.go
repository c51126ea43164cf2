package demo

import (
	"context"
	"fmt"
	"io"

	"github.com/mailrun/mailrun/internal/demo/mailpage"
	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
)

// tell plays the people's part, and writes down what the robot makes of it.
func (o *office) tell(ctx context.Context, out io.Writer) error {
	s := &story{office: o, out: out}

	s.chapter("1. A request goes to the requester's own manager, who asks a question and then approves")
	s.send(ctx, mail(emma, "Expense report: Osaka trip", "amount: 68,400", "osaka"))
	s.send(ctx, s.last(notice.Approval, tom).Reply("ask: Where is the taxi receipt?"))
	s.send(ctx, s.last(notice.Question, emma).Reply("The driver's printer was broken."))
	s.send(ctx, s.last(notice.Answer, tom).Reply("Looks good, approved."))

	s.chapter("2. The same in Japanese: each reader gets their own language")
	s.send(ctx, mail(aiko, "【経費精算】研修会", "金額：55,000円", "seminar"))
	s.send(ctx, s.last(notice.Approval, mori).Reply("質問：どの研修ですか。"))
	s.send(ctx, s.last(notice.Question, aiko).Reply("インボイス制度の研修です。"))
	s.send(ctx, s.last(notice.Answer, mori).Reply("確認しました。承認します。"))

	s.chapter("3. A wrong request, corrected by a reply")
	s.send(ctx, mail(kenji, "【経費精算】4月分 事務用品", "金額：１８，２００円", "supplies"))
	s.send(ctx, s.last(notice.Rejected, kenji).Reply("金額：12,800円"))

	s.chapter("4. A failure, resumed at its step: the approver is not asked again")
	s.lockLedger(true)
	s.send(ctx, mail(kenji, "【経費精算】研修会", "金額：55,000円", "seminar"))
	s.send(ctx, s.last(notice.Approval, mori).Reply("承認します。"))
	s.lockLedger(false)
	s.retry(ctx, s.last(notice.Alert, ops).Job)

	s.chapter("5. A sheet with a wrong row: the others run, and the sheet comes back")
	s.send(ctx, mail(emma, "Mileage for April", "", "mileage"))

	s.chapter("The ledger")
	s.showLedger()
	return s.err
}

// story stops at its first error, so that tell can read as a script.
type story struct {
	*office
	out io.Writer
	// shown counts the mails that have been written to out.
	shown int
	err   error
}

func (s *story) do(act func() error) {
	if s.err == nil {
		s.err = act()
	}
}

func (s *story) print(text string) {
	s.do(func() error {
		_, err := io.WriteString(s.out, text)
		return err
	})
}

func (s *story) chapter(title string) { s.print("\n" + title + "\n\n") }

func (s *story) send(ctx context.Context, d sandbox.Draft) {
	s.do(func() error {
		_, err := s.Post.Send(d)
		return err
	})
	s.watch(ctx)
}

// watch lets the stages run, and shows the mail that has passed since the last time.
func (s *story) watch(ctx context.Context) {
	s.do(func() error { return s.Settle(ctx) })
	for _, m := range s.Post.All()[s.shown:] {
		s.print(transcribe(m))
		s.shown++
	}
}

// last returns the notice that the story goes on from.
func (s *story) last(event, to string) sandbox.Mail {
	m, found := s.Post.Latest(event, to)
	if !found {
		s.do(func() error { return fmt.Errorf("the demo cannot go on: no %s notice came to %s", event, to) })
	}
	return m
}

func (s *story) lockLedger(locked bool) {
	s.do(func() error { return s.ledger.Lock(locked) })
	if locked {
		s.print(entry("accounts", "locks the ledger to close the month"))
	} else {
		s.print(entry("accounts", "unlocks the ledger"))
	}
}

func (s *story) retry(ctx context.Context, id string) {
	s.do(func() error {
		j, err := s.Retry(ctx, engine.Order{ID: id, By: ops}, "")
		if err == nil {
			_, err = io.WriteString(s.out, entry(mailpage.LocalPart(ops), fmt.Sprintf("retries %s, which is %s again at step %s", j.ID, j.State, j.Step)))
		}
		return err
	})
	s.watch(ctx)
}

func (s *story) showLedger() {
	books, err := s.ledger.read()
	s.do(func() error { return err })
	s.print(indent("  ", string(books)))
}
