package mailer

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	gosmtp "github.com/emersion/go-smtp"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

const supplier = "billing@supplier.example"

// withInvoices returns a rig with a second mailbox, which is open to everyone and has a server of its own.
func withInvoices(t *testing.T, smtp string) (*rig, *embedded.SMTP, *testbed.FaultProxy) {
	server := startSMTP(t, embedded.SMTPOptions{})
	line := testbed.Proxy(t, server.Addr)
	_, port, _ := strings.Cut(line.Addr, ":")
	return newRig(t, testbed.SMTP(t).SMTP, "", fmt.Sprintf(`%s
		[[mailbox]]
		name = "invoices"
		address = "Invoices <invoices@example.com>"
		smtp.port = %s
		senders.allow = ["*"]`, smtp, port)), server, line
}

func (r *rig) tellFrom(mailbox string, job int, to, event string) {
	r.t.Helper()
	n := notice.Content{Subject: "pay"}.To(event, jobID(job), to)[0]
	n.Mailbox = mailbox
	r.post(n)
}

func TestANoticeLeavesFromItsOwnMailbox(t *testing.T) {
	t.Parallel()
	r, invoices, _ := withInvoices(t, "")
	r.tellFrom("invoices", 1, supplier, notice.Received)
	r.tellFrom("", 2, aiko, notice.Received)
	r.tellFrom("removed", 3, ken, notice.Received)
	must(t, r.run())
	same(t, "sent by invoices", len(invoices.Sent()), 1)
	same(t, "its envelope", invoices.Sent()[0].From, "invoices@example.com")
	has(t, string(invoices.Sent()[0].Raw), `From: "Invoices" <invoices@example.com>`)
	for _, to := range []string{aiko, ken} {
		same(t, "sent by main", r.headers(to, "From"), []string{`"Robot" <robot@example.com>`})
	}
}

func TestAnOpenMailboxWidensNoOther(t *testing.T) {
	t.Parallel()
	r, invoices, _ := withInvoices(t, "")
	r.tellFrom("", 1, supplier, notice.Received)
	r.tellFrom("removed", 2, supplier, notice.Received)
	r.tellFrom("invoices", 3, "robot@example.com", notice.Received)
	must(t, r.run())
	same(t, "dead, and sent by invoices", [2]int{len(r.outbox(true)), len(invoices.Sent())}, [2]int{3, 0})
	same(t, "the admin's", r.events(ops), []string{notice.Alert, notice.Alert, notice.Alert})
}

func TestAMailboxThatIsDownDelaysNoOther(t *testing.T) {
	t.Parallel()
	r, invoices, line := withInvoices(t, "")
	line.Down()
	r.tellFrom("invoices", 1, ops, notice.Received)
	r.tellFrom("", 1, ops, notice.Alert)
	if err := r.run(); err == nil || !strings.Contains(err.Error(), "mailbox invoices") {
		t.Fatalf("got %v", err)
	}
	same(t, "the admin's", r.events(ops), []string{notice.Alert})

	stop := r.follow()
	r.tell(2, aiko, notice.Received)
	r.awaitMails(2)
	line.Heal()
	r.awaitEmptyOutbox()
	must(t, stop())
	same(t, "sent by invoices", len(invoices.Sent()), 1)
}

func TestEachMailboxHasItsOwnRate(t *testing.T) {
	t.Parallel()
	r, invoices, _ := withInvoices(t, "per_minute = 2")
	for job := range 5 {
		r.tellFrom("invoices", job, aiko, notice.Received)
		r.tellFrom("", 10+job, aiko, notice.Received)
	}
	must(t, r.run())
	same(t, "sent", [2]int{len(r.smtp.Sent()), len(invoices.Sent())}, [2]int{2, 2})
}

func TestUrgentNoticesGoFirstButKeepTheirOwnOrder(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "", "per_minute = 4")
	for job := range 20 {
		r.tell(job, aiko, notice.Received)
	}
	r.tell(30, ops, notice.Received, notice.Started, notice.Alert, notice.Failed)
	r.tell(31, ken, notice.Approval)
	r.tell(32, ken, notice.Received)
	c := r.connection()
	var order []string
	for range 5 {
		batch, _, err := c.courier.Take(t.Context(), 1)
		must(t, err)
		for _, n := range batch {
			c.courier.Sent(n)
			if n.To != ken || n.Event != notice.Approval {
				order = append(order, n.To+" "+n.Event)
			}
		}
	}
	same(t, "beside the approval", order, []string{ops + " received", ops + " started", ops + " alert"})
}

func TestARuleAgainstOneRecipientIsNoOutage(t *testing.T) {
	t.Parallel()
	server := testbed.SMTP(t)
	r := newRig(t, server.SMTP, "", "")
	server.Refuse(ken, "554 5.7.1 <robot@example.com>: Sender address rejected: Access denied")
	for job := range 4 {
		r.tell(job, ken, notice.Received)
	}
	r.tell(9, aiko, threeEvents...)
	must(t, r.run())
	same(t, "aiko's", r.events(aiko), threeEvents)
	same(t, "waiting and dead", [2]int{len(r.outbox(false)), len(r.outbox(true))}, [2]int{4, 0})
}

func TestANoticeWhoseFileIsRefusedGoesWithoutIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, startSMTP(t, embedded.SMTPOptions{Accept: func(m embedded.Message) error {
		if bytes.Contains(m.Raw, []byte("filename=")) {
			return &gosmtp.SMTPError{Code: 552, EnhancedCode: gosmtp.EnhancedCode{5, 7, 0}, Message: "blocked"}
		}
		return nil
	}}), "", "")
	files := []queue.File{r.store("export.zip", []byte("x"))}
	n := notice.Content{Subject: "pay", Files: files}.To(notice.Completed, jobID(1), aiko)[0]
	n.Files = files
	r.post(n)
	must(t, r.run())
	same(t, "files", len(r.lastMail().Files), 0)
	has(t, r.lastMail().Text, "refused", "export.zip")
}
