package office_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/mailer"
)

const pay = `
[[process]]
name = "pay"
description = "Pays a supplier"
subjects = ["pay", "支払"]
param = [{ name = "amount", aliases = ["金額"], type = "integer", required = true }, { name = "rate", type = "number" }]
`

const simple = pay + "function = \"do\"\n"

func (o *office) folders() []string {
	return []string{fmt.Sprint(o.imap.Count("INBOX")), fmt.Sprint(o.imap.Count("Archive")), fmt.Sprint(o.imap.Count("Rejected"))}
}

func (o *office) ignored() (reasons string) {
	mails, err := o.Queue.Ignored(o.ctx, 0)
	o.must(err)
	for _, mail := range mails {
		reasons += mail.From + ": " + mail.Reason + "\n"
	}
	return reasons
}

func TestMailStartsAJobAndGetsItsAnswers(t *testing.T) {
	o := open(t, simple)
	o.ask("【支払】4月分", "山田です。\n金額：１２，０００円")
	o.equal(o.lines(), "pay 12000")
	o.equal(o.events(aiko), "received", "started", "completed")
	o.contains(o.last(aiko, "completed").text, "did pay 12000")
	o.equal(o.folders(), "0", "1", "0")
}

func TestOneMailIsOneJobEvenAfterItIsPurged(t *testing.T) {
	o := open(t, simple)
	same := map[string]string{"Message-Id": "<same@example.com>"}
	first := letter{from: aiko, subject: "pay", text: "amount: 1", headers: same}.bytes()
	o.imap.Deliver(first)
	o.imap.Deliver(append([]byte("Received: from a by b\r\n"), first...))
	o.deliver(letter{from: aiko, subject: "pay", text: "amount: 2", headers: same})
	o.tick()
	o.backdate("ended")
	o.tick()
	o.equal(o.states())
	o.imap.Deliver(first)
	o.tick()
	o.equal(o.lines(), "pay 1", "pay 2")
	o.equal(o.folders(), "0", "4", "0")
	o.answer(aiko, "completed", "status")
	o.equal(o.events(aiko)[6:], "help")
}

func TestWhoGetsNoAnswer(t *testing.T) {
	o := open(t, "[senders]\nallow = [\"*@example.com\"]\nverify = \"dmarc\"\nauthserv_id = \"mx\"\n"+simple)
	pass := func(domain string) map[string]string {
		return map[string]string{"Authentication-Results": "mx; dmarc=pass header.from=" + domain}
	}
	away := pass("example.com")
	away["Auto-Submitted"] = "auto-replied"
	o.imap.Deliver([]byte("\x01\xff not a mail\r\n\r\n"))
	o.deliver(
		letter{from: ken, subject: "pay", text: "amount: 1"},
		letter{from: "x@example.net", subject: "pay", text: "amount: 2", headers: pass("example.net")},
		letter{from: boss, subject: "pay", text: "amount: 3", headers: away},
		letter{from: "robot@example.com", subject: "pay", text: "amount: 4", headers: pass("example.com")},
		letter{from: aiko, subject: "pay", text: "amount: 5", headers: pass("example.com")},
	)
	o.tick()
	o.equal(o.lines(), "pay 5")
	o.equal(o.folders(), "0", "1", "5")
	o.equal([]string{fmt.Sprint(len(o.smtp.Sent()))}, "3")
	o.contains(o.ignored(), "From address", "not verified", "not in senders.allow", "Auto-Submitted", "own address")
}

func TestRefusalsNameTheCause(t *testing.T) {
	o := open(t, "limits.mail_mb = 1\n---\n"+simple+"[[process]]\nname = \"secret\"\nsubjects = [\"secret\"]\nsenders = [\"ken@example.com\"]\nfunction = \"do\"\n")
	for subject, cause := range map[string]string{"lunch?": "subject does not ask", "Re: pay": "This is a reply", "secret": "not open to this sender"} {
		o.ask(subject, "amount: 1")
		o.contains(o.last(aiko, "rejected").text, cause, "Pays a supplier")
	}
	o.ask("pay", "amount: 1", "scan.bin", strings.Repeat("x", 1<<20))
	o.contains(o.last(aiko, "rejected").text, "limit of 1 MB")
	o.ask("Help", "")
	if text := o.last(aiko, "help").text; !strings.Contains(text, "amount") || strings.Contains(text, "secret") {
		t.Errorf("help lists what this sender may ask for, and no more:\n%s", text)
	}
	o.equal(o.states())
	o.equal(o.folders(), "0", "1", "4")
}

func TestAResponderWithNoSignRunsDry(t *testing.T) {
	o := open(t, simple)
	o.ask("hello", "")
	for range 12 {
		o.answer(aiko, o.events(aiko)[len(o.events(aiko))-1], "I am away until Monday.")
	}
	if n := len(o.notices(aiko)); n != 10 {
		t.Errorf("%d answers, want 10", n)
	}
	o.contains(o.ignored(), "hourly cap")
}

func TestOldMailIsLeftAndReportedOnce(t *testing.T) {
	o := open(t, simple)
	o.imap.DeliverAt(letter{from: aiko, subject: "pay", text: "amount: 1"}.bytes(), time.Now().AddDate(0, 0, -40))
	o.tick()
	o.tick()
	o.equal(o.folders(), "1", "0", "0")
	o.equal(o.events(ops), "alert")
	o.contains(o.last(ops, "alert").text, "max_age")

	o.write("mailrun.toml", strings.Replace(o.read("mailrun.toml"), "poll =", "since = "+time.Now().AddDate(0, 0, -30).Format(time.RFC3339)+", poll =", 1))
	o.tick()
	o.contains(o.last(ops, "alert").subject, "Cleared")
	o.equal(o.lines())
}

func TestDryRunChangesNothing(t *testing.T) {
	o := open(t, simple)
	o.deliver(letter{from: aiko, subject: "pay", text: "amount: 1"}, letter{from: aiko, subject: "pay"})
	var actions []string
	o.must(dispatcher.Run(o.ctx, dispatcher.Options{Config: o.config(), DryRun: func(v dispatcher.Verdict) { actions = append(actions, v.Action) }}))
	o.equal(actions, "queue", "reject")
	o.equal(o.folders(), "2", "0", "0")
	o.equal(o.redis.Keys(o.ctx, "*").Val())
}

func TestPatternGroupsAreParameters(t *testing.T) {
	o := open(t, "[[process]]\nname = \"order\"\npattern = 'order (?P<code>[A-Z]\\d+)'\nfunction = \"do\"\n")
	o.ask("FW: Order A17", "")
	o.equal(o.lines(), "order A17")
}

func TestKeyIsDoneOnce(t *testing.T) {
	o := open(t, simple+"key = \"amount\"\n")
	o.ask("pay", "amount: 1")
	o.ask("pay", "金額: １")
	o.contains(o.last(aiko, "rejected").text, "already in progress or done")
	o.answer(aiko, "rejected", "amount: 2")
	o.equal(o.lines(), "pay 1", "pay 2")
	o.ask("pay", "")
	o.answer(aiko, "rejected", "amount: 2")
	o.equal(o.states(), "completed", "completed", "rejected")
	o.contains(o.last(aiko, "rejected").text, "already in progress or done")
}

func TestResendingAFailedRequestStartsNothing(t *testing.T) {
	o := open(t, simple)
	o.setBroken("pay", true)
	o.ask("pay", "amount: 1")
	o.setBroken("pay", false)
	o.ask("pay", "Once more.\namount: 1")
	o.equal(o.events(aiko), "received", "started", "failed", "rejected")
	o.steered(o.Cancel(o.ctx, o.order()))
	o.ask("pay", "And again.\namount: 1")
	o.equal(o.lines(), "pay 1")
}

func TestStagesThatStayUp(t *testing.T) {
	o := open(t, simple)
	o.background(func(ctx context.Context) error {
		return dispatcher.Run(ctx, dispatcher.Options{Config: o.config(), Follow: true})
	})
	o.background(func(ctx context.Context) error {
		return mailer.Run(ctx, mailer.Options{Config: o.config(), Follow: true})
	})
	o.background(o.follow)
	for n := 1; n <= 2; n++ {
		o.deliver(letter{from: aiko, subject: "pay", text: fmt.Sprint("amount: ", n)})
		o.waitFor("three notices", func() bool { return len(o.smtp.Sent()) == 3*n && o.imap.Count("Archive") == n })
		o.imap.Restart()
	}
	o.equal(o.lines(), "pay 1", "pay 2")
}

func TestDefaultsAloneMakeNoTwin(t *testing.T) {
	o := open(t, processes(`a param = [{ name = "mode", default = "all" }]`))
	o.setBroken("a", true)
	o.ask("a", "")
	o.setBroken("a", false)
	o.ask("a", "")
	o.equal(o.states(), "failed", "completed")
}
