package office_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/worker"
)

const supplier = "billing@supplier.test"

var bill = map[string]string{"bill.pdf": "%PDF"}

// listFiles makes the function "list" note its step and the files that it gets.
func (o *office) listFiles() *office {
	o.steps["list"] = func(_ context.Context, job worker.Job) (string, error) {
		line := job.Step
		entries, err := os.ReadDir(job.Input)
		for _, entry := range entries {
			line += " " + entry.Name()
		}
		o.note(line)
		return "", err
	}
	return o
}

// openInvoices starts an office with a second mailbox, which is open to everyone.
func openInvoices(t *testing.T, mailboxKeys string) (*office, *testbed.IMAPServer) {
	o := open(t, "").listFiles()
	invoices := testbed.IMAP(t)
	o.configure(fmt.Sprintf(`[[mailbox]]
name = "invoices"
address = "invoices@example.com"
imap = { port = %d }
senders = { allow = ["*"] }
%s
[[process]]
name = "invoice"
mailbox = "invoices"
match = { files = ["*.pdf"] }
unpack = true
report_to = ["ken@example.com"]
function = "list"
[[process]]
name = "filing"
subjects = ["file"]
function = "list"
`, invoices.Account.Port, mailboxKeys))
	return o, invoices
}

// zipOf packs empty files. Flag 1 says that they are encrypted.
func zipOf(flags uint16, names ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range names {
		_, _ = archive.CreateHeader(&zip.FileHeader{Name: name, Flags: flags})
	}
	_ = archive.Close()
	return packed.String()
}

func (o *office) counts(inbox *testbed.IMAPServer, want int) {
	o.t.Helper()
	if got := inbox.Count("INBOX"); got != want {
		o.t.Fatalf("the inbox has %d mails, want %d", got, want)
	}
}

func TestASupplierStartsAJobAndHearsNothing(t *testing.T) {
	o, invoices := openInvoices(t, "")
	invoices.Deliver(letter{from: supplier, subject: "Re: 請求書は届きましたか？", files: map[string]string{"Ｂill.ＰＤＦ": "1"}}.bytes())
	invoices.Deliver(letter{from: supplier, subject: "help", files: map[string]string{"bills.zip": zipOf(0, "../../april.pdf", "\x90\xbf\x8b\x81.pdf")}}.bytes())
	o.tick()
	o.equal(o.lines(), "invoice Ｂill.ＰＤＦ", "invoice april.pdf 請求.pdf")
	o.equal(o.events(supplier))
	o.equal(o.events(ops))
	o.last(ken, "completed")
}

func TestOneMailToTwoMailboxesIsTwoRequests(t *testing.T) {
	o, invoices := openInvoices(t, "")
	raw := letter{from: aiko, subject: "file", files: bill}.bytes()
	for range 2 {
		o.imap.Deliver(raw)
		invoices.Deliver(raw)
	}
	o.tick()
	o.equal(o.states(), "completed", "completed")
	o.contains(strings.Join(o.lines(), "\n"), "filing bill.pdf", "invoice bill.pdf")
}

func TestHelpListsOnlyWhatCanBeAskedForThere(t *testing.T) {
	o, _ := openInvoices(t, "")
	o.ask("help", "")
	if text := o.last(aiko, "help").text; strings.Contains(text, "invoice") || !strings.Contains(text, "file") {
		t.Error(text)
	}
}

func TestALockedZipIsNamedAndCanBeReplaced(t *testing.T) {
	o, invoices := openInvoices(t, "")
	invoices.Deliver(letter{from: supplier, files: map[string]string{"bills.zip": zipOf(1, "april.pdf")}}.bytes())
	o.tick()
	o.contains(o.last(ken, "rejected").text, "bills.zip", "password")
	invoices.Deliver(o.last(ken, "rejected").reply("", "open.zip", zipOf(0, "april.pdf")).bytes())
	o.tick()
	o.equal(o.lines(), "invoice april.pdf")
}

func TestAValueDoesNotMendALockedZip(t *testing.T) {
	o := open(t, `[[process]]
name = "file"
subjects = ["file"]
unpack = true
param = [{ name = "amount", type = "integer", required = true }]
function = "list"`).listFiles()
	o.ask("file", "", "bills.zip", zipOf(1, "april.pdf"))
	o.answer(aiko, "rejected", "amount: 5")
	o.equal(o.states(), "rejected")
	o.answer(aiko, "rejected", "", "april.pdf", "%PDF")
	o.equal(o.lines(), "file april.pdf")
}

func TestAdminsHearOfUnansweredMailOnceADay(t *testing.T) {
	o, invoices := openInvoices(t, "")
	invoices.Deliver(letter{from: supplier, subject: "forgot the file"}.bytes())
	invoices.Deliver(letter{from: "noreply@supplier.test", subject: "your bill", files: bill}.bytes())
	o.tick()
	o.contains(o.last(ops, "alert").text, "forgot the file", "*.pdf", "your bill", "automatic = true")

	invoices.Deliver(letter{from: supplier, subject: "forgot it again"}.bytes())
	o.tick()
	o.equal(o.events(ops), "alert")

	o.must(o.redis.ZRem(o.ctx, "{mailrun}:seen", "unanswered:"+time.Now().Format(time.DateOnly)).Err()) // A day passes.
	o.tick()
	o.tick()
	o.equal(o.events(ops), "alert", "alert")
	if text := o.last(ops, "alert").text; !strings.Contains(text, "forgot it again") || strings.Contains(text, "your bill") {
		t.Error(text)
	}
	o.equal(o.events(supplier))
}

func TestOtherMailIsLeftForPeople(t *testing.T) {
	o, invoices := openInvoices(t, `unmatched = "leave"`)
	for _, l := range []letter{
		{from: supplier, subject: "Lunch?"}, {from: supplier, subject: "help"}, {from: "noreply@supplier.test", files: bill}, {from: supplier, files: bill},
	} {
		invoices.Deliver(l.bytes())
	}
	o.tick()
	o.counts(invoices, 3)
	o.equal(o.lines(), "invoice bill.pdf")
	o.equal(append(o.events(supplier), o.events(ops)...))
}

const matches = `[[process]]
name = "secret"
subjects = ["payroll"]
senders = ["boss@example.com"]
function = "list"
[[process]]
name = "report"
match = { from = ["noreply@example.com"], subject = "(?i)daily" }
automatic = true
param = [{ name = "amount", type = "integer" }]
function = "list"
[[process]]
name = "desk"
match = { to = ["desk@example.com"] }
function = "list"
`

func TestWhichRuleTakesAMail(t *testing.T) {
	o := open(t, matches)
	const system = "noreply@example.com"
	with := func(headers ...string) map[string]string { return named(headers) }
	for _, c := range []struct {
		letter
		verdict, account string
	}{
		{letter{from: boss, subject: "payroll", headers: with("Cc", "desk@example.com")}, "queue secret", "desk: its match fits, but secret comes first"},
		{letter{from: aiko, subject: "payroll", headers: with("Cc", "Desk <DESK@example.com>")}, "queue desk", "secret: the mail asks for it, but its senders do not have aiko"},
		{letter{from: aiko, subject: "payroll"}, "reject secret", "desk: nobody on To or Cc is in match.to"},
		{letter{from: aiko, subject: "daily", text: "process: report"}, "reject ", "report: match.from does not have aiko"},
		{letter{from: supplier, headers: with("To", "desk@example.com")}, "ignore desk", ""},
		{letter{from: system, subject: "Ｄａｉｌｙ sales"}, "queue report", "report: its match fits"},
		{letter{from: system, subject: "Weekly", headers: with("To", "desk@example.com")}, "ignore ", "lacks automatic = true"},
		{letter{from: system, subject: "Undeliverable: daily"}, "ignore ", "start nothing"},
		{letter{from: system, subject: "daily", headers: with("Auto-Submitted", "auto-generated", "X-Failed-Recipients", aiko)}, "ignore ", "start nothing"},
		{letter{from: system, subject: "daily", headers: with("X-Mailrun-Event", "completed")}, "ignore ", "start nothing"},
		{letter{from: system, subject: "daily [#0123456789abcdef0123]"}, "ignore ", "answers a notice"},
	} {
		v, err := dispatcher.Explain(o.config(), bytes.NewReader(c.bytes()))
		o.must(err)
		var account strings.Builder
		for _, rule := range v.Rules {
			_, _ = io.WriteString(&account, rule.Process+": "+rule.Reason+"\n")
		}
		if v.Action+" "+v.Process != c.verdict || !strings.Contains(account.String(), c.account) {
			t.Errorf("%+v: %s %s: %s\n%s", c.letter, v.Action, v.Process, v.Reason, &account)
		}
	}
}

func TestAutomaticMailIsNeverAnswered(t *testing.T) {
	o := open(t, matches).listFiles()
	for _, text := range []string{"amount: 1", "amount: many", "amount: lots"} {
		o.deliver(letter{from: "noreply@example.com", subject: "daily", text: text})
	}
	o.tick()
	o.equal(o.states(), "completed", "rejected", "rejected")
	o.equal(o.events("noreply@example.com"))
	o.equal(o.events(ops), "alert")
}

func TestAResponderThatFitsAMatchComesToRest(t *testing.T) {
	o := open(t, matches).listFiles()
	respond := func(ticket int) {
		o.deliver(letter{from: ken, subject: fmt.Sprint("Ticket ", ticket), text: "We have your mail.", headers: map[string]string{"To": "desk@example.com"}})
	}
	respond(0)
	for answered := 0; ; {
		o.tick()
		got := len(o.events(ken))
		if got == answered {
			return
		}
		if got > 100 {
			t.Fatal("they are still writing to each other")
		}
		for ; answered < got; answered++ {
			respond(answered + 1)
		}
	}
}

func TestOneSendersFloodWaits(t *testing.T) {
	limit := func(perHour int) string {
		return fmt.Sprintf("[senders]\nallow = [\"*@example.com\"]\nverify = \"none\"\nper_hour = %d\n", perHour) + matches
	}
	o := open(t, limit(2)).listFiles()
	for range 5 {
		o.deliver(letter{from: boss, subject: "payroll"})
	}
	o.deliver(letter{from: aiko, headers: map[string]string{"To": "desk@example.com"}})
	o.tick()
	o.answer(boss, "completed", "status")
	o.last(boss, "status")
	o.counts(o.imap, 3)
	o.equal(o.events(ops), "alert")
	o.contains(o.last(ops, "alert").text, boss, "per_hour")

	o.configure(limit(4))
	o.tick()
	o.counts(o.imap, 1)
	if jobs := o.jobs(queue.Filter{}); len(jobs) != 5 {
		t.Errorf("%d jobs", len(jobs))
	}
}
