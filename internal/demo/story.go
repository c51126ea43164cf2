package demo

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
)

// tell plays the people's part, and writes down what the robot makes of it.
func (o *office) tell(ctx context.Context, out io.Writer) error {
	s := &story{office: o, out: out}

	s.chapter("1. A request, approved by a plain reply")
	s.send(ctx, sampleCalled("osaka").draft)
	s.send(ctx, s.last(notice.Approval).reply("Approved."))

	s.chapter("2. A wrong request, corrected by a reply")
	s.send(ctx, sampleCalled("supplies").draft)
	s.send(ctx, s.last(notice.Rejected).reply("金額：12,800円"))

	s.chapter("3. A failure, resumed at its step: the approver is not asked again")
	s.lockLedger(true)
	s.send(ctx, sampleCalled("conference").draft)
	s.send(ctx, s.last(notice.Approval).reply("承認します。"))
	s.lockLedger(false)
	s.retry(ctx, s.last(notice.Alert).Job)

	s.chapter("4. A sheet with a wrong row: the others run, and the sheet comes back")
	s.send(ctx, sampleCalled("mileage").draft)

	s.chapter("The ledger")
	s.showLedger()
	return s.err
}

// story stops at its first error, so that tell can read as a script.
type story struct {
	*office
	out io.Writer
	// shown counts the mails that have been written to out, of which the latest are fresh.
	shown int
	fresh []message
	err   error
}

func (s *story) do(act func() error) {
	if s.err == nil {
		s.err = act()
	}
}

func (s *story) print(text string) {
	s.do(func() error { _, err := io.WriteString(s.out, text); return err })
}

func (s *story) chapter(title string) { s.print("\n" + title + "\n\n") }

func (s *story) send(ctx context.Context, d draft) {
	s.do(func() error { _, err := s.post.send(d); return err })
	s.watch(ctx)
}

// watch lets the stages run, and shows the mail that has passed since the last time.
func (s *story) watch(ctx context.Context) {
	s.do(func() error { return s.tick(ctx) })
	s.fresh = s.post.all()[s.shown:]
	s.shown += len(s.fresh)
	for _, m := range s.fresh {
		s.print(transcribe(m))
	}
}

// last returns the notice that the story goes on from.
func (s *story) last(event string) message {
	if i := slices.IndexFunc(s.fresh, func(m message) bool { return m.Event == event }); i >= 0 {
		return s.fresh[i]
	}
	s.do(func() error { return fmt.Errorf("the demo cannot go on: no %s notice came", event) })
	return message{}
}

func (s *story) lockLedger(locked bool) {
	s.do(func() error { return s.ledger.lock(locked) })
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
			_, err = io.WriteString(s.out, entry(name(ops), fmt.Sprintf("retries %s, which is %s again at step %s", j.ID, j.State, j.Step)))
		}
		return err
	})
	s.watch(ctx)
}

func (s *story) showLedger() {
	var books []byte
	s.do(func() (err error) { books, err = s.ledger.read(); return err })
	s.print(indent("  ", string(books)))
}
